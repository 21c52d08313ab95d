"""Calls a language model, if the user configured one, to write quizzes, grade and reply."""
