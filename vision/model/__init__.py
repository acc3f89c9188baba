"""The two networks, and the crops and patches that they see."""
