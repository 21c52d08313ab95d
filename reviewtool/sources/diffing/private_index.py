"""Copies git's index for reviewtool's use, since locking the real one could block a commit."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.base.fingerprint import fingerprint
from reviewtool.sources.git import Git

# A git index's bytes and mtime (ns). git uses the mtime to spot edits as recent as the index.
_Saved = tuple[bytes, int]


class PrivateIndex:
    """Makes temporary copies of git's index, and caches a refreshed one to avoid rehashing."""

    def __init__(self, git: Git) -> None:
        self._git = git
        # The size and times that git's real index had when it was last copied.
        self._fingerprint: object = None
        self._refreshed: _Saved | None = None
        self._is_stale = False

    @contextmanager
    def copy(self) -> Iterator[Git]:
        try:
            with tempfile.TemporaryDirectory(prefix="reviewtool-") as folder:
                # In a sandbox the temporary folder may be in the work tree, so git must ignore it.
                (Path(folder) / ".gitignore").write_text("*\n")
                private = self._git.with_index(Path(folder) / "index")
                self._fill(private)
                yield private
        except OSError as error:
            raise ReviewError(
                f"Could not copy git's index to a temporary folder: {error.strerror}. "
                "Free some disk space, or point TMPDIR at a writable folder."
            ) from error

    @contextmanager
    def noticing_refresh(self, private: Git) -> Iterator[None]:
        """Marks the index as needing a refresh if a `git diff` in the `with` block rewrote it."""
        before = fingerprint(private.index)
        yield
        self._is_stale = fingerprint(private.index) != before

    def _fill(self, private: Git) -> None:
        if (real := fingerprint(self._git.index)) != self._fingerprint:
            self._fingerprint, self._refreshed, self._is_stale = real, None, False
        with suppress(FileNotFoundError):
            data, written_ns = self._refreshed or _read(self._git.index)
            private.index.write_bytes(data)
            os.utime(private.index, ns=(written_ns, written_ns))
            # The last `git diff` found outdated file times in the index, so refresh and cache it.
            # That is put off until now since most reviewtool commands diff only once.
            if self._is_stale:
                private.ask("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
                self._refreshed, self._is_stale = _read(private.index), False


class PartialIndex(PrivateIndex):
    """An index that holds only the given rows of `ls-files --stage`."""

    def __init__(self, git: Git, rows: Sequence[bytes]) -> None:
        super().__init__(git)
        self._rows = rows

    def _fill(self, private: Git) -> None:
        if records := b"".join(row + b"\0" for row in self._rows):
            private.run("update-index", "-z", "--index-info", stdin=records)


def _read(path: Path) -> _Saved:
    with path.open("rb") as file:
        return file.read(), os.fstat(file.fileno()).st_mtime_ns
