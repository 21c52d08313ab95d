"""Lays hunks out as the page shows them: rows, folded stretches, and parts that load apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from reviewtool.diff.change import UNKNOWN_LINE, Hunk, Line, Side, Text

Range = tuple[Side, int, int]

PART_ROWS = 100
_NOT_WORTH_FOLDING = 2


@dataclass(frozen=True)
class Gap:
    """Unchanged lines that are folded, by their new numbers."""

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


Part = list[Line | Gap]


def outline(hunks: Sequence[Hunk], new: Text | None, opened: Sequence[Range]) -> list[Part]:
    """`opened` names unchanged lines to show. Parts are cut by the hunks alone, so that opening
    lines never moves a row to another part."""
    parts: list[Part] = [[]]
    size, next_new, shift = 0, 1, 0
    for hunk in hunks:
        start = hunk.new_start + (hunk.new_count == 0)
        if size >= PART_ROWS:
            parts.append([])
            size = 0
        parts[-1] += _between(next_new, start - 1, shift, new, opened, hunk.heading, is_end=False)
        for line in hunk.lines:
            # Cutting at an unchanged line keeps a removed run beside the run that replaces it.
            if size >= (PART_ROWS if line.kind == "context" else 2 * PART_ROWS):
                parts.append([])
                size = 0
            parts[-1].append(line)
            size += 1
        next_new = start + hunk.new_count
        shift = next_new - (hunk.old_start + (hunk.old_count == 0) + hunk.old_count)
    if new is not None:
        parts[-1] += _between(next_new, len(new.lines), shift, new, opened, "", is_end=True)
    return parts if parts[0] else []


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
