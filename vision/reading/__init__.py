"""Finds and reads a board in one image."""
