"""Parses patches and git's diff output."""
