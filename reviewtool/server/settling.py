"""Debounces changes to a review's folders, so that we write there only once they are quiet."""

import time

# How long to wait after a change. Writing a file while `git clean` is removing its folder would
# make git fail.
_QUIET_SECONDS = 1.5


class Settling:
    def __init__(self) -> None:
        self._fingerprint: object = None
        self._changed_at = time.monotonic()
        self._is_settled = True

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._changed_at

    def is_due(self, fingerprint: object) -> bool:
        """Returns True once per change of `fingerprint`, after it has been stable for 1.5 s."""
        if fingerprint != self._fingerprint:
            self._fingerprint, self._changed_at = fingerprint, time.monotonic()
            self._is_settled = False
        elif not self._is_settled and self.quiet_seconds >= _QUIET_SECONDS:
            self._is_settled = True
            return True
        return False
