"""Checkpoints: states of the code, stored as git trees outside the repository, and their diffs."""
