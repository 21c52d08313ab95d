"""Where a review's change comes from."""

import threading
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from reviewtool.diff.change import Change
from reviewtool.sources.targets.target import Target


class Commit(NamedTuple):
    message: str
    id: str = ""  # empty if it cannot be read on its own, as in a patch
    parent: str = ""
    merged: str = ""  # its second parent


class Source(Protocol):
    def read(self, only: Collection[str] | None = None) -> Change:
        """The change as it stands. With `only`, files under other names may be left out.

        Safe from any thread. A file that has not changed is the same object as last time.
        """

    def commits(self) -> list[Commit]:
        """Those in the change, oldest first."""

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Blocks until `stop`, and yields whenever the change may differ.

        That includes once on starting, for what was edited since the last read.
        """

    def close(self) -> None: ...


class TargetKeeper(Protocol):
    """Where a target is stored. Another process may store a newer one."""

    def latest_target(self) -> Target: ...

    def retarget(self, target: Target) -> None: ...

    def retargeted_at(self) -> float: ...


def open_source(root: Path, target: Target, folder: Path, keeper: TargetKeeper) -> Source:
    """`folder` is the review's own."""
    if target.kind == "pr":
        from reviewtool.sources.pull_request_source import PullRequestSource

        return PullRequestSource(root, folder, keeper)
    if target.kind == "patch":
        from reviewtool.sources.patch_source import PatchSource

        return PatchSource(root, target, folder)
    if target.kind == "plain":
        from reviewtool.sources.plain.source import PlainSource

        return PlainSource(root, target)
    from reviewtool.sources.git_source import RepositorySource

    return RepositorySource(root, target, folder)
