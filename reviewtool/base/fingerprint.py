"""Detects that a file has been modified, from its metadata alone."""

import os
from pathlib import Path


def fingerprint(path: Path | str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (polled often, and a Path is slow to make)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
