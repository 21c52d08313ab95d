"""Recorded runs."""

SHEETS = ["/ui/not-run"]
TESTED_ELSEWHERE = ["GET /ui/run", "POST /ui/run-again", "POST /ui/ask-for-test"]
