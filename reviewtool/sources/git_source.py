"""Reads a review's diff from a git repository, and watches it for changes."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from reviewtool.diff.change import Change
from reviewtool.diff.patch.file_diffs import in_tree_order
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.contents import RepositoryContents, TextCache
from reviewtool.sources.diffing.changed_files import UNTRACKED_FILES, FileListing, list_files
from reviewtool.sources.diffing.differ import Differ
from reviewtool.sources.diffing.private_index import PrivateIndex
from reviewtool.sources.diffing.relisting import Relister
from reviewtool.sources.diffing.unseen_edits import flagged_notice, unstaged_remark
from reviewtool.sources.file_events import Touched, watch_repository
from reviewtool.sources.git import Git, GitError, literal
from reviewtool.sources.source import Commit
from reviewtool.sources.targets.branch_mark import branch_mark, was_recreated
from reviewtool.sources.targets.checkout import Checkout, current_checkout, moved_to, note_move
from reviewtool.sources.targets.comparison import Comparison, compare_checkout, compare_commits
from reviewtool.sources.targets.target import Target

_ATTEMPTS = 4
_MESSAGES = 200


class RepositorySource:
    def __init__(self, root: Path, target: Target, folder: Path) -> None:
        self.target = target
        self._folder = folder
        self._git = Git(root)
        self._blobs = Blobs(self._git)
        self._differ = Differ(self._git, self._blobs)
        self._index = PrivateIndex(self._git)
        self._texts = TextCache()
        self._lock = threading.Lock()
        self._last: Change | None = None  # what to keep showing if other work is checked out
        self._comparison: Comparison | None = None  # the base and head that were last diffed
        self._commits: tuple[Comparison | None, list[Commit]] = None, []
        self._watched = False
        self._relister = Relister(self._git, untracked=target.untracked)
        self._listing: FileListing | None = None  # the changed files, as of the last complete read
        # The paths that the file watcher last reported as changed. Only the watcher's thread sees
        # them and diffs just those paths again. Other threads check every file.
        self._news = threading.local()

    def read(self, only: Collection[str] | None = None) -> Change:
        wanted = None if only is None else frozenset(only)
        touched = vars(self._news).get("touched") if only is None else None
        with self._lock:
            attempt = 1
            while True:
                # Retry if HEAD moves, or git fails, while the diff is being read.
                try:
                    checkout = self._checkout()
                    comparison = self._compare(checkout)
                    if comparison.held and self._last:
                        return replace(self._last, notice=comparison.notice)
                    change = self._read(comparison, wanted, touched if attempt == 1 else None)
                    is_git_writing = (self._git.folder / "index.lock").exists()
                    if attempt == _ATTEMPTS or self._checkout() == checkout:
                        break
                except GitError:
                    if attempt == _ATTEMPTS:
                        raise
                    time.sleep(0.02 * attempt)
                attempt += 1
            if only is None:
                vars(self._news).clear()
            self._comparison = comparison
            if not comparison.held:
                if only is None:
                    # git switches the files before HEAD, so this may be half of another branch.
                    self._last = None if is_git_writing else change
                self._note_branch(checkout)
            return change

    def commits(self) -> list[Commit]:
        comparison = self._comparison or self._compare(self._checkout())
        if self._commits[0] != comparison:
            self._commits = comparison, self._log(comparison)
        return self._commits[1]

    def watch(self, stop: threading.Event) -> Iterator[None]:
        self._watched = True
        return self._follow(stop)

    def close(self) -> None:
        self._blobs.close()

    def _follow(self, stop: threading.Event) -> Iterator[None]:
        news = vars(self._news)
        try:
            for touched in watch_repository(
                self._git, stop, work_tree=self.target.follows_checkout
            ):
                # If the previous changed paths have not been diffed yet, store None, which makes
                # the next read check every file.
                news["touched"] = None if news else touched
                yield
        finally:
            news.clear()

    def _log(self, comparison: Comparison) -> list[Commit]:
        if comparison.head is None or comparison.head == comparison.base:
            return []
        bases = comparison.base_commits or filter(None, [self._git.commit(comparison.base)])
        since = ("--first-parent", comparison.head, *(f"^{base}" for base in bases))
        pushed = ("--no-walk=unsorted", *reversed(comparison.pushed[-_MESSAGES:]))
        options, paths = ("--reverse", "-z", "--format=%H %P%n%B"), literal(self.target.paths)
        output = self._git.run("log", *options, *pushed, "--", *paths) if comparison.pushed else b""
        output += self._git.run("log", *options, f"-{_MESSAGES}", *since, "--", *paths)
        rows = (row.partition("\n") for row in output.decode(errors="replace").split("\0") if row)
        return [Commit(message.strip(), *ids.split()[:3]) for ids, _, message in rows]

    def _checkout(self) -> Checkout | None:
        return current_checkout(self._git) if self.target.follows_checkout else None

    def _compare(self, checkout: Checkout | None) -> Comparison:
        if checkout is None:
            return compare_commits(self._git, self.target)
        moved, mark = moved_to(self._folder)
        is_other_work = moved and was_recreated(self._git, self.target, moved, mark)
        return compare_checkout(self._git, self.target, checkout, None if is_other_work else moved)

    @contextmanager
    def _listed(self, comparison: Comparison, touched: Touched) -> Iterator[FileListing]:
        if self._listing and touched is not None and self.target.reads_work_tree:
            with self._relister.relist(self._listing, comparison, touched) as listing:
                if listing:
                    yield listing
                    return
        target = self.target
        with list_files(
            self._git, comparison, target.paths, untracked=target.untracked, index=self._index
        ) as listing:
            yield listing

    def _read(
        self, comparison: Comparison, only: Collection[str] | None, touched: Touched
    ) -> Change:
        target = self.target
        with self._listed(comparison, touched) as listing:
            diffed = self._differ.diff(listing, only)
            flagged, unstaged = flagged_notice(listing), unstaged_remark(listing)
        self._listing = listing if only is None else self._listing
        by_path = {each.file.path: each for each in diffed}
        words, notices = comparison.words, [comparison.notice, flagged]
        if target.paths:
            words += f", in {', '.join(target.paths)}"
        if not target.untracked:
            words += ", without untracked files"
        if listing.git_error:
            notices.append(
                "Renames, and edits inside submodules, could not be looked for. "
                f"git said: {listing.git_error}."
            )
        if len(listing.deferred) > UNTRACKED_FILES // 10:
            notices.append(
                f"{len(listing.deferred):,} untracked files are listed without their line counts. "
                "Add them to .gitignore, or use --no-untracked."
            )
        listed = len(listing.entries) + len(listing.deferred)
        return Change(
            files=in_tree_order(each.file for each in diffed),
            contents=RepositoryContents(self._git, self._blobs, self._texts, listing, by_path),
            title=comparison.title,
            comparison=words,
            notice=" ".join(filter(None, notices)) or None,
            remark=comparison.remark or unstaged,
            base=comparison.base,
            head=comparison.head,
            successor=comparison.successor,
            is_lost=comparison.is_lost,
            unread=0 if only is None else listed - len(diffed),
        )

    def _note_branch(self, checkout: Checkout | None) -> None:
        """Saves the checked-out branch's name if it is new, so the review can be resumed there."""
        branch = checkout and checkout.branch
        known = self.target.branch, moved_to(self._folder)[0]
        if self._watched and branch and branch not in known:
            note_move(self._folder, branch, branch_mark(self._git, branch))
