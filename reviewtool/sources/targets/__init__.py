"""What a review is of, and what that compares as history moves."""
