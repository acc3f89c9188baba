"""Messages, speech and images for the players."""
