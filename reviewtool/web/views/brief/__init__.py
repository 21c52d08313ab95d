"""The brief, which says at the top of the page what the change is."""
