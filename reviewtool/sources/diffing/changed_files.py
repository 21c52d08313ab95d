"""Lists the changed files, without diffing them and without locking git's real index."""

import os
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.diff.patch.sections import SUBMODULE_MODE, SYMLINK_MODE
from reviewtool.sources.diffing.private_index import PrivateIndex
from reviewtool.sources.diffing.submodules import Dirty, dirty_submodules, gitlinks_in
from reviewtool.sources.diffing.withholding import reason_to_withhold
from reviewtool.sources.disk import is_private
from reviewtool.sources.git import Git, GitError, join_z, literal, split_z, status_of
from reviewtool.sources.targets.comparison import Comparison

# Untracked files past this count or total size are listed, but read only when someone opens them.
UNTRACKED_FILES = 2_000
UNTRACKED_BYTES = 50_000_000

_DIFF = (
    *("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "diff"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", f"-O{os.devnull}"),
    *("--submodule=short", "--ignore-submodules=dirty", "-M", "-l1000"),
)
# Matches the rows of `ls-files -v --stage` that are not ordinary tracked files (tag H).
_ODD_ROW = re.compile(rb"\0([^H\0]) ([^\0]*)")


class FileEntry(Struct, frozen=True):
    """One row of `git diff --raw`. A blob id is "" if git has not yet hashed that content."""

    old_path: str | None
    new_path: str | None
    old_mode: str = ""
    new_mode: str = ""
    old_id: str = ""
    new_id: str = ""
    conflicted: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def paths(self) -> list[str]:
        return [path for path in dict.fromkeys((self.old_path, self.new_path)) if path]


class FileListing(Struct, frozen=True):
    git: Git  # a git runner that uses a temporary copy of the index
    diff: tuple[str, ...]  # the `git diff` arguments, without format options or paths
    comparison: Comparison
    paths: Sequence[str]
    entries: list[FileEntry]
    # Untracked paths that are listed but not diffed, because they are too many, too large, secret,
    # or a nested repository.
    deferred: list[str]
    withheld: dict[str, str]  # untracked paths that seem to hold secrets, each with the reason
    flagged: dict[str, str]  # blob ids of the files marked assume-unchanged or skip-worktree
    dirty: dict[str, Dirty]  # the submodules that hold uncommitted work
    git_error: str | None  # git's error, if it could not detect renames or check a submodule
    # If only some paths were rechecked, the entries found for them. None if all were checked.
    fresh: frozenset[FileEntry] | None = None


@contextmanager
def list_files(
    git: Git,
    comparison: Comparison,
    paths: Sequence[str],
    *,
    untracked: bool,
    index: PrivateIndex | None = None,
    named: Collection[str] | None = None,
) -> Iterator[FileListing]:
    """Lists the changed files. Passing the same `index` to repeated calls makes them faster.

    An untracked file with secrets is diffed only if it is in `named`, which defaults to `paths`.
    """
    index = index or PrivateIndex(git)
    on_disk = comparison.new_side == "work-tree"
    with index.copy() as private:
        filters = ["--", *literal(paths)]
        others = ["--others", "--exclude-standard"] if untracked and on_disk else []
        listed = ("ls-files", "-z", "-v", "--stage", *others, *filters)
        staged = b"" if comparison.new_side == "commit" else private.run(*listed)
        rows = [(tag.decode(), os.fsdecode(row)) for tag, row in _ODD_ROW.findall(b"\0" + staged)]
        # Leave out untracked files in .reviewtool/ at any depth, as it is not always at the root.
        new = [row for tag, row in rows if tag == "?" and not any(map(is_private, row.split("/")))]
        deferred, withheld = _add_untracked(private, new, paths if named is None else named)
        diff = (*_DIFF, *comparison.arguments)
        raw = ("--raw", "-z", "--no-abbrev", *filters)
        submodules = gitlinks_in(staged) if on_disk else []
        dirty, git_error = dirty_submodules(git.root, submodules, untracked=untracked)
        try:
            with index.noticing_refresh(private):
                output = private.run(*diff, *raw)
        except GitError as error:
            # Retry without rename detection or an index refresh, which read files and so fail on a
            # missing object or a broken filter.
            diff = ("-c", "diff.autoRefreshIndex=false", *diff, "--no-renames")
            output, git_error = private.run(*diff, *raw), error.cause
        conflicts = {row.partition("\t")[2] for tag, row in rows if tag in "Mm"}
        entries = [entry for entry in _entries(output, conflicts) if not is_private(entry.path)]
        for path in sorted(dirty.keys() - {entry.path for entry in entries}):
            entries.append(FileEntry(path, path, SUBMODULE_MODE, SUBMODULE_MODE, dirty[path].head))
        # Pick the `ls-files -v` tags for assume-unchanged (h) and skip-worktree (s, S). A sparse
        # checkout sets skip-worktree on every absent file, so ignore it there.
        tags = "h" if (git.folder / "info/sparse-checkout").exists() else "hsS"
        marked = (row.split("\t", 1) for tag, row in rows if on_disk and tag in tags)
        flagged = {path: stage.split()[1] for stage, path in marked}
        yield FileListing(
            private, diff, comparison, paths, entries, deferred, withheld, flagged, dirty, git_error
        )


def _add_untracked(
    private: Git, untracked: list[str], named: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """Adds untracked files to a temporary index, so that `git diff` shows them.

    Returns the paths left out, and {path: reason} for those that seem to hold secrets. Unlike
    `git add -N`, this writes no object, and tolerates a file that has just been deleted.
    """
    crowds = Counter(path.partition("/")[0] for path in untracked)
    records: list[str] = []
    deferred, withheld, empty_blob = [], {}, private.object_id("blob")
    budget = UNTRACKED_BYTES
    # Take top-level folders with few untracked files first, so that an unignored node_modules
    # cannot use up the limit on how many are diffed.
    for path in sorted(untracked, key=lambda path: crowds[path.partition("/")[0]]):
        if path.endswith("/") or len(records) >= UNTRACKED_FILES:
            deferred.append(path)
        elif status := status_of(private, path):
            if status.st_size > min(budget, limits.IMAGE_BYTES):
                deferred.append(path)
                continue
            if reason := reason_to_withhold(private.root, path, status, named):
                deferred.append(path)
                withheld[path] = reason
                continue
            budget -= status.st_size
            mode = SYMLINK_MODE if stat.S_ISLNK(status.st_mode) else "100644"
            records.append(f"{mode} {empty_blob}\t{path}")
    if records:
        private.run("update-index", "-z", "--index-info", stdin=join_z(records))
    return deferred, withheld


def _entries(raw: bytes, conflicts: set[str]) -> Iterator[FileEntry]:
    fields = iter(split_z(raw))
    for record in fields:
        old_mode, new_mode, old_id, new_id, status = record[1:].split(" ")
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        yield FileEntry(
            old_path=None if status == "A" else old,
            new_path=None if status == "D" else new,
            old_mode=_unless_zero(old_mode),
            new_mode=_unless_zero(new_mode),
            old_id=_unless_zero(old_id),
            new_id=_unless_zero(new_id),
            conflicted=new in conflicts,
        )


def _unless_zero(field: str) -> str:
    return field if field.strip("0") else ""
