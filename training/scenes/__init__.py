"""Seeded, path-traced scenes of boards. Lengths are in hole pitches; the deck is the plane z = 0."""
