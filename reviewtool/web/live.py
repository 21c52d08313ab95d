"""Rebuilds the page state when the code, the saved review or the agent's status changes."""

import logging
import secrets
import threading
from collections import deque
from contextlib import suppress
from functools import reduce
from operator import or_

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Change
from reviewtool.llm.runner import Job, Runner
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import place
from reviewtool.review.pull_request.saved import SavedPullRequest, read_saved, saved_fingerprint
from reviewtool.review.pull_request.threads import page_items
from reviewtool.review.review import Review
from reviewtool.store.presence import agent_presence
from reviewtool.web.delta import Delta, delta_between
from reviewtool.web.highlight import Highlighter
from reviewtool.web.page_state import PageState, review_digest
from reviewtool.web.picks import MarkedImages

log = logging.getLogger(__name__)

# The delay before the file watcher starts, which leaves the CPU free to render the first page.
_FIRST_PAGE_SECONDS = 0.3


class LiveReview:
    def __init__(self, review: Review, runner: Runner | None = None) -> None:
        self.review = review
        self.runner = runner
        self.highlighter = Highlighter()
        self.marked_images = MarkedImages()
        self.meta = review.store.read_meta()
        self.ended = threading.Event()
        self._lock = threading.Lock()
        self._page: PageState | None = None
        self._change: Change | None = None
        self._source_trouble: str | None = None
        self._is_gone = review.is_gone
        self._seen: object = None
        self._kept: tuple[object, SavedPullRequest] = None, SavedPullRequest()
        # Recent versions of the page state, each with what changed between it and the next.
        self._steps: deque[tuple[str, Delta]] = deque(maxlen=200)
        self._recent_changes: deque[Change] = deque(maxlen=30)
        self._watcher = threading.Thread(target=self._follow_files, name="files", daemon=True)

    def start(self) -> None:
        self._watcher.start()
        if self.runner:
            self.runner.start()

    def close(self) -> None:
        self.ended.set()
        if self.runner:
            self.runner.close()
        self.highlighter.close()
        if self._watcher.is_alive():
            self._watcher.join(timeout=1)

    def current_version(self) -> str | None:
        """Returns the page state's version without blocking, or None if it may be out of date."""
        # `runner` makes the LLM calls. Checking their status reads the disk, which could block.
        page = None if self.runner else self._page
        return page.version if page and self._seen == self._fingerprint() else None

    def current(self) -> PageState:
        with self._lock:
            if self._change is None:
                self._adopt(self.review.change())
            fingerprint = self._fingerprint()
            if self._page is None or fingerprint != self._seen:
                self._page = self._next_page()
                self._seen = fingerprint
            return self._page

    def since(self, version: str) -> tuple[PageState, Delta | None]:
        """Returns the page state and its changes since `version` (None if that is too old)."""
        self.current()
        with self._lock:
            page, steps = self._page, list(self._steps)
        assert page
        versions = [*(start for start, _ in steps), page.version]
        if version not in versions:
            return page, None
        return page, reduce(or_, (delta for _, delta in steps[versions.index(version) :]), Delta())

    def change_showing(self, path: str, version: str) -> Change | None:
        """Returns the latest remembered diff in which the file at `path` had this `version`."""
        for change in reversed(list(self._recent_changes)):
            if path in change.by_path and change.by_path[path].version == version:
                return change
        return None

    def changed_since(self, digest: str, today: Change) -> list[str]:
        """Lists the paths edited since the diff whose hash is `digest`, or [] if it is unknown."""
        state = self.review.state()
        then = next(
            (c for c in list(self._recent_changes) if review_digest(state, c) == digest), today
        )
        versions = ({(f.path, f.version) for f in change.files} for change in (then, today))
        return sorted({path for path, _ in set.symmetric_difference(*versions)})

    def _fingerprint(self) -> object:
        store = self.review.store
        return (
            id(self._change),
            self._source_trouble,
            store.fingerprint(),
            saved_fingerprint(store),
            self.review.is_gone,
            agent_presence(store),
            self._model(),
        )

    def _model(self) -> tuple[tuple[Job, ...], str | None]:
        """Returns the status of the LLM's calls, and an error message if the LLM is unreachable."""
        if self.runner is None:
            return (), None
        try:
            return self.runner.jobs(), self.runner.trouble
        except ReviewError:  # the review's data is unreadable, which `_next_page` reports
            return (), self.runner.trouble

    def _next_page(self) -> PageState:
        old, trouble = self._page, self._source_trouble
        try:
            if old and self.review.state().seq > old.state.seq:
                # Back up new log records, such as the agent's comments, before showing them.
                self.review.store.sync(restore=False)
            state = self.review.state()
        except ReviewError as error:
            if old is None:
                raise
            state, trouble = old.state, str(error)
        was_gone, self._is_gone = self._is_gone, self.review.is_gone
        if old and (state.rounds != old.state.rounds or was_gone != self._is_gone):
            # Reread the change now, since the file watcher may not have seen the last edit yet.
            with suppress(ReviewError):  # the file watcher reports the error
                self._adopt(self.review.change())
        change = self._change
        assert change
        same_change = old is not None and old.change is change
        locator = old.locator if old and same_change else Locator(self.review.store, change)
        placement = old.placement if old else None
        if (sign := saved_fingerprint(self.review.store)) != self._kept[0]:
            self._kept = sign, read_saved(self.review.store)
        kept = self._kept[1]
        is_same = old and old.state is state and old.pull_request is kept
        if not (placement and same_change and is_same):
            placement = place(state, locator, placement, page_items(kept, state))
        agent = agent_presence(self.review.store)
        page = PageState(
            self.review,
            secrets.token_hex(6),
            placement,
            locator,
            self.highlighter,
            agent,
            self.runner,
            *self._model(),
            trouble,
            bool(self.meta.get("sample")),
            kept,
        )
        if old:
            self._steps.append((old.version, delta_between(old, page)))
        return page

    def _adopt(self, change: Change) -> None:
        if change != self._change:
            self._change = change
            self._recent_changes.append(change)
        elif self.review.target.is_partial and self.review.runs.read():
            self._change = change  # an edit that is not in the diff can still outdate a run

    def _follow_files(self) -> None:
        self.ended.wait(_FIRST_PAGE_SECONDS)
        while not self.ended.is_set():
            try:
                for _ in self.review.watch(self.ended):
                    change = self.review.change()
                    with self._lock:
                        self._source_trouble = None
                        self._adopt(change)
                return
            except Exception as error:
                if self._source_trouble != str(error):
                    log.exception("could not read the change")
                self._source_trouble = str(error)
                self.ended.wait(1)
