"""Authentication: the check of each request, the signed-in (paired) browsers, and error pages."""
