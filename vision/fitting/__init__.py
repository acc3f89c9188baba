"""Fits a board's geometry to what the networks see."""
