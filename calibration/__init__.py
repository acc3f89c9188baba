"""Editions, and naming the colors that were measured."""
