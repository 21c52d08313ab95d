"""Which files differ, found without diffing any and without touching the real index."""

import os
import shutil
import stat
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reviewtool.base import limits
from reviewtool.base.errors import ReviewError
from reviewtool.diff.patch.file_diffs import SYMLINK_MODE
from reviewtool.diff.patch.hunks import decode
from reviewtool.sources.disk import is_private
from reviewtool.sources.git import Git, join_z, literal, split_z
from reviewtool.sources.targets.comparison import Comparison

# Untracked files past these are listed, and read only when someone looks at them.
UNTRACKED_FILES = 2_000
UNTRACKED_BYTES = 50_000_000

DIFF = (
    *("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "diff"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", f"-O{os.devnull}"),
    *("--submodule=short", "--ignore-submodules=dirty", "-M", "-l1000"),
)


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
    entries: list[Entry]
    deferred: list[str]  # untracked, and not given to git; a nested repository ends in "/"


def shown(path: str) -> str:
    """A path as text, even if its bytes are not UTF-8."""
    return path if path.isascii() else decode(os.fsencode(path))


def status_of(git: Git, path: str) -> os.stat_result | None:
    try:
        return os.lstat(f"{git.root}/{path}")
    except OSError:
        return None


@contextmanager
def list_files(
    git: Git, comparison: Comparison, paths: Sequence[str], *, untracked: bool
) -> Iterator[Listing]:
    with _private_index(git) as private:
        filters = ["--", *literal(paths)]
        conflicts: set[str] = set()
        deferred: list[str] = []
        if comparison.new_side != "commit":
            with_others = untracked and comparison.new_side == "work-tree"
            others = ["--others", "--exclude-standard"] if with_others else []
            rows = split_z(private.run("ls-files", "-z", "-t", "--unmerged", *others, *filters))
            conflicts = {row.partition("\t")[2] for row in rows if row[0] != "?"}
            new = [row[2:] for row in rows if row[0] == "?" and not is_private(row[2:])]
            deferred = _take_in(private, new, git.object_id("blob"))
        raw = private.run(*DIFF, "--raw", "-z", "--no-abbrev", *comparison.arguments, *filters)
        entries = [entry for entry in _entries(raw, conflicts) if not is_private(entry.path)]
        yield Listing(private, entries, deferred)


@contextmanager
def _private_index(git: Git) -> Iterator[Git]:
    """`git diff` locks the index that it reads, which would fail an agent's commit."""
    try:
        with tempfile.TemporaryDirectory(prefix="reviewtool-") as folder:
            copy = Path(folder) / "index"
            with suppress(FileNotFoundError), (git.folder / "index").open("rb") as index:
                with copy.open("wb") as file:
                    shutil.copyfileobj(index, file)
                # git trusts a file's times only if they are older than the index.
                status = os.fstat(index.fileno())
                os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
            yield Git(git.root, index=copy)
    except OSError as error:
        raise ReviewError(
            f"Could not copy git's index to a temporary folder: {error.strerror}. "
            "Free some disk space, or point TMPDIR at a writable folder."
        ) from error


def _take_in(private: Git, untracked: list[str], empty_blob: str) -> list[str]:
    """Puts untracked files in the private index, and returns those left out of it.

    Unlike `git add -N` this writes no object, and does not mind a file that has just gone.
    """
    crowds = Counter(path.partition("/")[0] for path in untracked)
    records: list[str] = []
    deferred = []
    budget = UNTRACKED_BYTES
    # A forgotten node_modules must not crowd out the few files that are the work.
    for path in sorted(untracked, key=lambda path: crowds[path.partition("/")[0]]):
        if path.endswith("/") or len(records) >= UNTRACKED_FILES:
            deferred.append(path)
        elif status := status_of(private, path):
            if status.st_size > min(budget, limits.IMAGE_BYTES):
                deferred.append(path)
                continue
            budget -= status.st_size
            mode = SYMLINK_MODE if stat.S_ISLNK(status.st_mode) else "100644"
            records.append(f"{mode} {empty_blob}\t{path}")
    if records:
        private.run("update-index", "-z", "--index-info", stdin=join_z(records))
    return deferred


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
