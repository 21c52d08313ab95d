"""Formats a review as JSON, Markdown and terminal text."""
