"""What the agent does: watches, submits and answers."""
