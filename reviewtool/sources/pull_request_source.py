"""A pull request's change, which keeps up with its head."""

import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from time import time

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Change
from reviewtool.sources.file_events import watch_repository
from reviewtool.sources.gh import find_pull_request
from reviewtool.sources.git import Git
from reviewtool.sources.git_source import RepositorySource
from reviewtool.sources.source import Commit, TargetKeeper
from reviewtool.sources.targets.comparison import compare_commits
from reviewtool.sources.targets.pull_request import pull_request_target

ASK_SECONDS = 60


class PullRequestSource:
    """A new head is stored as the review's target, so that the page and the agent see the same."""

    def __init__(self, root: Path, folder: Path, keeper: TargetKeeper) -> None:
        self._git = Git(root)
        self._keeper = keeper
        self._commits = RepositorySource(root, keeper.latest_target(), folder)
        self._asked_at = keeper.retargeted_at()
        self._doubt: str | None = None

    def read(self, only: Collection[str] | None = None) -> Change:
        self._take_in_target()
        change = self._commits.read(only)
        notices = filter(None, (self._doubt, change.notice))
        return replace(change, notice=" ".join(notices) or None)

    def commits(self) -> list[Commit]:
        self._take_in_target()
        return self._commits.commits()

    def stored(self, id: str, limit: int) -> bytes | None:
        return self._commits.stored(id, limit)

    def watch(self, stop: threading.Event) -> Iterator[None]:
        for _ in watch_repository(self._git, stop, work_tree=False, also_when=self.ask_if_due):
            yield

    def close(self) -> None:
        self._commits.close()

    def ask_if_due(self) -> bool:
        """Whether the change may differ: GitHub was asked just now, here or by another process."""
        if (stored_at := self._keeper.retargeted_at()) > self._asked_at:
            self._asked_at, self._doubt = stored_at, None
            return True
        if time() - self._asked_at < ASK_SECONDS:
            return False
        target = self._keeper.latest_target()
        try:
            found = find_pull_request(self._git.root, target.origin or "")
            same_base = (target.base_ref or "").endswith(f"/{found.base_branch}")
            if not same_base or found.head != compare_commits(self._git, target).head:
                self._keeper.retarget(pull_request_target(self._git, target, found))
            self._doubt = None
        except ReviewError as error:
            self._doubt = (
                f"The pull request may have moved on from what is shown. {error} "
                f"It is asked for again each minute, or now with `reviewtool --pr {target.origin}`."
            )
        self._asked_at = time()
        return True

    def _take_in_target(self) -> None:
        if (target := self._keeper.latest_target()) != self._commits.target:
            self._commits.target, self._doubt = target, None
