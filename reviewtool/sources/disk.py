"""Reads files in the work tree, without following a symlink or leaving the root folder."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewtool.base import limits
from reviewtool.diff.change import Text
from reviewtool.diff.patch.hunks import text_of

STORE_NAME = ".reviewtool"


def is_private(path: str) -> bool:
    """Whether the path is inside .git or .reviewtool, which are never part of a change."""
    parts = path.lower().split("/")
    return parts[0] == STORE_NAME or ".git" in parts


def is_within(path: str, filters: Sequence[str]) -> bool:
    return not filters or any(f"{path}/".startswith(f"{each}/") for each in filters)


def edit_fingerprint(status: os.stat_result | None) -> object:
    """Returns the inode, size and times, to detect edits. None if written too recently to trust."""
    if status is None or stat.S_ISDIR(status.st_mode):
        return None
    # The resolution of file times in ns: 2 s if they are whole seconds, or else 20 ms. Two edits
    # closer than that can leave the same times.
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Disk:
    def __init__(self, root: Path) -> None:
        self._root = root

    @property
    def roots(self) -> Sequence[str]:
        spellings = [str(self._root), str(self._root.resolve())]
        # $PWD may reach the root through a symlink, and an agent may cite paths that way.
        here = Path(os.environ.get("PWD", self._root))
        spellings += (str(up) for up in (here, *here.parents) if str(up.resolve()) in spellings[:2])
        return list(dict.fromkeys(spellings))

    def exists(self, path: str) -> bool:
        try:
            with self._parent(path.removesuffix("/")) as (folder, name):
                os.stat(name, dir_fd=folder, follow_symlinks=False)
        except (OSError, ValueError):
            return False
        return True

    def head(self, path: str, most: int) -> bytes:
        """Returns up to `most` bytes from the start of a regular file, however large it is."""
        return self.read(path, most, whole=False) or b""

    def read(self, path: str, limit: int, *, whole: bool = True) -> bytes | None:
        """Reads a regular file. None if it is missing, of another type, or over `limit` bytes."""
        try:
            with self._parent(path) as (folder, name):
                # Without O_NONBLOCK, opening a named pipe would wait for a writer.
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                descriptor = os.open(name, flags, dir_fd=folder)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode) or (whole and status.st_size > limit):
                    return None
                with os.fdopen(descriptor, "rb", closefd=False) as file:
                    return file.read(min(status.st_size, limit))
            finally:
                os.close(descriptor)
        except (OSError, ValueError):
            return None

    def working_text(self, path: str, encoding: str | None = None) -> Text | None:
        return text_of(self.read(path, limits.FILE_BYTES), encoding)

    @contextmanager
    def _parent(self, path: str) -> Iterator[tuple[int, str]]:
        parts = path.split("/")
        if is_private(path) or not {"", ".", ".."}.isdisjoint(parts):
            raise FileNotFoundError(path)
        folder = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for part in parts[:-1]:
                inner = os.open(part, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                os.close(folder)
                folder = inner
            yield folder, parts[-1]
        finally:
            os.close(folder)
