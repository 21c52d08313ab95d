"""The summary at the top of the review page, which says what the change is."""
