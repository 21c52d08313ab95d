"""Saves snapshots ("checkpoints") of the code under review as git trees, and diffs them."""
