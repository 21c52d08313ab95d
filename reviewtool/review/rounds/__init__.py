"""The files as they were at earlier moments, and what has changed since."""
