"""The interface of the classes that read and watch a review's diff."""

import threading
from collections.abc import Collection, Iterator
from typing import Protocol

from msgspec import Struct

from reviewtool.diff.change import Change
from reviewtool.sources.targets.target import Target


class Commit(Struct, frozen=True):
    message: str
    id: str = ""  # the commit's hash; empty for a commit that is only in a patch
    parent: str = ""
    merged: str = ""  # the second parent, for a merge commit


class Source(Protocol):
    def read(self, only: Collection[str] | None = None) -> Change:
        """Reads the current diff. With `only`, files with other paths may be left out.

        This method is thread-safe. An unedited file is the same object as in the previous result.
        """

    def commits(self) -> list[Commit]:
        """Returns the commits under review, oldest first."""
        return []

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever the diff may have changed, until `stop` is set.

        It also yields once at the start, to cover edits made since the last read.
        """

    def close(self) -> None:
        """Stops any helper process, such as `git cat-file`, kept running to read file contents."""
        return


class TargetKeeper(Protocol):
    """Loads and saves which commits a review compares, which another process may also update."""

    def latest_target(self) -> Target: ...

    def retarget(self, target: Target) -> None: ...

    def retargeted_at(self) -> float: ...
