"""The rows of a diff, and the HTML of each line of code."""
