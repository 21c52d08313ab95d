"""Renders a Markdown file or notebook as a document, whose blocks can be commented on like rows."""
