"""What the reviewer does: comments, asks, answers and decides."""
