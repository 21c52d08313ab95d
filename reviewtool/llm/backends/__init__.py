"""The ways to reach a model: a program, or an OpenAI-compatible endpoint."""
