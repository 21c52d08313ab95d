"""Rebuilds a review's state (comments, quizzes, verdicts) from its logs, without the diff."""
