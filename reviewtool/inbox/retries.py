"""Decides when the inbox may try again to read a review that it failed to read."""

import time

FIRST_PAUSE_SECONDS = 15.0
_LONGEST_PAUSE_SECONDS = 3600.0


class Retries:
    """Exponential backoff for each review's key. A key with no recorded failure is due at once."""

    def __init__(self) -> None:
        self._failed: dict[str, tuple[float, float]] = {}  # review key -> (retry delay, failed at)

    def note(self, key: str, *, has_failed: bool) -> None:
        pause, _ = self._failed.pop(key, (0, 0))
        if has_failed:
            pause = min(pause * 2 or FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
            self._failed[key] = pause, time.monotonic()

    def is_due(self, key: str) -> bool:
        pause, since = self._failed.get(key, (0, 0))
        return time.monotonic() >= since + pause
