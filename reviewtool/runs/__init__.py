"""Implements `reviewtool run`: runs a command such as the tests, and records its result.

This package does not import pydantic, which would noticeably slow every `reviewtool run`.
"""
