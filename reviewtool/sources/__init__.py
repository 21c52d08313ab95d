"""Reads the diff under review from git, a patch, a pull request or plain files."""
