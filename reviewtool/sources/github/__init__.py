"""Talks to GitHub's API. Every call goes through `gh`, so reviewtool holds no token."""
