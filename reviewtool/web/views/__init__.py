"""View models: the plain values that templates are given. Nothing here reads an HTTP request."""
