"""Renders a Markdown file or notebook as formatted text, in which each block takes comments."""
