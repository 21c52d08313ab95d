"""File locks, which the system releases when their holder dies.

Lock libraries are not used, because they test a lock by taking it exclusively. Another process
would then mistake the test for a running server.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewtool.store.durable import StoreError, explained

_POLL = 0.005


@contextmanager
def holding(path: Path, seconds: float, busy: StoreError) -> Iterator[None]:
    """Holds an exclusive lock on `path`. Raises `busy` if it is not free within `seconds`."""
    with explained(path):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        deadline = time.monotonic() + seconds
        with explained(path):
            while not _take(descriptor, fcntl.LOCK_EX):
                if time.monotonic() > deadline:
                    raise busy
                time.sleep(_POLL)
        yield
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    except OSError:
        return False
    try:
        # Probe with a shared lock, so that concurrent `is_held` calls do not block each other.
        return not _take(descriptor, fcntl.LOCK_SH)
    finally:
        os.close(descriptor)


def process_space() -> str:
    """Identifies this PID namespace. A saved process id is valid only in the same namespace."""
    with suppress(OSError):
        return str(Path("/proc/self/ns/pid").readlink())
    return ""


def _take(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
