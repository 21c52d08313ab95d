"""What a server does between requests, so that nothing done to the worktree loses anything."""

import time
from contextlib import suppress

from reviewtool.base.errors import ReviewError
from reviewtool.review.review import Review
from reviewtool.review.rounds.on_screen import keep_sent
from reviewtool.store.presence import Serving

# A file written while git is removing the folder would make git fail.
_QUIET_SECONDS = 1.5


class Upkeep:
    def __init__(self, review: Review, serving: Serving) -> None:
        self._review = review
        self._serving = serving
        self._signs: object = None
        self._due_at: float | None = None

    def step(self) -> None:
        """Acts once something has changed and then stayed as it is for a moment."""
        store = self._review.store
        if (signs := (store.signs(), bool(self._review.sent))) != self._signs:
            self._signs, self._due_at = signs, time.monotonic() + _QUIET_SECONDS
        elif self._due_at and time.monotonic() >= self._due_at:
            self._due_at = None
            store.read_meta()  # ends the server if the review was deleted
            store.sync()
            self.keep_page()
            with suppress(ReviewError):  # the lock in the data folder is still held
                self._serving.renew()

    def keep_page(self) -> None:
        with suppress(ReviewError):  # the reviewer's next write says what is wrong
            keep_sent(self._review)
