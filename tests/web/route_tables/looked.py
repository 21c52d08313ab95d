"""Reports of what has been on screen."""

TESTED_ELSEWHERE = ["POST /ui/looked"]
