"""Plays a film through Chromium's fake camera and the phone's page: `python -m benchmarks.phone FILM`."""
