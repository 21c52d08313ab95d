"""Implements `--plain`, which reviews whole files or folders in place of a diff."""
