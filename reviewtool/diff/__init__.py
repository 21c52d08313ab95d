"""The data model and algorithms for diffs: files, hunks, lines and moved code. No I/O."""
