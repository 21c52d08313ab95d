"""States of the code, kept as git trees in the review's own objects, and diffs between them."""
