"""Reads the diff of a GitHub pull request, and follows new pushes to it."""

import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from time import time

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Change
from reviewtool.sources.file_events import watch_repository
from reviewtool.sources.git import Git
from reviewtool.sources.git_source import RepositorySource
from reviewtool.sources.github.commits import pull_request_target
from reviewtool.sources.github.gh import find_pull_request
from reviewtool.sources.source import Commit, TargetKeeper
from reviewtool.sources.targets.target import Target

ASK_SECONDS = 60


class PullRequestSource:
    """Reads a pull request's diff. After a push, saves the new head commit in review.json."""

    def __init__(self, root: Path, folder: Path, keeper: TargetKeeper) -> None:
        self._git = Git(root)
        self._keeper = keeper
        self._commits = RepositorySource(root, keeper.latest_target(), folder)
        self._asked_at = keeper.retargeted_at()
        # The last pushed commit that GitHub was asked about, kept so as not to ask about it twice.
        self._asked_about: str | None = None
        self._doubt: str | None = None

    def read(self, only: Collection[str] | None = None) -> Change:
        self._take_in_target()
        change = self._commits.read(only)
        ended = self._commits.target.ended
        state = ended and f"This pull request is {ended}. Later pushes to its branch are not in it."
        notices = filter(None, (state, self._doubt, change.notice))
        return replace(change, notice=" ".join(notices) or None)

    def commits(self) -> list[Commit]:
        self._take_in_target()
        return self._commits.commits()

    def watch(self, stop: threading.Event) -> Iterator[None]:
        for _ in watch_repository(self._git, stop, work_tree=False, also_when=self.ask_if_due):
            yield

    def close(self) -> None:
        self._commits.close()

    def ask_if_due(self) -> bool:
        """Refetches the pull request at most once a minute. True if it may have changed."""
        if (stored_at := self._keeper.retargeted_at()) > self._asked_at:
            self._asked_at, self._doubt = stored_at, None
            return True
        if time() - self._asked_at < ASK_SECONDS:
            return False
        self._ask(self._keeper.latest_target())
        return True

    def _ask(self, target: Target) -> None:
        try:
            found = find_pull_request(self._git.root, target.origin or "")
            same_base = (target.base_ref or "").endswith(f"/{found.base_branch}")
            is_same = same_base and (found.head, found.ended) == (target.head, target.ended)
            if not is_same or self._moved_branch(target) is not None:
                self._keeper.retarget(pull_request_target(self._git, target, found))
            self._doubt = None
        except ReviewError as error:
            self._doubt = (
                f"The pull request may have moved on from what is shown. {error} "
                f"It is asked for again each minute, or now with `reviewtool --pr {target.origin}`."
            )
        self._asked_at = time()

    def _moved_branch(self, target: Target) -> str | None:
        """The remote-tracking branch's commit ("" if deleted), or None if it has not moved."""
        if target.head_ref is None or target.head_ref_was is None:
            return None
        tip = self._git.commit(target.head_ref) or ""
        return None if tip == target.head_ref_was else tip

    def _take_in_target(self) -> None:
        if (target := self._keeper.latest_target()) != self._commits.target:
            self._commits.target, self._doubt = target, None
        # If the remote-tracking branch has moved, ask GitHub whether the pull request has too.
        if (tip := self._moved_branch(target)) not in (None, self._asked_about):
            self._asked_about = tip
            self._ask(target)
            self._commits.target = self._keeper.latest_target()
