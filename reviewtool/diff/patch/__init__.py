"""Reads patches."""
