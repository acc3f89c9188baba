"""Editions, their file format, and the standard color names. No module here imports NumPy."""
