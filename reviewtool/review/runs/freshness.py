"""Decides which recorded command runs belong to a review, and what was edited after each run."""

import math
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.checkpoints.checkpoint import Tree, differing
from reviewtool.diff.change import Change
from reviewtool.review.review import Review
from reviewtool.runs.code_state import arrived, is_authored, is_cache, over_base, unchanged_secrets
from reviewtool.runs.record import CodeState, Run
from reviewtool.sources.disk import is_within
from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import moved_to


class RunComparer:
    """Finds the files that were edited since, or while, a command such as a test suite ran."""

    def __init__(self, review: Review, change: Change, runs: list[Run]) -> None:
        self._root, self._target, self._change = review.root, review.target, change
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

    def edits_since(self, run: Run) -> list[str] | None:
        """Returns the paths edited since the command ran, or None if they cannot be determined."""
        if self._target.kind == "patch":  # a reviewed patch may not match the files on disk
            return None
        then = self._entries_of(run.code) if self._change.base else {}
        if then is None:
            return None
        ended = run.started + run.seconds
        paths = differing(then, self._entries).difference(self._unhashed)
        paths.update(path for path in self._unhashed if self._written_at(path) > ended)
        if run.code and self._target.reads_work_tree:
            paths -= unchanged_secrets(self._root, run.code, paths)
        outdating = {path for path in paths if self._outdates_run(path, run)}
        if run.code and self._change.base and self._target.paths:
            # Files changed by a rebase outdate the run, even if outside the reviewed paths.
            outdating |= paths.intersection(arrived(self._root, run.code.head, self._change.base))
        return sorted(outdating)

    def edits_during(self, run: Run) -> list[str]:
        files = self._change.by_path
        if run.code is None and self._target.kind == "plain":
            # Without git, only file times reveal edits, so skip files that the command may write.
            named = self._target.paths
            own = (p for p in self._unhashed if p in named or (is_authored(p) and not is_cache(p)))
            return [p for p in own if 0 < self._written_at(p) - run.started <= run.seconds]
        undone = (path for path in run.rewritten if path in files and not files[path].generated)
        return [path for path in (*run.edited, *undone) if is_within(path, self._target.paths)]

    def _entries_of(self, code: CodeState | None) -> Tree | None:
        with suppress(ReviewError):  # raised if git no longer has the commit that the run used
            return over_base(self._root, code, self._change.base or "") if code else None
        return None

    def _outdates_run(self, path: str, run: Run) -> bool:
        """Whether an edit to `path` makes `run` outdated. Test reports and caches do not."""
        file, entry = self._change.by_path.get(path), self._entries.get(path)
        if file is None or file.status == "added":
            is_product = path in self._products and (not entry or entry in self._products[path])
            if is_product or is_cache(path):
                return False
        is_untracked = run.code is not None and path in run.code.untracked
        if not file and is_untracked and not self._target.untracked:
            return False
        return bool(file) or is_within(path, self._target.paths)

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


@lru_cache(maxsize=1_000)
def _descends(root: Path, commit: str, ancestor: str) -> bool:
    return Git(root).is_ancestor(ancestor, commit)
