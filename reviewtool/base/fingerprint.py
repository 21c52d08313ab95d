"""Tells whether a file has been written, without reading it."""

from pathlib import Path


def fingerprint(path: Path) -> tuple[int, ...] | None:
    """The file's inode, size and times, which differ after a write. None if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
