"""What the logs add up to. None of it is stored, and none of it needs the diff."""
