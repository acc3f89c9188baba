"""Learns an edition from a picture, with edits by the players."""
