"""A model that reviewtool calls by itself, to work through the queue."""
