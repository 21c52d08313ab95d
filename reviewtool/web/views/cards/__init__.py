"""The cards that stand in the diff: comments, suggestions, questions and threads."""
