"""From an image to evidence about each physical hole, and its tracking through video. Knows no rules of play."""
