"""What was done for a comment, and asking for a file as it was."""

ROUTES = {}
SHEETS = []
TESTED_ELSEWHERE = ["GET /ui/what-changed", "POST /ui/restore"]
