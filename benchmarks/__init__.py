"""Accuracy and speed, each beside a baseline. Not in the wheel."""
