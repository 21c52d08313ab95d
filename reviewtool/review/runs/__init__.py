"""Compares the worktree's recorded runs with one review's change."""
