"""Reads the old or new version of a changed file, for checking the places that comments cite."""

from hashlib import sha256

from reviewtool.diff.change import UNKNOWN_LINE, Change, FileDiff, Side, Text


def citable_text(change: Change, file: FileDiff, side: Side) -> Text | None:
    """Return the file's old or new text, rebuilt from its hunks if needed, as for a submodule."""
    if not file.has_side(side):
        return None
    if (text := change.text(file, side)) is not None:
        return text
    shown = {line.number(side) or 0: line.text for hunk in file.hunks for line in hunk.lines}
    lines = tuple(shown.get(n, UNKNOWN_LINE) for n in range(1, max(shown, default=0) + 1))
    return Text(lines, complete=UNKNOWN_LINE not in lines) if lines else None


def image_digest(change: Change, file: FileDiff, side: Side) -> str | None:
    data = change.contents.data(file, side) if file.image_type and file.has_side(side) else None
    return None if data is None else sha256(data).hexdigest()


def base_path(file: FileDiff) -> str | None:
    return (file.old_path or file.path) if file.has_side("old") else None
