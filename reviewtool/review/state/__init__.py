"""The state of a review, derived from its logs. It is never stored, and needs no diff."""
