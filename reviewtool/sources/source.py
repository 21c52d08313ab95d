"""The interface of a source: the object that reads and watches a review's change."""

import threading
from collections.abc import Collection, Iterator
from typing import Protocol

from msgspec import Struct

from reviewtool.diff.change import Change
from reviewtool.sources.targets.target import Target


class Commit(Struct, frozen=True):
    message: str
    id: str = ""  # empty for a commit in a patch, which git cannot look up
    parent: str = ""
    merged: str = ""  # the second parent, for a merge commit


class Source(Protocol):
    def read(self, only: Collection[str] | None = None) -> Change:
        """Reads the current change. With `only`, files with other paths may be left out.

        It is thread-safe. An unchanged file is the same object as in the previous result.
        """

    def commits(self) -> list[Commit]:
        """The commits in the change, oldest first."""

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever the change may differ, until `stop` is set.

        It also yields once at the start, to cover edits made since the last read.
        """

    def close(self) -> None: ...


class TargetKeeper(Protocol):
    """Loads and saves a review's target, which another process may also update."""

    def latest_target(self) -> Target: ...

    def retarget(self, target: Target) -> None: ...

    def retargeted_at(self) -> float: ...
