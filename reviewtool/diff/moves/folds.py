"""Lays out moved code: collapsed at its source and destination, with any edits shown."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.diff.change import Hunk, Line, LineKind, Side, other_side
from reviewtool.diff.moves.move import LineRange, Move, Moves
from reviewtool.diff.moves.track import ATTRIBUTE

AROUND_EDITS = 2
_NOT_WORTH_FOLDING = 2
_SIDES: tuple[Side, Side] = ("old", "new")


class Fold(Struct, frozen=True):
    """A collapsed range of moved lines, from line `first` to `last` of the file's `side`.

    At the destination of a move it hides only unedited lines. At the source it hides edits too.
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
    def other(self) -> LineRange:
        """The lines at the other end of the move that correspond to these collapsed lines."""
        there = self.move.span(other_side(self.side))
        if self.side == "old" and self.size == self.move.source.size:
            return there
        return LineRange(
            there.file, *(self.move.opposite(self.side, n) for n in (self.first, self.last))
        )

    @property
    def heading(self) -> str:
        texts = (line.text for line in self.move.lines(self.side, self.first, self.last))
        worded = (text for text in texts if any(map(str.isalnum, text)))
        return next((text.strip() for text in worded if not ATTRIBUTE.match(text)), "")

    def rows(self, first: int, last: int) -> Iterator["MovedRow"]:
        edited = self.move.dropped if self.side == "old" else ()
        for number, line in enumerate(self.move.lines(self.side, first, last), first):
            kind: LineKind = "removed" if number in edited else "context"
            yield MovedRow(self.move, self.side, number, _one_sided(line, self.side, kind))


class MovedRow(Struct, frozen=True):
    """A displayed line of moved code. `line.kind` is "context" unless the line was also edited.

    An edited line's old text is shown at the move's destination, without a line number.
    """

    shape: ClassVar[str] = "moved"

    move: Move
    side: Side  # whether `number` is a line number in the old file or in the new file
    number: int
    line: Line

    @property
    def file(self) -> str:
        return self.move.span(self.side).file

    @property
    def is_origin(self) -> bool:
        return self.line.number(self.side) is None


Folded = Line | Fold | MovedRow


class MoveLayout(Struct, frozen=True):
    moves: Moves
    path: str
    context: int = AROUND_EDITS

    def untangled(self, hunk: Hunk) -> Hunk:
        """Rewrite the hunk so that no context line interrupts a moved block.

        Any such line, often a brace that matched by chance, becomes a removal and an addition.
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
                yield from (
                    self._arrival(move)
                    if side == "new"
                    else [Fold(move, side, span.first, span.last)]
                )

    def _stays(self, line: Line) -> bool:
        return line.kind == "context" and not any(self._move_at(line, side) for side in _SIDES)

    def _move_at(self, line: Line, side: Side) -> Move | None:
        return self.moves.at(self.path, side, line.number(side) or 0)

    def _arrival(self, move: Move) -> Iterator[Fold | MovedRow]:
        # A block that was only re-indented keeps its first and last lines visible, as context.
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
    """Expand the `opened` line ranges of collapsed moved code. Yield rows and what stays hidden."""
    at = fold.first
    for start, end in sorted(opened):
        start, end = max(start, at), min(end, fold.last)
        if start <= end:
            yield from _unchanged(replace(fold, first=at, last=start - 1), 0, 0)
            yield from fold.rows(start, end)
            at = end + 1
    yield from [fold] if at == fold.first else _unchanged(replace(fold, first=at), 0, 0)


def _unchanged(whole: Fold, head: int, tail: int) -> Iterator[Fold | MovedRow]:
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
