"""Finds a line to show a comment or question under, once the lines that it cited were edited."""

from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.relocation import line_map
from reviewtool.anchors.sides import citable_text
from reviewtool.diff.change import FileDiff, Text
from reviewtool.review.layout.locator import Locator

# When cited lines are replaced by a longer block, their comment moves down at most this many lines.
_MAX_EXTRA_LINES = 5


def line_in_its_place(stamp: Stamp, file: FileDiff, locator: Locator) -> int | None:
    """Maps the last line that `stamp` cites to the nearest line of the edited file, if any."""

    today = citable_text(locator.change, file, stamp.side)
    if not (today and today.lines):
        return None
    origin, last = locator.load_snapshot(stamp.snapshot or ""), stamp.to_line or 1
    line = _counterpart(origin, last, today) if origin else last
    return min(max(line, 1), len(today.lines))


def _counterpart(origin: Text, line: int, today: Text) -> int:
    mapping = line_map(origin, today)
    if (kept := mapping.new_index(line - 1)) is not None:
        return kept + 1
    old_start, new_start = mapping.boundary_before(line - 1)
    old_end, new_end = mapping.boundary_after(line - 1)
    growth = _MAX_EXTRA_LINES if line == old_end else 0
    return min(new_start + line - old_start + growth, new_end)
