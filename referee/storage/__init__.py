"""Settings, editions and match logs on disk."""
