"""Handles hook events from coding agents, to open reviews and wake an agent that has work."""
