"""Updates the list of changed files for only the paths just saved, to be fast in a huge repository.

Git reads its whole index for each command, so it is given a temporary index of only those paths.
"""

import os
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath

from msgspec.structs import replace

from reviewtool.base.fingerprint import fingerprint
from reviewtool.sources.diffing.changed_files import FileListing, list_files
from reviewtool.sources.diffing.private_index import PartialIndex
from reviewtool.sources.disk import is_within
from reviewtool.sources.git import Git, status_of
from reviewtool.sources.targets.comparison import Comparison

_MOST_PATHS = 200
_ORDINARY = (b"H 100", b"H 120")  # `ls-files -v --stage` rows of normal files and symlinks


class Relister:
    def __init__(self, git: Git, *, untracked: bool) -> None:
        self._git = git
        self._untracked = untracked
        self._fingerprint: object = None  # the index's size and times when its rows were cached
        self._rows: list[bytes] = []

    @contextmanager
    def relist(
        self, last: FileListing, comparison: Comparison, touched: Collection[str]
    ) -> Iterator[FileListing | None]:
        """Yields `last` updated for the `touched` paths, or None if a full listing is needed."""
        scope = _scope(last, touched)
        is_usable = comparison == last.comparison and not (comparison.held or last.git_error)
        rows = self._rows_within(scope) if is_usable and len(scope) <= _MOST_PATHS else None
        if rows is None:
            yield None
        elif not scope:
            yield replace(last, fresh=frozenset())
        else:
            index = PartialIndex(self._git, rows)
            with list_files(
                self._git,
                comparison,
                scope,
                untracked=self._untracked,
                index=index,
                named=last.paths,
            ) as part:
                kept = [entry for entry in last.entries if not is_within(entry.path, scope)]
                whole = replace(
                    part,
                    paths=last.paths,
                    entries=[*kept, *part.entries],
                    flagged=last.flagged,
                    dirty=last.dirty,
                    fresh=frozenset(part.entries),
                )
                yield whole if len(part.entries) + len(part.deferred) <= _MOST_PATHS else None

    def _rows_within(self, scope: Sequence[str]) -> list[bytes] | None:
        """Returns git's index rows under `scope`, or None if too many or not all ordinary files."""
        if (self._git.folder / "info/sparse-checkout").exists():
            return None
        if (identity := fingerprint(self._git.index)) != self._fingerprint:
            self._rows = self._git.run("ls-files", "-z", "-v", "--stage").split(b"\0")[:-1]
            self._fingerprint = identity
        # Require a full listing if a path is in a nested repository, or a folder that was a file.
        for folder in {str(up) for path in scope for up in PurePosixPath(path).parents} - {"."}:
            if self._between(folder, f"{folder}\0") or status_of(self._git, f"{folder}/.git"):
                return None
        rows = {
            row
            for path in scope
            for row in (*self._between(path, f"{path}\0"), *self._between(f"{path}/", f"{path}0"))
        }
        if len(rows) > _MOST_PATHS or not all(row.startswith(_ORDINARY) for row in rows):
            return None
        return [row[2:] for row in rows]

    def _between(self, first: str, end: str) -> list[bytes]:
        start, stop = (
            bisect_left(self._rows, os.fsencode(path), key=lambda row: row.partition(b"\t")[2])
            for path in (first, end)
        )
        return self._rows[start:stop]


def _scope(last: FileListing, touched: Collection[str]) -> list[str]:
    """The paths to list again: those touched, and all added or deleted ones, to detect renames."""
    moved = (entry for entry in last.entries if entry.old_path != entry.new_path)
    return sorted(
        {
            *(path for path in touched if is_within(path, last.paths)),
            *(path for path in last.paths if touched and is_within(path, list(touched))),
            *(path for entry in moved for path in entry.paths),
            *(path.removesuffix("/") for path in last.deferred),
        }
    )
