"""The agent's operations: watching the queue, submitting items and answering the reviewer."""
