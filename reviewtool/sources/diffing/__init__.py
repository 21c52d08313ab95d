"""Lists the files that differ between two states of a repository, and diffs them."""
