"""Describes changed files that are listed but not diffed, being too large or too many."""

import os
import stat
from dataclasses import replace
from functools import partial

from reviewtool.base import limits
from reviewtool.base.secret_files import secret_in
from reviewtool.diff.change import FileDiff, Hunk
from reviewtool.diff.generated import looks_generated
from reviewtool.diff.patch.bodies import body_of_addition
from reviewtool.diff.patch.encodings import as_lines
from reviewtool.diff.patch.file_diffs import is_bitmap, version_of
from reviewtool.diff.patch.hunks import parse_hunks
from reviewtool.sources.disk import Disk


def is_too_large(path: str, size: int) -> bool:
    return size > (limits.IMAGE_BYTES if is_bitmap(path) else limits.FILE_BYTES)


def as_too_large(file: FileDiff, size: int) -> FileDiff:
    notes = (*file.notes, f"{size / 1e6:,.1f} MB, so not loaded")
    return replace(file, content="too-large", added=0, removed=0, notes=notes, load_hunks=tuple)


def deferred_file(disk: Disk, path: str, status: os.stat_result, *, is_named: bool) -> FileDiff:
    """Describes an untracked file that was not diffed. Its lines are read on demand."""
    if path.endswith("/"):
        notes = ("A repository of its own, so its files are not shown",)
        return FileDiff(path[:-1], "added", version_of(path), content="submodule", notes=notes)
    version = version_of(path, status.st_size, status.st_mtime_ns)
    file = FileDiff(path, "added", version, generated=looks_generated(path))
    if stat.S_ISLNK(status.st_mode):
        return replace(file, content="symlink")
    if status.st_size > limits.FILE_BYTES and is_too_large(path, status.st_size):
        return as_too_large(file, status.st_size)
    return replace(
        file,
        content="binary" if is_bitmap(path) else "text",
        notes=("One of very many untracked files, so its lines are not counted",),
        load_hunks=partial(_whole_file, disk, path, is_named),
    )


def _whole_file(disk: Disk, path: str, is_named: bool) -> tuple[Hunk, ...]:
    data = disk.read(path, limits.FILE_BYTES)
    text = as_lines(data) if data and (is_named or not secret_in(path, lambda: data)) else None
    return parse_hunks(body_of_addition(text.data)) if text else ()
