"""Following a file to its new name."""

from reviewtool.anchors.additions import added_hashes, line_hashes
from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.relocation import sole_best
from reviewtool.anchors.sides import base_path, image_digest
from reviewtool.diff.change import Change, FileDiff, Text

_LEAST_RENAME_LIKENESS = 0.5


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


def _name(path: str) -> str:
    return path.rpartition("/")[2]
