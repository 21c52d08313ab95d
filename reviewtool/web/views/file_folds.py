"""Which files start folded: those in which a reviewer has nothing to find."""

import re
from typing import Literal
from weakref import WeakKeyDictionary

from reviewtool.diff.change import Change, FileDiff
from reviewtool.diff.compare import without_whitespace
from reviewtool.syntax.spacing import is_respaced
from reviewtool.web.board import Board
from reviewtool.web.findings import findings_at_hand

# It "matters" wherever that cannot be ruled out, as in Python's indentation or in a string.
Spacing = Literal["harmless", "matters"]

_OF_LINE_ENDS = re.compile(r"(?i)line ends|final newline")
_known: WeakKeyDictionary[FileDiff, Spacing | None] = WeakKeyDictionary()


def starts_folded(board: Board, file: FileDiff, spacing: Spacing | None = None) -> bool:
    if board.is_viewed(file):
        return True
    if file.path in board.placement.by_file:
        return False
    if spacing == "harmless":
        return file.path not in findings_at_hand(board).by_file(board.state.dismissed_leads)
    return file.generated or (file.status == "deleted" and not _left_lines_behind(board, file))


def spacing_of(change: Change, file: FileDiff) -> Spacing | None:
    """None unless white space is all that changed. It reads the file's hunks."""
    if file not in _known:
        _known[file] = _spacing(change, file)
    return _known[file]


def _left_lines_behind(board: Board, file: FileDiff) -> bool:
    """Of a file that was split up, the lines that went nowhere are the change."""
    moves = findings_at_hand(board).moves
    if 2 * moves.tally(file.path).moved_out <= file.removed:
        return False
    lines = (line for hunk in file.hunks for line in hunk.lines if line.text.strip())
    return any(not moves.at(file.path, "old", line.old or 0) for line in lines)


def _spacing(change: Change, file: FileDiff) -> Spacing | None:
    is_plain = file.status == "modified" and file.content == "text" and not file.generated
    if not (is_plain and all(map(_OF_LINE_ENDS.search, file.notes)) and file.hunks):
        return None
    # Hunk by hunk, so that a line which moved is not taken for white space.
    for hunk in file.hunks:
        before = "".join(line.text for line in hunk.lines if line.kind != "added")
        after = "".join(line.text for line in hunk.lines if line.kind != "removed")
        if without_whitespace(before) != without_whitespace(after):
            return None
    old, new = change.text(file, "old"), change.text(file, "new")
    # A carriage return on a script's first line becomes part of its interpreter's name.
    is_script = any(x.kind != "context" and x.text.startswith("#!") for x in file.hunks[0].lines)
    if is_script or not (old and new and old.complete and new.complete):
        return "matters"
    return "harmless" if is_respaced(file.path, old.lines, new.lines) else "matters"
