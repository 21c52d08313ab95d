"""Basic modules that every other package may import: errors, limits, settings and text."""
