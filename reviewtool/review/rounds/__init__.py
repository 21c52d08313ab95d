"""Compares the code with its earlier states, and tracks what the reviewer has seen of it."""
