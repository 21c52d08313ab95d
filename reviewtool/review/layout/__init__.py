"""Lays a review's items over the current diff: their positions, their order and the score."""
