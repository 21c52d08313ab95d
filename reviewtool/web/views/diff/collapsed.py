"""Decides which files start collapsed: viewed, generated, deleted or only reformatted ones."""

import re
from typing import Literal
from weakref import WeakKeyDictionary

from reviewtool.diff.change import Change, FileDiff
from reviewtool.diff.compare import without_whitespace
from reviewtool.syntax.spacing import is_respaced
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState

# Whether a whitespace-only edit is "harmless", or "matters" as Python's indentation does.
Spacing = Literal["harmless", "matters"]

_OF_LINE_ENDS = re.compile(r"(?i)line ends|final newline")
_known: WeakKeyDictionary[FileDiff, Spacing | None] = WeakKeyDictionary()


def starts_folded(page: PageState, file: FileDiff, spacing: Spacing | None = None) -> bool:
    if page.is_viewed(file):
        return True
    if file.path in page.placement.by_file:
        return False
    if spacing == "harmless":
        return file.path not in findings_so_far(page).by_file(page.state.dismissed_leads)
    return file.generated or (file.status == "deleted" and not _left_lines_behind(page, file))


def spacing_of(change: Change, file: FileDiff) -> Spacing | None:
    """Return whether a file's whitespace-only edit matters, or None if more than that changed."""
    if file not in _known:
        _known[file] = _spacing(change, file)
    return _known[file]


def _left_lines_behind(page: PageState, file: FileDiff) -> bool:
    """Return whether most, but not all, of a deleted file's lines moved to other files."""
    moves = findings_so_far(page).moves
    if 2 * moves.tally(file.path).moved_out <= file.removed:
        return False
    lines = (line for hunk in file.hunks for line in hunk.lines if line.text.strip())
    return any(not moves.at(file.path, "old", line.old or 0) for line in lines)


def _spacing(change: Change, file: FileDiff) -> Spacing | None:
    is_plain = file.status == "modified" and file.content == "text" and not file.generated
    if not (is_plain and all(map(_OF_LINE_ENDS.search, file.notes)) and file.hunks):
        return None
    # Compare each hunk by itself, so that a moved line is not mistaken for a change of white space.
    for hunk in file.hunks:
        before = "".join(line.text for line in hunk.lines if line.kind != "added")
        after = "".join(line.text for line in hunk.lines if line.kind != "removed")
        if without_whitespace(before) != without_whitespace(after):
            return None
    old, new = change.text(file, "old"), change.text(file, "new")
    # Line ends matter on a #! line, where a carriage return becomes part of the interpreter's name.
    is_script = any(x.kind != "context" and x.text.startswith("#!") for x in file.hunks[0].lines)
    if is_script or not (old and new and old.complete and new.complete):
        return "matters"
    return "harmless" if is_respaced(file.path, old.lines, new.lines) else "matters"
