"""The rules of Mastermind. No pictures, no files, no clock."""
