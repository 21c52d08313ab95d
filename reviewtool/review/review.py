"""One review: what it is of, and what has been said in it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TypeVar

from reviewtool.diff.change import Change, Text
from reviewtool.records.fields import Record, now
from reviewtool.review.state.replay import Replay
from reviewtool.review.state.state import State
from reviewtool.sources.source import Source, open_source
from reviewtool.sources.targets.target import Target, stored_target
from reviewtool.store.folders import META_NAME
from reviewtool.store.log import Log
from reviewtool.store.store import Store

R = TypeVar("R", bound=Record)


class Review:
    def __init__(self, root: Path, store: Store) -> None:
        self.root = root
        self.store = store
        self._loaded: tuple[object, State] | None = None
        self._replay = Replay(store)
        self._replaying = Lock()

    @property
    def id(self) -> str:
        return self.store.folder.name

    @cached_property
    def target(self) -> Target:
        return self.latest_target()

    def latest_target(self) -> Target:
        """A pull request's moves with its head."""
        return stored_target(self.store.read_meta())

    def retarget(self, target: Target) -> None:
        self.store.write_meta({**self.store.read_meta(), "target": target.to_json()})
        self.target = target

    def retargeted_at(self) -> float:
        try:
            return (self.store.folder / META_NAME).stat().st_mtime
        except OSError:
            return 0

    @cached_property
    def source(self) -> Source:
        return open_source(self.root, self.target, self.store.folder, keeper=self)

    def change(self, only: Collection[str] | None = None) -> Change:
        return self.source.read(only)

    def state(self) -> State:
        """The same object until a log changes."""
        with self._replaying:
            fingerprint = self.store.fingerprint()
            if self._loaded is None or self._loaded[0] != fingerprint:
                self.store.read_meta()  # refuses a newer store
                self._loaded = fingerprint, self._replay.state()
            return self._loaded[1]

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        self.state()  # parses outside the lock, and refuses a newer store before touching it
        with self.store.lock():
            yield Writer(self.store, self.state())


class Writer:
    """Adds records under the store's lock. `state` is as it was when the lock was taken."""

    def __init__(self, store: Store, state: State) -> None:
        self.state = state
        self._store = store
        self._seq = state.seq

    def add(self, log: Log[R], *records: R) -> None:
        if records:
            log.add([self._numbered(record) for record in records])

    def keep(self, *snapshots: Text | bytes | None) -> None:
        """Call it first, so that no record ever names a snapshot that is not there."""
        for snapshot in dict.fromkeys(snapshots):
            if snapshot is not None:
                self._store.save_snapshot(snapshot)

    def _numbered(self, record: R) -> R:
        self._seq += 1
        return record.model_copy(update={"seq": self._seq, "at": now()})
