"""Decides which recorded command runs belong to a review, and what was edited after each run."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.checkpoints.checkpoint import Tree, differing
from reviewtool.diff.change import Change
from reviewtool.review.review import Review
from reviewtool.runs.code_state import (
    is_authored,
    is_cache,
    over_base,
    read_code_state,
    staged_over,
    unchanged_secrets,
)
from reviewtool.runs.record import CodeState, Run
from reviewtool.sources.git import Git
from reviewtool.sources.plain.places import paths_from_root
from reviewtool.sources.targets.checkout import moved_to
from reviewtool.sources.targets.target import Target


class RunComparer:
    """Finds the files that were edited since, or while, a command such as a test suite ran."""

    def __init__(self, review: Review, change: Change, runs: list[Run]) -> None:
        self._root, self._target, self._change = review.root, review.target, change
        # If the worktree has gone, a repository in its place is not trusted to run its filters.
        self._reads_rest = self._target.is_partial and not review.is_gone
        self._products: dict[str, set[str]] = {}
        for run in runs:
            for path, entry in run.outputs.items():
                self._products.setdefault(path, set()).add(entry)
        self._entries: Tree = {}
        self._unhashed: list[str] = []  # paths for which git has no content hash
        for file in change.files:
            if file.status == "renamed" and file.old_path:
                self._entries.setdefault(file.old_path, "")
            if not file.has_side("new"):
                self._entries[file.path] = ""
            elif file.ids and change.base:
                self._entries[file.path] = file.ids.new
            else:
                self._unhashed.append(file.path)
        if self._target.kind == "plain":  # its files have short names, not paths from the root
            self._unhashed = paths_from_root(self._root, self._target, self._unhashed)

    def edits_since(self, run: Run) -> list[str] | None:
        """Returns the paths edited since the command ran, or None if they cannot be determined."""
        if self._target.kind == "patch":  # a reviewed patch may not match the files on disk
            return None
        ended = run.started + run.seconds
        paths = {path for path in self._unhashed if self._written_at(path) > ended}
        # A plain review must not run git: the agent may have made the repository and its config.
        if not (base := self._change.base):
            return sorted(self._without_products(paths, {}))
        if run.code is None:
            return None
        try:
            now = self._code_now(base)
            then = over_base(self._root, run.code, base)
        except ReviewError:  # git no longer has the commit that the run used
            return None
        paths |= differing(then, now.edits).difference(self._unhashed) | now.withheld.keys()
        if self._target.reads_work_tree:
            # A withheld file is in neither state's edits, so only its checksum can be compared.
            deleted = run.code.withheld.keys() - {*paths, *self._unhashed}
            paths = paths - unchanged_secrets(self._root, run.code, paths) | deleted
        elif not self._target.untracked:  # no commit or index has the run's untracked files
            paths -= set(run.code.untracked).difference(self._change.by_path)
        return sorted(self._without_products(paths, now.edits))

    def edits_during(self, run: Run) -> list[str]:
        files = self._change.by_path
        if run.code is None and self._target.kind == "plain":
            # Without git, only file times reveal edits, so skip files that the command may write.
            named = self._target.paths
            own = (p for p in self._unhashed if p in named or (is_authored(p) and not is_cache(p)))
            return [p for p in own if 0 < self._written_at(p) - run.started <= run.seconds]
        undone = (path for path in run.rewritten if path in files and not files[path].generated)
        return [*run.edited, *undone]

    def _code_now(self, base: str) -> CodeState:
        """Returns how all the code differs from the base, including files outside the review."""
        change, target = self._change, self._target
        if not self._reads_rest:
            return CodeState(base, edits=self._entries)
        reading: object = change.contents  # a new object each time that the diff is read
        whole = _whole_code(self._root, target, base, change.head, reading)
        return replace(whole, edits=whole.edits | self._entries)

    def _without_products(self, paths: set[str], entries: Tree) -> Iterator[str]:
        """Leaves out test reports and caches, which do not make a run outdated."""
        for path in paths:
            file, entry = self._change.by_path.get(path), entries.get(path)
            is_product = path in self._products and (not entry or entry in self._products[path])
            if (file and file.status != "added") or not (is_product or is_cache(path)):
                yield path

    def _written_at(self, path: str) -> float:
        try:
            return (self._root / path).lstat().st_mtime
        except OSError:
            return math.inf


class RunFilter:
    """Decides, by branch and start time, whether a recorded command run belongs to a review."""

    def __init__(self, review: Review) -> None:
        self._root, self._target = review.root, review.target
        moved, _ = moved_to(review.store.places.trusted)
        self._branches = {review.target.reviewed_branch, *filter(None, [moved])}
        self._opened = 0.0
        with suppress(ValueError, ReviewError):
            created = str(review.store.read_meta().get("created_at"))
            self._opened = datetime.fromisoformat(created).timestamp()

    def includes(self, run: Run) -> bool:
        target, code = self._target, run.code
        if code is None or not target.needs_git:
            return run.started >= self._opened
        if code.branch in self._branches:
            is_later = run.started >= self._opened or not target.base
            return is_later or _descends(self._root, code.head, target.base or "")
        # Also accept a run made on the base branch while the reviewed edits were uncommitted there.
        return (code.branch, code.head) == (target.label, target.base) and bool(code.edits)


@lru_cache(maxsize=1)
def _whole_code(
    root: Path, target: Target, base: str, head: str | None, _reading: object
) -> CodeState:
    """Reads all changed files, even those outside the review. A new `_reading` skips the cache."""
    git = Git(root)
    if target.kind == "staged":
        return CodeState(base, edits=staged_over(git, base))
    code = read_code_state(git) if target.reads_work_tree else None
    if code is None or (head and code.head != head):  # the reviewed commit is not checked out
        code = CodeState(head or base)
    return replace(code, head=base, edits=over_base(root, code, base))


@lru_cache(maxsize=1_000)
def _descends(root: Path, commit: str, ancestor: str) -> bool:
    return Git(root).is_ancestor(ancestor, commit)
