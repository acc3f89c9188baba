"""Frame sources, image decoding and the board reader."""
