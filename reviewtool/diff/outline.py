"""Lays out a file's diff for the page: visible rows and collapsed gaps, in lazily loaded chunks."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from msgspec import Struct

from reviewtool.diff.change import UNKNOWN_LINE, Hunk, Line, Side, Text
from reviewtool.diff.moves.folds import Fold, Folded, MovedRow, MoveLayout, unfolded
from reviewtool.diff.moves.move import NO_MOVES, Moves

Range = tuple[Side, int, int]

PART_ROWS = 100
_NOT_WORTH_FOLDING = 2


class Gap(Struct, frozen=True):
    """A collapsed range of unchanged lines, in new line numbers."""

    shape: ClassVar[str] = "gap"

    first: int
    last: int
    can_open: bool
    is_top: bool
    is_end: bool
    heading: str = ""

    @property
    def size(self) -> int:
        return self.last - self.first + 1


FoldedPart = list[Folded | Gap]


def outline(
    hunks: Sequence[Hunk],
    new: Text | None,
    opened: Sequence[Range],
    moves: Moves = NO_MOVES,
    path: str = "",
) -> list[FoldedPart]:
    """Split a file's diff rows into chunks that load separately, with `opened` lines expanded.

    The split does not depend on `opened`, so expanding lines never moves a row to another chunk.
    """
    layout = MoveLayout(moves, path)
    parts: list[FoldedPart] = [[]]
    size, next_new, shift = 0, 1, 0
    for hunk in hunks:
        covered = hunk.indexes("new")
        if size >= PART_ROWS:
            parts.append([])
            size = 0
        parts[-1] += _between(
            next_new, covered.start, shift, new, opened, hunk.heading, is_end=False
        )
        for each in layout.folded(hunk):
            # End a chunk at an unchanged line if possible, to keep an edit's lines together.
            if size >= (2 * PART_ROWS if _is_change(each) else PART_ROWS):
                parts.append([])
                size = 0
            if isinstance(each, Fold):
                parts[-1] += unfolded(each, [(a, b) for side, a, b in opened if side == each.side])
            else:
                parts[-1].append(each)
            size += 1
        next_new, shift = covered.stop + 1, covered.stop - hunk.indexes("old").stop
    if new is not None:
        parts[-1] += _between(next_new, len(new.lines), shift, new, opened, "", is_end=True)
    return parts if parts[0] else []


def _is_change(each: Folded) -> bool:
    line = each.line if isinstance(each, MovedRow) else each
    return isinstance(line, Line) and line.kind != "context"


def _between(
    first: int,
    last: int,
    shift: int,
    new: Text | None,
    opened: Sequence[Range],
    heading: str,
    *,
    is_end: bool,
) -> Iterator[Line | Gap]:
    lines = new.lines if new else ()
    whole = new is not None and new.complete and last <= len(lines)

    def folded(start: int, end: int) -> Iterator[Line | Gap]:
        if whole and end - start < _NOT_WORTH_FOLDING:
            yield from shown(start, end)
        elif start <= end:
            at_hunk = end == last
            yield Gap(start, end, whole, start == 1, is_end and at_hunk, heading if at_hunk else "")

    def shown(start: int, end: int) -> Iterator[Line]:
        for number in range(start, end + 1):
            yield Line("context", number - shift, number, lines[number - 1])

    offsets = {"new": 0, "old": shift}
    at = first
    for start, end in sorted((a + offsets[side], b + offsets[side]) for side, a, b in opened):
        start, end = max(start, at), min(end, last, len(lines))
        if start <= end and UNKNOWN_LINE not in lines[start - 1 : end]:
            yield from folded(at, start - 1)
            yield from shown(start, end)
            at = end + 1
    yield from folded(at, last)
