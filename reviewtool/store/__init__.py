"""Stores each review on disk, in the user's data folder with a copy in the git worktree."""
