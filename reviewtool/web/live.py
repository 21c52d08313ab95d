"""Keeps the board up to date with the files, the store and the agent."""

import logging
import secrets
import threading
from collections import deque
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Change
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import place
from reviewtool.review.review import Review
from reviewtool.store.presence import agent_presence
from reviewtool.web.board import Board, stamp_of
from reviewtool.web.delta import Delta, delta_between
from reviewtool.web.highlight import Highlighter
from reviewtool.web.picks import MarkedImages

if TYPE_CHECKING:
    from reviewtool.llm.runner import Job, Runner

log = logging.getLogger(__name__)

# Setting up the watch would compete with the first page. Edits made meanwhile are not missed.
_FIRST_PAGE_SECONDS = 0.3


class Live:
    def __init__(self, review: Review, runner: "Runner | None" = None) -> None:
        self.review = review
        self.runner = runner
        self.highlighter = Highlighter()
        self.marked_images = MarkedImages()
        self.meta = review.store.read_meta()
        self.is_sample = bool(self.meta.get("sample"))
        self.ended = threading.Event()
        self._lock = threading.Lock()
        self._board: Board | None = None
        self._change: Change | None = None
        self._source_trouble: str | None = None
        self._is_gone = review.is_gone
        self._seen: object = None
        self._steps: deque[tuple[str, Delta]] = deque(maxlen=200)  # each from the named version
        self._recent_changes: deque[Change] = deque(maxlen=30)
        self._watcher = threading.Thread(target=self._follow_files, name="files", daemon=True)

    def start(self) -> None:
        self.highlighter.start()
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
        """None if `board` has work to do first. Cheap enough for the event loop."""
        board = None if self.runner else self._board  # listing its jobs may load the logs
        return board.version if board and self._seen == self._signs() else None

    def board(self) -> Board:
        with self._lock:
            if self._change is None:
                self._adopt(self.review.change())
            signs = self._signs()
            if self._board is None or signs != self._seen:
                self._board = self._next_board()
                self._seen = signs
            return self._board

    def since(self, version: str) -> tuple[Board, Delta | None]:
        """The delta is None if that version is from before a restart, or too long ago."""
        self.board()
        with self._lock:
            board, steps = self._board, list(self._steps)
        assert board
        versions = [*(start for start, _ in steps), board.version]
        if version not in versions:
            return board, None
        return board, reduce(or_, (delta for _, delta in steps[versions.index(version) :]), Delta())

    def change_showing(self, path: str, version: str) -> Change | None:
        """The change as it was when the reviewer picked lines in a file that has moved on since."""
        for change in reversed(list(self._recent_changes)):
            if path in change.by_path and change.by_path[path].version == version:
                return change
        return None

    def changed_since(self, stamp: str, today: Change) -> list[str]:
        """The paths that differ from those of a recent board. None do if it is not known."""
        state = self.review.state()
        then = next((c for c in list(self._recent_changes) if stamp_of(state, c) == stamp), today)
        versions = ({(f.path, f.version) for f in change.files} for change in (then, today))
        return sorted({path for path, _ in set.symmetric_difference(*versions)})

    def _signs(self) -> object:
        store = self.review.store
        return (
            id(self._change),
            self._source_trouble,
            store.fingerprint(),
            self.review.is_gone,
            agent_presence(store),
            self._model(),
        )

    def _model(self) -> "tuple[tuple[Job, ...], str | None]":
        """Its jobs, and why it cannot be reached."""
        if self.runner is None:
            return (), None
        try:
            return self.runner.jobs(), self.runner.trouble
        except ReviewError:  # the board reports a store that cannot be read
            return (), self.runner.trouble

    def _next_board(self) -> Board:
        old, trouble = self._board, self._source_trouble
        try:
            if old and self.review.state().seq > old.state.seq:
                self.review.store.sync(restore=False)  # what the reviewer is shown must be kept
            state = self.review.state()
        except ReviewError as error:
            if old is None:
                raise
            state, trouble = old.state, str(error)
        was_gone, self._is_gone = self._is_gone, self.review.is_gone
        if old and (state.rounds != old.state.rounds or was_gone != self._is_gone):
            # The watcher may not have heard of the agent's last edit, or of any of these.
            with suppress(ReviewError):  # the watcher reports it
                self._adopt(self.review.change())
        change = self._change
        assert change
        same_change = old is not None and old.change is change
        locator = old.locator if old and same_change else Locator(self.review.store, change)
        placement = old.placement if old else None
        if not (placement and same_change and placement.state is state):
            placement = place(state, locator, placement)
        agent = agent_presence(self.review.store)
        board = Board(
            self.review, secrets.token_hex(6), placement, locator, agent, *self._model(), trouble
        )
        if old:
            self._steps.append((old.version, delta_between(old, board)))
        return board

    def _adopt(self, change: Change) -> None:
        if change != self._change:
            self._change = change
            self._recent_changes.append(change)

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
