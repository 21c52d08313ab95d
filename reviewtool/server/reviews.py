"""Opens and closes reviews in the main process, and starts and stops their workers."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from secrets import compare_digest
from typing import Any

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.pages.address import page_address
from reviewtool.server.open_review import Launch, OpenReview, StopRequested
from reviewtool.server.polling import keep_polling
from reviewtool.server.workers import worker
from reviewtool.server.workers.forks import Forks
from reviewtool.server.workers.opening import Opened, OpenRequest
from reviewtool.server.workers.relay import Worker
from reviewtool.store.catalogue import store_with_key
from reviewtool.store.folders import META_NAME
from reviewtool.store.store import Store

_UPKEEP_SECONDS = 1.0
# A review that has not changed for a while is checked less often, to save CPU.
_QUIET_UPKEEP_SECONDS, _QUIET_AFTER_SECONDS = 5.0, 30
_logger = logging.getLogger(__name__)


class Reviews:
    def __init__(self, forks: Forks, on_change: Callable[[], None]) -> None:
        self.open: dict[str, OpenReview] = {}
        self._forks = forks
        self._on_change = on_change
        self._workers: dict[str, Worker] = {}
        self._folders: dict[str, Path] = {}  # the data folder of each review that has a worker
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._upkeep: set[asyncio.Task[None]] = set()

    async def open_requested(
        self, request: OpenRequest, environment: dict[str, str], *, hold: bool
    ) -> tuple[OpenReview, Opened, bool]:
        """Opens a review, and returns it, its details, and False if it was already open."""
        forked = await self._forks.start(worker.open_and_serve, request, environment=environment)
        opened: Opened = forked.result
        launch = Launch(request.agent, request.model, environment)
        review = OpenReview(Store(opened.copy, data=opened.data), launch, is_held=hold)
        started = Worker(forked)
        async with self._locks[review.key]:
            try:
                if is_new := review.key not in self.open:
                    await self._add(review)
                    review.has_model = opened.agent is not None
                review = self.open[review.key]
                others = {each.token for each in self.open.values() if each is not review}
                await asyncio.to_thread(review.issue_token, others)
            except ReviewError:
                await started.end()
                if is_new:
                    await self._remove(review.key, None)
                raise
            if is_new:
                # Viewing the closed review from the inbox may have started a worker.
                await self._end_worker(review.key)
                self._workers[review.key] = started
                started.wake()
            else:
                await started.end()
                await self._open_again(review, launch, opened)
        self._on_change()
        return review, opened, is_new

    async def restore(self, listed: dict[str, dict[str, Any]]) -> None:
        """Reopens the previous server's reviews. One that fails is logged and skipped."""

        async def restore_one(entry: dict[str, Any]) -> None:
            store = Store(Path(entry["copy"]), data=Path(entry["data"]))
            store.read_meta()
            review = OpenReview(store, Launch(entry["agent"], entry["model"]), is_held=False)
            review.has_model = entry["has_model"]
            review.page = page_address(entry["page"]) if entry.get("page") else None
            await self._add(review)

        restoring = map(restore_one, listed.values())
        for key, error in zip(
            listed, await asyncio.gather(*restoring, return_exceptions=True), strict=True
        ):
            if error:
                _logger.warning("Review %s could not be opened again: %s", key, error)

    def to_json(self) -> dict[str, dict[str, Any]]:
        """Lists the open reviews for `restore`, except those that end with a foreground `serve`."""
        return {
            key: {
                "copy": str(review.store.places.path),
                "data": str(review.store.places.trusted),
                "agent": review.launch.agent,
                "model": review.launch.model,
                "has_model": review.has_model,
                "page": review.page and str(review.page),
            }
            for key, review in self.open.items()
            if not review.is_held
        }

    async def give_environment(self, key: str, environment: dict[str, str]) -> None:
        """Restores a review's environment variables after a restart. Its next worker uses them."""
        if (review := self.open.get(key)) and review.launch.environment is None:
            review.launch = replace(review.launch, environment=environment)
            await self._end_worker(key)

    def linked_by(self, token: str) -> OpenReview | None:
        sent = token.encode(errors="replace")
        tokens = ((review, review.token) for review in self.open.values())
        found = (review for review, own in tokens if own and compare_digest(sent, own.encode()))
        return next((review for review in found if not review.is_link_withdrawn()), None)

    def is_on_screen(self, key: str) -> bool:
        return key in self._workers and bool(self._workers[key].tabs_in_use)

    def heard_at(self, key: str) -> float:
        return self._workers[key].heard_at if key in self._workers else 0

    async def worker_for(self, key: str) -> Worker | None:
        """Returns the review's worker process, starting one if needed. None if `key` is unknown.

        A closed review gets a worker too, without an LLM, so that it can be viewed from the inbox.
        """
        data = self._folders.get(key)
        if key not in self.open and data and not (data / META_NAME).exists():
            # The review was deleted while a browser was showing it.
            await self._end_worker(key)
        if (found := self._workers.get(key)) and found.is_usable:
            return found
        review = self.open.get(key)
        if not (store := review.store if review else await asyncio.to_thread(store_with_key, key)):
            return None
        async with self._locks[key]:
            if not ((found := self._workers.get(key)) and found.is_usable):
                launch = self.open[key].launch if key in self.open else Launch()
                arguments = store.places.path, store.places.trusted, launch.agent, launch.model
                forked = await self._forks.start(
                    worker.load_and_serve, *arguments, environment=launch.environment
                )
                self._folders[key] = store.places.trusted
                found = self._workers[key] = Worker(forked)
                found.wake()
        return found

    async def close(self, key: str, failure: str | None = None) -> bool:
        """Closes a review and stops its worker. Returns False if the review was not open."""
        async with self._locks[key]:
            was_open = key in self.open
            await self._remove(key, failure)
        self._on_change()
        return was_open

    async def end_workers(self) -> None:
        await asyncio.gather(*map(self._end_worker, list(self._workers)))

    async def _add(self, review: OpenReview) -> None:
        try:
            await asyncio.to_thread(review.claim)
        except ReviewError:
            review.release()
            raise
        self.open[review.key] = review
        polling = keep_polling(review, self._forks, lambda: self.is_on_screen(review.key))
        for task in map(asyncio.create_task, (self._keep_in_sync(review), polling)):
            self._upkeep.add(task)
            task.add_done_callback(self._upkeep.discard)

    async def _open_again(self, review: OpenReview, launch: Launch, opened: Opened) -> None:
        """Handles a second `serve` of an open review, switching the LLM if `launch` names one."""
        before = review.launch
        if (launch.agent or launch.model) and launch != before:
            review.launch, review.has_model = launch, opened.agent is not None
            await self._end_worker(review.key)
        await self.give_environment(review.key, launch.environment or {})

    async def _remove(self, key: str, failure: str | None) -> None:
        review = self.open.get(key)
        if review:
            review.token = None  # disable the link first, or an open tab would start another worker
        await self._end_worker(key)
        if review:
            with suppress(ReviewError):
                await asyncio.to_thread(review.store.sync, restore=False)
            review.release()
            del self.open[key]
            review.closed.set_result(failure)

    async def _end_worker(self, key: str) -> None:
        self._folders.pop(key, None)
        if ending := self._workers.pop(key, None):
            await ending.end()

    async def _keep_in_sync(self, review: OpenReview) -> None:
        """Syncs the review's worktree copy with the data folder every few seconds while open."""
        pause = _UPKEEP_SECONDS
        while await review.is_open_after(pause):
            try:
                # Closing takes this lock too. Otherwise a check that is still running could
                # restore the files, or retake the lock file, of a review that has been closed.
                async with self._locks[review.key]:
                    if review.closed.done():
                        return
                    has_changed = await asyncio.to_thread(review.sync_if_changed)
            except StopRequested:
                await self.close(review.key)
            except (ReviewError, OSError) as error:
                await self.close(review.key, str(error))
            else:
                is_quiet = review.settling.quiet_seconds > _QUIET_AFTER_SECONDS
                pause = _QUIET_UPKEEP_SECONDS if is_quiet else _UPKEEP_SECONDS
                if has_changed and review.has_model and not review.closed.done():
                    # If the worker cannot start, the page shows the error.
                    with suppress(ReviewError):
                        # Start the worker, since the new data may be a request for its LLM.
                        await self.worker_for(review.key)
