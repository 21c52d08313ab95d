"""What became of the lines that an outdated card was about."""

from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.relocation import line_map
from reviewtool.anchors.sides import citable_text
from reviewtool.base.cache import Cache
from reviewtool.diff.change import FileDiff, Text
from reviewtool.review.layout.locator import Locator

# Lines beyond this many were added after the cited ones, rather than in their place.
_MOST_GROWTH = 5

_known: Cache[tuple[object, ...], int] = Cache(20_000)


def line_in_its_place(stamp: Stamp, file: FileDiff, locator: Locator) -> int | None:
    """The last line of what replaced the cited ones, or the line above if nothing did.

    A place to sit, and never a new anchor. None if that side of the file has no lines.
    """

    def find() -> int:
        today = citable_text(locator.change, file, stamp.side)
        if not (today and today.lines):
            return 0
        origin, last = locator.store.load_snapshot(stamp.snapshot or ""), stamp.to_line or 1
        line = _counterpart(origin, last, today) if origin else last
        return min(max(line, 1), len(today.lines))

    key = stamp.snapshot, stamp.side, stamp.to_line, file.path, file.version
    return _known.get_or_make(key, find) or None


def _counterpart(origin: Text, line: int, today: Text) -> int:
    mapping = line_map(origin, today)
    if (kept := mapping.new_index(line - 1)) is not None:
        return kept + 1
    old_start, new_start = mapping.boundary_before(line - 1)
    old_end, new_end = mapping.boundary_after(line - 1)
    growth = _MOST_GROWTH if line == old_end else 0
    return min(new_start + line - old_start + growth, new_end)
