"""The state laid over today's change: where each card is, and what counts."""
