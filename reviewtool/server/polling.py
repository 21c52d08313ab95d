"""Polls GitHub for an open review's pull request, even while nobody has the page open."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.review.pull_request.fetching import poll
from reviewtool.review.review import Review
from reviewtool.server.open_review import OpenReview
from reviewtool.server.workers.forks import Forks
from reviewtool.store.store import Store

_FIRST_SECONDS = 2.0  # delays the first poll, so that it does not slow the first page load
_TICK_SECONDS = 5.0
_ON_SCREEN_SECONDS = 60
_UNWATCHED_SECONDS = 300
# The polling interval when nobody is viewing the review and it has no open pull request.
_NONE_OPEN_SECONDS = 1800


async def keep_polling(review: OpenReview, forks: Forks, is_on_screen: Callable[[], bool]) -> None:
    """Fetches the review's pull request from GitHub periodically, until the review closes."""
    asked_at, is_open, places = 0.0, False, review.store.places
    await asyncio.wait([review.closed], timeout=_FIRST_SECONDS)
    while not review.closed.done():
        unwatched = _UNWATCHED_SECONDS if is_open else _NONE_OPEN_SECONDS
        interval = _ON_SCREEN_SECONDS if is_on_screen() else unwatched
        # Use the wall clock, since the monotonic one stops while a laptop sleeps.
        if abs(time.time() - asked_at) >= interval:
            with suppress(ReviewError):
                environment = review.launch.environment
                is_open = await forks.run(
                    _poll, places.path, places.trusted, environment=environment
                )
            asked_at = time.time()
        await review.is_open_after(_TICK_SECONDS)


def _poll(copy: Path, data: Path) -> bool:
    store = Store(copy, data=data)
    return poll(Review(store.places.root, store))
