"""Parses games as people type them or export them from a spreadsheet."""
