"""What the coding agent can do in a review: wait for work, submit items and answer the reviewer."""
