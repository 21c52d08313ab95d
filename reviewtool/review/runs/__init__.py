"""Relates the commands recorded by `reviewtool run`, such as test runs, to a review's diff."""
