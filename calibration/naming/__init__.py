"""Tells a board's pegs apart by color, and names the colors."""
