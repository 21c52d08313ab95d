"""Anchors tie a comment or question to a place in the code, and follow it through edits. No I/O."""
