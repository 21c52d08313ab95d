"""Parses source code with tree-sitter, which is imported lazily and by this package only."""
