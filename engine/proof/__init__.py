"""Short, checkable proofs that no code fits a set of answers."""
