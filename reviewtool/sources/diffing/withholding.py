"""Untracked files that are likely to hold secrets. They are listed, and never given to git."""

import os
import shlex
import stat
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from reviewtool.base import limits
from reviewtool.base.secret_files import secret_in
from reviewtool.diff.change import FileDiff
from reviewtool.diff.patch.file_diffs import version_of
from reviewtool.sources.disk import Disk, edit_fingerprint

# For files past the limits on untracked files, only this much is scanned until they are opened.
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


def withheld_file(path: str, status: os.stat_result, reason: str) -> FileDiff:
    # The version uses times, since a hash of the content could reveal a short password.
    version = version_of(path, "withheld", status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = (
        f"Withheld: git does not track it, and it {reason}. "
        f"To see it, run this at the top of the repository: reviewtool -- {shlex.quote(path)}"
    )
    return FileDiff(path, "added", version, content="withheld", notes=(note,))
