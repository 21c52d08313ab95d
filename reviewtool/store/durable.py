"""Crash-safe writes: replacing a file atomically, and appending lines with fsync."""

import errno
import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reviewtool.base.errors import ReviewError
from reviewtool.base.no_follow import read_no_follow

_WAYS_OUT = {
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EDQUOT: "Free some disk space and try again.",
    errno.EFBIG: "Raise the limit on file size and try again.",
    errno.ELOOP: "It is a symbolic link, which the store never follows. Remove the link.",
}
# Advice added to a write error. Keep the words "hook moves the store": hooks/event.py matches them.
_IN_A_SANDBOX = (
    " In a sandbox that covers only a subfolder, run the command again, since reviewtool's hook "
    "moves the store there. Without hooks, the agent must be started at the repository's root."
)
_TEMPORARY = ".unfinished-"


class StoreError(ReviewError):
    """A review's files on disk could not be read, written or locked."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        way_out = _WAYS_OUT.get(error.errno or 0, "Make the folder writable and try again.")
        if error.errno in (errno.EROFS, errno.EPERM):
            way_out += _IN_A_SANDBOX
        raise StoreError(
            f"Could not write {path}: {error.strerror}. Nothing was changed. {way_out}"
        ) from error


def read_file(path: Path) -> bytes | None:
    """Reads a file, or None if missing. A symlink is refused, since it could expose any file."""
    try:
        return read_no_follow(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        way_out = _WAYS_OUT.get(error.errno or 0, "Make it readable and try again.")
        raise StoreError(f"Could not read {path}: {error.strerror}. {way_out}") from error


def read_json(path: Path) -> dict[str, Any]:
    """Reads a JSON object. Empty if the file is missing, unreadable or damaged."""
    with suppress(StoreError, ValueError, RecursionError):
        if isinstance(fields := json.loads(read_file(path) or b""), dict):
            return fields
    return {}


def replace_file(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Writes a file atomically with mode 0600, and removes stale temporary files beside it."""
    remove_leftovers(path.parent)
    add_file(path, data, durable=durable)


def add_file(path: Path, data: bytes, *, durable: bool) -> None:
    """Writes a file atomically. Unlike `replace_file`, skips deleting stale temporary files."""
    with explained(path):
        descriptor, temporary = _claim_temporary(path.parent)
        try:
            _write_all(descriptor, data)
            if durable:
                os.fsync(descriptor)
            temporary.replace(path)
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise
        finally:
            os.close(descriptor)
        if durable:
            sync_folder(path.parent)


def _claim_temporary(folder: Path) -> tuple[int, Path]:
    """Creates and locks a temporary file. The lock keeps `remove_leftovers` from deleting it."""
    import tempfile  # imported late, since it is slow to load and would delay `serve`'s startup

    while True:
        descriptor, name = tempfile.mkstemp(dir=folder, prefix=_TEMPORARY, suffix=".tmp")
        with suppress(OSError):  # a file system without flock is still usable
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        # `remove_leftovers` may have deleted the file before it was locked
        if os.path.lexists(name):
            return descriptor, Path(name)
        os.close(descriptor)


def remove_leftovers(folder: Path) -> None:
    """Removes the temporary files of writers that were killed."""
    with suppress(OSError):
        for path in folder.glob(f"{_TEMPORARY}*.tmp"):
            with suppress(OSError), path.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()


def append_lines(path: Path, lines: bytes) -> None:
    """Appends `lines` to the file and fsyncs it. The caller must lock out other writers."""
    with explained(path):
        descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        try:
            size = os.fstat(descriptor).st_size
            # End a half-written last line first, or the new record would be joined to it.
            if size and os.pread(descriptor, 1, size - 1) != b"\n":
                lines = b"\n" + lines
            _write_or_undo(descriptor, lines, size)
        finally:
            os.close(descriptor)
        if not size:
            sync_folder(path.parent)


def _write_or_undo(descriptor: int, data: bytes, size: int) -> None:
    try:
        _write_all(descriptor, data)
        os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            os.ftruncate(descriptor, size)
        raise


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def make_folder(folder: Path) -> None:
    """Creates a folder and any missing parents, each with mode 0700."""
    if not folder.is_dir():
        make_folder(folder.parent)
        with explained(folder):
            folder.mkdir(mode=0o700, exist_ok=True)
            sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot sync a folder.
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
