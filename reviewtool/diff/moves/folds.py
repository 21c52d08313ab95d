"""Lays out moved code: folded at both ends, with its edits open where it arrived."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar

from msgspec import Struct

from reviewtool.diff.change import Hunk, Line, LineKind, Side
from reviewtool.diff.moves.move import Move, Moves, Span, other_side
from reviewtool.diff.moves.track import ATTRIBUTE

AROUND_EDITS = 2
_NOT_WORTH_FOLDING = 2
_SIDES: tuple[Side, Side] = ("old", "new")


@dataclass(frozen=True)
class Fold:
    """Moved lines that are not shown, by their numbers on one side of this file.

    On the new side all are unchanged. On the old side they may include lines that were edited.
    """

    shape: ClassVar[str] = "fold"

    move: Move
    side: Side
    first: int
    last: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    @property
    def other(self) -> Span:
        """These lines at the other end."""
        there = self.move.span(other_side(self.side))
        if self.side == "old" and self.size == self.move.source.size:
            return there
        return Span(
            there.file, *(self.move.opposite(self.side, n) for n in (self.first, self.last))
        )

    @property
    def heading(self) -> str:
        """The first line that has a word, and is no decorator."""
        texts = (line.text for line in self.move.lines(self.side, self.first, self.last))
        worded = (text for text in texts if any(map(str.isalnum, text)))
        return next((text.strip() for text in worded if not ATTRIBUTE.match(text)), "")

    def rows(self, first: int, last: int) -> Iterator["MovedRow"]:
        edited = self.move.dropped if self.side == "old" else ()
        for number, line in enumerate(self.move.lines(self.side, first, last), first):
            kind: LineKind = "removed" if number in edited else "context"
            yield MovedRow(self.move, self.side, number, _one_sided(line, self.side, kind))


class MovedRow(Struct, frozen=True):
    """A line of a move. It is context if it only moved, and else added or removed.

    `line` has the number that it has in this file. The source's version of an edited line is
    shown at the target, and has none there.
    """

    shape: ClassVar[str] = "moved"

    move: Move
    side: Side  # with `file` and `number`, where the text stands
    number: int
    line: Line

    @property
    def file(self) -> str:
        return self.move.span(self.side).file

    @property
    def is_origin(self) -> bool:
        return self.line.number(self.side) is None


Folded = Line | Fold | MovedRow


class Folder(Struct, frozen=True):
    """Folds the moves in one file's hunks."""

    moves: Moves
    path: str
    context: int = AROUND_EDITS

    def untangled(self, hunk: Hunk) -> Hunk:
        """The same change, with the lines of each move side by side.

        A brace inside a move that the diff took for context is removed and added instead.
        """
        if not self.moves.touches(self.path):
            return hunk
        lines: list[Line] = []
        for stays, group in groupby(hunk.lines, self._stays):
            run = list(group)
            if not stays:
                removed = [_one_sided(line, "old", "removed") for line in run if line.old]
                run = removed + [_one_sided(line, "new", "added") for line in run if line.new]
            lines += run
        return replace(hunk, lines=tuple(lines))

    def folded(self, hunk: Hunk) -> Iterator[Folded]:
        if not self.moves.touches(self.path):
            yield from hunk.lines
            return
        for line in self.untangled(hunk).lines:
            side: Side = "old" if line.kind == "removed" else "new"
            if (move := self._move_at(line, side)) is None:
                yield line
            elif line.number(side) == (span := move.span(side)).first:
                yield from self._arrival(move) if side == "new" else [Fold(move, side, *span[1:])]

    def _stays(self, line: Line) -> bool:
        return line.kind == "context" and not any(self._move_at(line, side) for side in _SIDES)

    def _move_at(self, line: Line, side: Side) -> Move | None:
        return self.moves.at(self.path, side, line.number(side) or 0)

    def _arrival(self, move: Move) -> Iterator[Fold | MovedRow]:
        # What a block was wrapped in only makes sense beside its first and last lines.
        at_edge = self.context if move.in_place else 0
        first, above = move.target.first, at_edge
        for edit in move.edits:
            around = 0 if edit.is_blank else self.context
            yield from _unchanged(Fold(move, "new", first, edit.line - 1), above, around)
            for line in edit.removed:
                origin = Line("removed", None, None, line.text, line.ending)
                yield MovedRow(move, "old", line.old or 0, origin)
            for number, line in enumerate(edit.added, edit.line):
                yield MovedRow(move, "new", number, _one_sided(line, "new", "added"))
            first, above = edit.line + len(edit.added), around
        yield from _unchanged(Fold(move, "new", first, move.target.last), above, at_edge)


def unfolded(fold: Fold, opened: Sequence[tuple[int, int]]) -> Iterator[Fold | MovedRow]:
    """With the lines in these ranges shown."""
    at = fold.first
    for start, end in sorted(opened):
        start, end = max(start, at), min(end, fold.last)
        if start <= end:
            yield from _unchanged(replace(fold, first=at, last=start - 1), 0, 0)
            yield from fold.rows(start, end)
            at = end + 1
    yield from [fold] if at == fold.first else _unchanged(replace(fold, first=at), 0, 0)


def _unchanged(whole: Fold, head: int, tail: int) -> Iterator[Fold | MovedRow]:
    """Folded but for so many lines at each end."""
    middle = replace(whole, first=whole.first + head, last=whole.last - tail)
    if middle.size <= _NOT_WORTH_FOLDING:
        yield from whole.rows(whole.first, whole.last)
    else:
        yield from whole.rows(whole.first, middle.first - 1)
        yield middle
        yield from whole.rows(middle.last + 1, whole.last)


def _one_sided(line: Line, side: Side, kind: LineKind) -> Line:
    old, new = (line.old, None) if side == "old" else (None, line.new)
    return Line(kind, old, new, line.text, line.ending)
