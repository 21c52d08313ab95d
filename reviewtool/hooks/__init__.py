"""What coding agents' hooks run: opening a review from a sandbox, and waking a conversation."""
