"""Puts the app on a socket, and keeps others out."""
