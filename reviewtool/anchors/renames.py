"""Finds the file that a comment is on after that file has been renamed."""

from collections.abc import Callable, Collection

from reviewtool.anchors.additions import added_hashes, line_hashes
from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.relocation import sole_best
from reviewtool.anchors.sides import base_path, image_digest
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Change, FileDiff, Text

_LEAST_RENAME_LIKENESS = 0.5

_hashes: Cache[tuple[str, ...], frozenset[int]] = Cache(500_000, lambda found: 30 + len(found))


def file_by_name(stamp: Stamp, change: Change) -> FileDiff | None:
    """Return the changed file that a comment is on, following the renames that git detected."""
    same = change.by_path.get(stamp.file or "")
    if same and (base_path(same) == stamp.base_file or stamp.side == "new"):
        return same
    names = [name for name in (stamp.base_file, stamp.file) if name]
    renamed = {file.old_path: file for file in change.files if file.status == "renamed"}
    for name in names:
        if file := renamed.get(name):
            return file
        # If the commented file is gone, its rename may have been undone, so try its former path.
        is_undone = name != stamp.file and not change.contents.exists(stamp.file or "")
        if is_undone and name in change.by_path:
            return change.by_path[name]
    return same


def file_by_content(stamp: Stamp, origin: Text | None, change: Change) -> FileDiff | None:
    """Return the added file most like a comment's missing file, for a rename that git missed."""
    if stamp.snapshot is None or change.contents.exists(stamp.file or ""):
        return None
    added = [file for file in change.files if file.status == "added"]
    if origin is None:
        twins = [file for file in added if image_digest(change, file, "new") == stamp.snapshot]
        return twins[0] if len(twins) == 1 else None
    return _most_alike(stamp, origin, added, added_hashes)


def file_renamed_by_base(stamp: Stamp, origin: Text | None, change: Change) -> FileDiff | None:
    """Return a commented file that the base branch renamed, matched by content or file name."""
    if stamp.base_file is None or change.contents.exists(stamp.file or ""):
        return None
    edited = [file for file in change.files if file.status == "modified"]
    if origin is None:
        named = [file for file in edited if _name(file.path) == _name(stamp.file or "")]
        return named[0] if len(named) == 1 else None

    def hashes_of(file: FileDiff) -> frozenset[int]:
        def read() -> frozenset[int]:
            return line_hashes(text.lines if (text := change.text(file, stamp.side)) else ())

        return _hashes.get_or_make((file.path, file.version, stamp.side), read)

    return _most_alike(stamp, origin, edited, hashes_of)


def _most_alike(
    stamp: Stamp,
    origin: Text,
    files: list[FileDiff],
    hashes_of: Callable[[FileDiff], Collection[int]],
) -> FileDiff | None:
    """Return the file most like `origin`. None on a tie, or if under half of the lines match."""
    known, name, scores = line_hashes(origin.lines), _name(stamp.file or ""), {}
    for file in files:
        lines = hashes_of(file)
        scores[file.path] = 2 * len(known.intersection(lines)) / (len(known) + len(lines) or 1)
    alike = [file for file in files if scores[file.path] >= _LEAST_RENAME_LIKENESS]
    return sole_best(alike, lambda file: (scores[file.path], _name(file.path) == name))


def _name(path: str) -> str:
    return path.rpartition("/")[2]
