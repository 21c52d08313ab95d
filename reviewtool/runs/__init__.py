"""Runs a command, and records its result and which code it ran on.

Nothing here imports pydantic, since that would noticeably slow every `reviewtool run`.
"""
