"""Authentication: the guard that checks each request, paired browsers, and error pages."""
