"""Which files differ, found without diffing any and without touching the real index."""

import os
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from reviewtool.base import limits
from reviewtool.base.text import decode_line
from reviewtool.diff.patch.sections import SYMLINK_MODE
from reviewtool.sources.diffing.private_index import PrivateIndex
from reviewtool.sources.diffing.withholding import reason_to_withhold
from reviewtool.sources.disk import is_private
from reviewtool.sources.git import Git, GitError, join_z, literal, split_z
from reviewtool.sources.targets.comparison import Comparison

# Untracked files past these are listed, and read only when someone looks at them.
UNTRACKED_FILES = 2_000
UNTRACKED_BYTES = 50_000_000

_DIFF = (
    *("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "diff"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", f"-O{os.devnull}"),
    *("--submodule=short", "-M", "-l1000"),
)
# Rows of `ls-files -v --stage`, other than those of ordinary tracked files.
_ODD_ROW = re.compile(rb"\0([^H\0]) ([^\0]*)")


class Entry(NamedTuple):
    """Paths are spelled as the file system spells them. An id is "" where git has none yet."""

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


@dataclass(frozen=True)
class Listing:
    git: Git  # on the private index
    diff: tuple[str, ...]  # the command that listed them, less its format and paths
    comparison: Comparison
    paths: Sequence[str]
    entries: list[Entry]
    # Untracked, and not given to git: too many, too large, secret, or a repository, ending in "/".
    deferred: list[str]
    withheld: dict[str, str]  # those of them that were found to hold secrets, and why
    flagged: dict[str, str]  # the ids of files marked assume-unchanged or skip-worktree
    trouble: str | None  # what kept git from looking for renames and into submodules
    fresh: frozenset[Entry] | None = None  # if not all were listed just now; `git` knows no others


def shown(path: str) -> str:
    """A path as text, even if its bytes are not UTF-8."""
    return path if path.isascii() else decode_line(os.fsencode(path))


def status_of(git: Git, path: str) -> os.stat_result | None:
    try:
        return os.lstat(f"{git.root}/{path}")
    except OSError:
        return None


@contextmanager
def list_files(
    git: Git,
    comparison: Comparison,
    paths: Sequence[str],
    *,
    untracked: bool,
    index: PrivateIndex | None = None,
    named: Collection[str] | None = None,
) -> Iterator[Listing]:
    """Whoever lists again and again should keep an `index`.

    An untracked secret is listed for diffing only if it is `named`, by default among `paths`.
    """
    index = index or PrivateIndex(git)
    on_disk = comparison.new_side == "work-tree"
    with index.copy() as private:
        filters = ["--", *literal(paths)]
        rows = (
            []
            if comparison.new_side == "commit"
            else _odd_rows(private, filters, untracked and on_disk)
        )
        new = [row for tag, row in rows if tag == "?" and not is_private(row)]
        deferred, withheld = _take_in(private, new, paths if named is None else named)
        ignored = f"--ignore-submodules={'none' if untracked else 'untracked'}"
        diff = (*_DIFF, ignored, *comparison.arguments)
        raw = ("--raw", "-z", "--no-abbrev", *filters)
        trouble = None
        try:
            with index.noticing_refresh(private):
                output = private.run(*diff, *raw)
        except GitError as error:
            # This way it reads no file, so a lost object or a broken filter does not stop it.
            diff = ("-c", "diff.autoRefreshIndex=false", *diff, "--no-renames")
            diff += ("--ignore-submodules=dirty",)
            output, trouble = private.run(*diff, *raw), error.cause
        conflicts = {row.partition("\t")[2] for tag, row in rows if tag in "Mm"}
        entries = [entry for entry in _entries(output, conflicts) if not is_private(entry.path)]
        # A sparse checkout marks all that it leaves out, and unmarks what is there after all.
        tags = "h" if (git.folder / "info/sparse-checkout").exists() else "hsS"
        marked = (row.split("\t", 1) for tag, row in rows if on_disk and tag in tags)
        flagged = {path: stage.split()[1] for stage, path in marked}
        yield Listing(
            private, diff, comparison, paths, entries, deferred, withheld, flagged, trouble
        )


def _odd_rows(private: Git, filters: list[str], with_untracked: bool) -> list[tuple[str, str]]:
    others = ["--others", "--exclude-standard"] if with_untracked else []
    output = private.run("ls-files", "-z", "-v", "--stage", *others, *filters)
    return [(tag.decode(), os.fsdecode(row)) for tag, row in _ODD_ROW.findall(b"\0" + output)]


def _take_in(
    private: Git, untracked: list[str], named: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """Puts untracked files in the private index, and returns those left out and withheld.

    Unlike `git add -N` this writes no object, and does not mind a file that has just gone.
    """
    crowds = Counter(path.partition("/")[0] for path in untracked)
    records: list[str] = []
    deferred, withheld, empty_blob = [], {}, private.object_id("blob")
    budget = UNTRACKED_BYTES
    # A forgotten node_modules must not crowd out the few files that are the work.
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


def _entries(raw: bytes, conflicts: set[str]) -> Iterator[Entry]:
    fields = iter(split_z(raw))
    for record in fields:
        old_mode, new_mode, old_id, new_id, status = record[1:].split(" ")
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        yield Entry(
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
