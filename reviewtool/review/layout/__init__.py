"""Positions comments and questions in the current diff, orders them, and scores the quizzes."""
