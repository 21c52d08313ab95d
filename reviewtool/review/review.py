"""Defines `Review`, which gives access to one review's diff, its logs and its current state."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from threading import Event, Lock
from typing import Any, TypeVar

from reviewtool.base.errors import ReviewError
from reviewtool.checkpoints.checkpoint import Checkpoint
from reviewtool.checkpoints.interdiff import as_change
from reviewtool.checkpoints.repository import Checkpoints
from reviewtool.diff.change import Change, Text
from reviewtool.records.comment import CommentRecord
from reviewtool.records.fields import Record, now
from reviewtool.records.marks import AgentMark, Verdict
from reviewtool.review.mentions import Mention, mentions_in
from reviewtool.review.state.replay import Replay
from reviewtool.review.state.state import State
from reviewtool.runs.log import RunLog
from reviewtool.sources.factory import open_source
from reviewtool.sources.git import Git
from reviewtool.sources.history import CommitReader
from reviewtool.sources.source import Commit, Source
from reviewtool.sources.targets.amended import commit_target
from reviewtool.sources.targets.comparison import CommitsGone
from reviewtool.sources.targets.identity import title_of
from reviewtool.sources.targets.target import Target, stored_target
from reviewtool.store.folders import META_NAME
from reviewtool.store.log import Log
from reviewtool.store.looked import read_looked
from reviewtool.store.store import Store

R = TypeVar("R", bound=Record)

_LAST_SEEN = "This is its diff as you last saw it."


class Review:
    def __init__(self, root: Path, store: Store) -> None:
        self.root = root
        self.store = store
        self._loaded: tuple[object, State] | None = None
        self._replay = Replay(store)
        self._replaying = Lock()
        self.sent: list[Change] = []  # diffs sent to a browser but not yet saved to disk
        self._moved: Target | None = None
        self._seen: tuple[str | None, Change | None] = None, None

    @property
    def id(self) -> str:
        return self.store.id

    @cached_property
    def target(self) -> Target:
        return self.latest_target()

    def latest_target(self) -> Target:
        """Returns which code is under review. An amended commit is replaced by its new version."""
        target = stored_target(self.store.read_meta())
        if target.kind != "commit" or not (moved_to := self.state().moved_to):
            return target
        if self._moved is None or self._moved.head != moved_to:
            git = Git(self.root)
            is_commit = git.commit(moved_to) == moved_to  # the agent's commit id is untrusted
            self._moved = commit_target(git, target, moved_to) if is_commit else None
        return self._moved or target

    def retarget(self, target: Target) -> None:
        self.store.update_meta(target=target.to_json())
        self.target = target

    def retargeted_at(self) -> float:
        try:
            return (self.store.places.trusted / META_NAME).stat().st_mtime
        except OSError:
            return 0

    @cached_property
    def source(self) -> Source:
        return open_source(self.root, self.target, self.store.places.trusted, keeper=self)

    @cached_property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(
            self.store, CommitReader(Git(self.root)) if self.target.needs_git else None
        )

    @cached_property
    def runs(self) -> RunLog:
        """The commands recorded by `reviewtool run` in this worktree, for all of its reviews."""
        return RunLog(self.root)

    @cached_property
    def keeps_checkpoints(self) -> bool:
        """Whether versions of the code can be saved for later comparison, which requires git."""
        return shutil.which("git") is not None

    @property
    def is_gone(self) -> bool:
        return self.store.places.is_gone

    def checkpoint(self, change: Change) -> str | None:
        """Saves the changed files as a git tree, and returns its id, or None without git."""
        if not self.keeps_checkpoints:
            return None
        with self.checkpoints.lock:
            self.checkpoints.load(self._last_checkpoint())  # caches file hashes, to save rehashing
            return self.checkpoints.keep(self.checkpoints.record(change))[0]

    def change(self, only: Collection[str] | None = None) -> Change:
        """Returns the current diff, or the last diff shown if its commits or worktree are gone."""
        if self.is_gone:
            return self._as_gone()
        if self.target.kind == "commit" and (target := self.latest_target()) != self.target:
            self.target = target
            vars(self).pop("source", None)
        try:
            change = self.source.read(only)
        except CommitsGone as error:
            if (last := self._last_seen()) is None:
                raise
            notice = f"git no longer has the commits of {self.target.label}. {_LAST_SEEN}"
            return replace(last, notice=notice, successor=error.successor)
        if change.is_lost and (last := self._last_seen()):
            return replace(last, notice=f"{change.notice} {_LAST_SEEN}", is_lost=True)
        return change

    def commits(self) -> list[Commit]:
        with suppress(CommitsGone):
            return [] if self.is_gone else self.source.commits()
        return []

    def watch(self, stop: Event) -> Iterator[None]:
        """Yields whenever the code may have changed. If the worktree is missing, waits for it."""
        if self.is_gone:
            yield
        while self.is_gone:
            if stop.wait(1):
                return
        yield from self.source.watch(stop)

    def state(self) -> State:
        """Returns the state built from the logs, cached until a log file changes."""
        with self._replaying:
            fingerprint = self.store.fingerprint()
            if self._loaded is None or self._loaded[0] != fingerprint:
                self._loaded = fingerprint, self._replay.state()
            return self._loaded[1]

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        self.state()  # parse the logs first, so that the lock is held only briefly
        with self.store.lock():
            yield (writer := Writer(self.store, self.state()))
            self.store.add(writer.records)
        if mentions := mentions_in(chain(*writer.records.values())):
            with suppress(ReviewError):  # the message is stored; an error would prompt a resend
                self._save_mentions(mentions)

    def _save_mentions(self, mentions: list[Mention]) -> None:
        """Records which code each `path:line` refers to now, so that its link can follow edits."""
        change = self.change()
        found = {each.key: place for each in mentions if (place := each.find(change))}
        if found:
            with self.writing() as writer:
                for key, (stamp, text) in found.items():
                    writer.keep(text)
                    mark = AgentMark(mark="cited", item=key, stamp=stamp)
                    writer.add(self.store.agent_marks, mark)

    def _as_gone(self) -> Change:
        notice = f"Its worktree, {self.root}, has gone, so this review can only be read."
        if self.target.kind == "patch":  # a patch is saved with the review, so it is still readable
            return replace(self.source.read(), notice=notice)
        if last := self._last_seen():
            return replace(last, notice=f"{notice} {_LAST_SEEN}")
        return replace(self._as_change(Checkpoint({}, {})), notice=notice)

    def _last_seen(self) -> Change | None:
        if self._seen[0] != (id := self._last_checkpoint()):
            with self.checkpoints.lock:
                then = self.checkpoints.load(id)
            self._seen = id, self._as_change(then) if then else None
        return self._seen[1]

    def _as_change(self, checkpoint: Checkpoint) -> Change:
        with self.checkpoints.lock:
            change = as_change(self.checkpoints, checkpoint, None)
        return replace(change, title=title_of(self.target, self.store.places.trusted))

    def _last_checkpoint(self) -> str | None:
        if shown := read_looked(self.store).shown:
            return shown
        records: list[Verdict | CommentRecord] = [*self.store.verdicts.read().records]
        records += self.store.comments.read().records
        kept = [(record.seq, record.checkpoint) for record in records if record.checkpoint]
        return max(kept)[1] if kept else None


class Writer:
    """Collects new log records, which are written together when `Review.writing` exits."""

    def __init__(self, store: Store, state: State) -> None:
        self.state = state
        self.records: dict[Log[Any], list[Record]] = {}
        self._store = store
        self._seq = state.seq

    def add(self, log: Log[R], *records: R) -> None:
        if records:
            self.records.setdefault(log, []).extend(map(self._numbered, records))

    def keep(self, *snapshots: Text | bytes | None) -> None:
        """Saves file contents now, so they are on disk before a log entry refers to them."""
        for snapshot in dict.fromkeys(snapshots):
            if snapshot is not None:
                self._store.save_snapshot(snapshot)

    def _numbered(self, record: R) -> R:
        self._seq += 1
        return record.model_copy(update={"seq": self._seq, "at": now()})
