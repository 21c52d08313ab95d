"""Following a file to its new name."""

from reviewtool.anchors.additions import added_hashes, line_hashes
from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.relocation import sole_best
from reviewtool.anchors.sides import base_path, image_digest
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Change, FileDiff, Text

_LEAST_RENAME_LIKENESS = 0.5

_hashes: Cache[tuple[str, ...], frozenset[int]] = Cache(500_000, lambda found: 30 + len(found))


def file_by_name(stamp: Stamp, change: Change) -> FileDiff | None:
    """The stamp's file, under its own name or one that git connects with it."""
    same = change.by_path.get(stamp.file or "")
    if same and (base_path(same) == stamp.base_file or stamp.side == "new"):
        return same
    names = [name for name in (stamp.base_file, stamp.file) if name]
    renamed = {file.old_path: file for file in change.files if file.status == "renamed"}
    for name in names:
        if file := renamed.get(name):
            return file
        # The source of a copy is another file, unlike the source of a rename that was undone.
        is_undone = name != stamp.file and not change.contents.exists(stamp.file or "")
        if is_undone and name in change.by_path:
            return change.by_path[name]
    return same


def file_by_content(stamp: Stamp, origin: Text | None, change: Change) -> FileDiff | None:
    """The new file that took the place of one that is gone, where git sees no rename."""
    if stamp.snapshot is None or change.contents.exists(stamp.file or ""):
        return None
    added = [file for file in change.files if file.status == "added"]
    if origin is None:
        twins = [file for file in added if image_digest(change, file, "new") == stamp.snapshot]
        return twins[0] if len(twins) == 1 else None
    known = line_hashes(origin.lines)

    def likeness(file: FileDiff) -> float:
        lines = added_hashes(file)
        return 2 * len(known.intersection(lines)) / (len(known) + len(lines) or 1)

    alike = [file for file in added if likeness(file) >= _LEAST_RENAME_LIKENESS]
    name = _name(stamp.file or "")
    return sole_best(alike, lambda file: (likeness(file), _name(file.path) == name))


def file_in_its_place(stamp: Stamp, origin: Text | None, change: Change) -> FileDiff | None:
    """The file that the base has renamed the stamp's to. No diff of the change shows that."""
    if stamp.base_file is None or change.contents.exists(stamp.file or ""):
        return None
    edited = [file for file in change.files if file.status == "modified"]
    name = _name(stamp.file or "")
    if origin is None:
        named = [file for file in edited if _name(file.path) == name]
        return named[0] if len(named) == 1 else None
    known = line_hashes(origin.lines)

    def likeness(file: FileDiff) -> float:
        def read() -> frozenset[int]:
            return line_hashes(text.lines if (text := change.text(file, stamp.side)) else ())

        lines = _hashes.get_or_make((file.path, file.version, stamp.side), read)
        return 2 * len(known & lines) / (len(known) + len(lines) or 1)

    scores = {file.path: likeness(file) for file in edited}
    alike = [file for file in edited if scores[file.path] >= _LEAST_RENAME_LIKENESS]
    return sole_best(alike, lambda file: (scores[file.path], _name(file.path) == name))


def _name(path: str) -> str:
    return path.rpartition("/")[2]
