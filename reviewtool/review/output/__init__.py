"""The review as JSON, Markdown and terminal text."""
