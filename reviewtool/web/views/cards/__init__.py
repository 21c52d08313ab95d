"""Data for the boxes shown in the diff: comments, suggestions, questions and GitHub threads."""
