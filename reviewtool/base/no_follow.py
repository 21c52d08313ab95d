"""Reads files that an agent may have replaced. Every hook loads this, so it imports only `os`."""

import os


def read_no_follow(path: str | os.PathLike[str], most: int = -1) -> bytes:
    """Reads up to `most` bytes. Raises OSError for a symlink, and never waits on a named pipe."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(most) or b""
    finally:
        os.close(descriptor)
