"""Runs of lines from one side of a file, as the rules read them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from reviewtool.diff.change import Change, FileDiff, Hunk, Side
from reviewtool.leads.file_roles import language_of

# Longer lines are data or minified code. Leaving them out bounds every pattern's cost.
LINE_CHARS = 500


@dataclass(frozen=True)
class Passage:
    path: str
    start: int  # the number of the first line
    lines: Sequence[str]
    changed: frozenset[int]  # line numbers
    hunks: Sequence[range]  # the lines of each of the file's hunks, on this side

    @cached_property
    def language(self) -> str:
        return language_of(self.path) or ""

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.lines))

    def line_at(self, offset: int) -> int:
        return self.start + bisect_right(self._offsets, offset)

    def line(self, number: int) -> str:
        return self.lines[number - self.start]

    def span(self, start: int, end: int) -> range:
        """The numbers of the lines that hold `text[start:end]`."""
        return range(self.line_at(start), self.line_at(max(start, end - 1)) + 1)

    def hunk_of(self, span: range) -> int | None:
        """The index of the first hunk that shows any of these lines."""
        index = bisect_left(self.hunks, span.start + 1, key=lambda hunk: hunk.stop)
        return index if index < len(self.hunks) and self.hunks[index].start < span.stop else None


class Passages:
    """One side of a file: each hunk, or on demand the whole text."""

    def __init__(self, file: FileDiff, side: Side, change: Change) -> None:
        self._file, self._side, self._change = file, side, change
        self._ranges = [_range(hunk, side) for hunk in file.hunks]
        self._changed = frozenset(
            number
            for hunk in file.hunks
            for line in hunk.lines
            if line.kind != "context" and (number := line.number(side))
        )

    @cached_property
    def hunks(self) -> list[Passage]:
        other = "added" if self._side == "old" else "removed"
        return [
            self._passage(lines.start, [line.text for line in hunk.lines if line.kind != other])
            for hunk, lines in zip(self._file.hunks, self._ranges, strict=True)
            if lines
        ]

    @cached_property
    def whole(self) -> list[Passage]:
        """Falls back on the hunks when only a patch is known."""
        if self._file.status in ("added", "deleted"):
            return self.hunks
        text = self._change.text(self._file, self._side)
        return [self._passage(1, text.lines)] if text and text.complete else self.hunks

    def _passage(self, start: int, lines: Sequence[str]) -> Passage:
        short = [line if len(line) <= LINE_CHARS else "…" for line in lines]
        return Passage(self._file.path, start, short, self._changed, self._ranges)


def _range(hunk: Hunk, side: Side) -> range:
    if side == "old":
        return range(hunk.old_start, hunk.old_start + hunk.old_count)
    return range(hunk.new_start, hunk.new_start + hunk.new_count)


def cuts_a_list(file: FileDiff) -> bool:
    """Whether a hunk begins or ends inside a list, of parameters perhaps."""
    return any(
        line.text.partition("  #")[0].rstrip().endswith((",", "(", "["))
        for hunk in file.hunks
        for line in (*hunk.lines[:1], *hunk.lines[-2:])
        if line.kind == "context"
    )
