"""Reads a file without following a symlink. It imports only `os`, so agent hooks start fast."""

import os


def read_no_follow(path: str | os.PathLike[str], most: int = -1) -> bytes:
    """Reads up to `most` bytes. Raises OSError for a symlink, and never waits on a named pipe."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(most) or b""
    finally:
        os.close(descriptor)
