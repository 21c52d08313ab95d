"""Copies of git's index: `git diff` locks the one that it reads, which would fail a commit."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from reviewtool.base.errors import ReviewError
from reviewtool.sources.git import Git


class _Saved(NamedTuple):
    data: bytes
    written_ns: int  # git trusts a file's times only if they are older than the index


class PrivateIndex:
    """git hashes each file whose times are not those in the index. That is paid once here."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._of: object = None  # the real index that the next two are about
        self._refreshed: _Saved | None = None
        self._is_stale = False

    @contextmanager
    def copy(self) -> Iterator[Git]:
        """A git that works on a copy, which is thrown away afterwards."""
        try:
            with tempfile.TemporaryDirectory(prefix="reviewtool-") as folder:
                private = Git(self._git.root, index=Path(folder) / "index")
                self._fill(private)
                yield private
        except OSError as error:
            raise ReviewError(
                f"Could not copy git's index to a temporary folder: {error.strerror}. "
                "Free some disk space, or point TMPDIR at a writable folder."
            ) from error

    @contextmanager
    def noticing_refresh(self, private: Git) -> Iterator[None]:
        """Around a diff, which writes the index only if it hashed files for nothing."""
        before = identity_of(private.index)
        yield
        self._is_stale = identity_of(private.index) != before

    def _fill(self, private: Git) -> None:
        if (real := identity_of(self._git.index)) != self._of:
            self._of, self._refreshed, self._is_stale = real, None, False
        with suppress(FileNotFoundError):
            saved = self._refreshed or _read(self._git.index)
            private.index.write_bytes(saved.data)
            os.utime(private.index, ns=(saved.written_ns, saved.written_ns))
            # Put off until now, since most processes read only once.
            if self._is_stale:
                private.ask("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
                self._refreshed, self._is_stale = _read(private.index), False


class PartialIndex(PrivateIndex):
    """Holds only these rows of `ls-files --stage`. It has no times, so git hashes each file."""

    def __init__(self, git: Git, rows: Sequence[bytes]) -> None:
        super().__init__(git)
        self._rows = rows

    def _fill(self, private: Git) -> None:
        if records := b"".join(row + b"\0" for row in self._rows):
            private.run("update-index", "-z", "--index-info", stdin=records)


def _read(path: Path) -> _Saved:
    with path.open("rb") as file:
        return _Saved(file.read(), os.fstat(file.fileno()).st_mtime_ns)


def identity_of(path: Path) -> object:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
