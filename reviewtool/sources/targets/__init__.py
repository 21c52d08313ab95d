"""A review's target, such as a branch or a commit, and what it compares as history changes."""
