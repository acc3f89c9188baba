"""Follows a board through video frames."""
