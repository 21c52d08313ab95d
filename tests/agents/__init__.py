"""Tests that run the real Claude Code, Codex and Gemini CLI against a scripted model."""
