"""Lists again only what was touched, so that a save costs the same in a repository of any size.

Every git command reads its whole index, so these get one that holds a few files.
"""

import os
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

from reviewtool.sources.diffing.changed_files import Listing, list_files, status_of
from reviewtool.sources.diffing.private_index import PartialIndex, identity_of
from reviewtool.sources.disk import is_within
from reviewtool.sources.git import Git
from reviewtool.sources.targets.comparison import Comparison

_MOST_PATHS = 200
_ORDINARY = (b"H 100", b"H 120")  # a file or a link that is neither flagged nor in conflict


class Relister:
    def __init__(self, git: Git, *, untracked: bool) -> None:
        self._git = git
        self._untracked = untracked
        self._of: object = None  # the index that the rows are from
        self._rows: list[bytes] = []

    @contextmanager
    def relist(
        self, last: Listing, comparison: Comparison, touched: Collection[str]
    ) -> Iterator[Listing | None]:
        """`touched` is all that changed on disk since `last`. None if that is not enough."""
        scope = _scope(last, touched)
        is_usable = comparison == last.comparison and not (comparison.held or last.trouble)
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
                    fresh=frozenset(part.entries),
                )
                yield whole if len(part.entries) + len(part.deferred) <= _MOST_PATHS else None

    def _rows_within(self, scope: Sequence[str]) -> list[bytes] | None:
        """The index's own. None if anything about these paths is unusual."""
        if (self._git.folder / "info/sparse-checkout").exists():
            return None
        if (identity := identity_of(self._git.index)) != self._of:
            self._rows = self._git.run("ls-files", "-z", "-v", "--stage").split(b"\0")[:-1]
            self._of = identity
        # A path may lie in another repository, or in a folder that has taken a file's place.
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


def _scope(last: Listing, touched: Collection[str]) -> list[str]:
    """With every file that came or went, since any of those may now be half of a rename."""
    moved = (entry for entry in last.entries if entry.old_path != entry.new_path)
    return sorted(
        {
            *(path for path in touched if is_within(path, last.paths)),
            *(path for path in last.paths if touched and is_within(path, list(touched))),
            *(path for entry in moved for path in entry.paths),
            *(path.removesuffix("/") for path in last.deferred),
        }
    )
