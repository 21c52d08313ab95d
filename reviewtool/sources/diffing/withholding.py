"""Detects untracked files that seem to hold secrets, so that only their names are shown."""

import os
import shlex
import stat
from collections.abc import Collection
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from reviewtool.base import limits
from reviewtool.base.secret_files import secret_in
from reviewtool.diff.change import FileDiff
from reviewtool.sources.disk import Disk, edit_fingerprint

# When there are too many untracked files to diff, only this much of each is scanned for secrets.
HEAD_BYTES = 16_000


def reason_to_withhold(
    root: Path,
    path: str,
    status: os.stat_result,
    named: Collection[str],
    most: int = limits.FILE_BYTES,
) -> str | None:
    """Why an untracked file must be hidden, or None. A file listed in `named` is never hidden."""
    if path in named or not stat.S_ISREG(status.st_mode):
        return None
    fingerprint = edit_fingerprint(status)
    return (_reason if fingerprint else _reason.__wrapped__)(root, path, most, fingerprint)


@lru_cache(maxsize=4_000)
def _reason(root: Path, path: str, most: int, _fingerprint: object) -> str | None:
    return secret_in(path, lambda: Disk(root).head(path, most))


def withheld_version(root: Path, path: str, status: os.stat_result) -> str:
    """Returns a version id that detects edits to a secret file, without revealing its content.

    It uses only 12 bits of a hash, salted with the root's inode number, which is never stored.
    """
    data = Disk(root).read(path, limits.FILE_BYTES)
    salt = b"%d " % root.stat().st_ino
    check = status.st_mtime_ns if data is None else sha256(salt + data).hexdigest()[:3]
    return sha256(os.fsencode(f"{path} {status.st_size} {check}")).hexdigest()[:16]


def withheld_file(path: str, version: str, reason: str) -> FileDiff:
    note = (
        f"Withheld: git does not track it, and it {reason}. "
        f"To see it, run this at the top of the repository: reviewtool -- {shlex.quote(path)}"
    )
    return FileDiff(path, "added", version, content="withheld", notes=(note,))
