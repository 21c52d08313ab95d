"""Syncs a review with its GitHub pull request. Agent commands must not read its threads."""
