"""Views: the plain values that templates are given. Nothing here reads a request."""
