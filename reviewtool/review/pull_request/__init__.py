"""Syncs a review with its pull request. No agent command uses this, so none reads a thread."""
