"""The worker processes, which serve one review each, and how the main process talks to them."""
