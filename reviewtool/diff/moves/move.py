"""A block that moved, and all the moves of a change. Line numbers count from 1."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from reviewtool.base.text import counted
from reviewtool.diff.align import Run
from reviewtool.diff.change import Line, Side


class Span(NamedTuple):
    file: str  # as in `FileDiff.path`, also for the old side of a renamed file
    first: int
    last: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1


class Shift(NamedTuple):
    """The white space that a line lost at its start, and what it gained there."""

    lost: str = ""
    gained: str = ""

    @property
    def words(self) -> str:
        """Such as "indented by 4 spaces". Empty if the indentation is as it was."""
        if self.lost and self.gained:
            return f"re-indented from {_amount(self.lost)} to {_amount(self.gained)}"
        if self.lost:
            return f"unindented by {_amount(self.lost)}"
        return f"indented by {_amount(self.gained)}" if self.gained else ""


class Edit(NamedTuple):
    """Lines that a block lost on its way, and those in their place. Either may be empty."""

    removed: tuple[Line, ...]  # by their old numbers in the source's file
    added: tuple[Line, ...]
    line: int  # the new number of the first added line, or else of the line that follows

    @property
    def is_blank(self) -> bool:
        return not any(line.text.strip() for line in (*self.removed, *self.added))


@dataclass(frozen=True, eq=False)
class Move:
    source: Span  # by old numbers
    target: Span  # by new numbers
    runs: tuple[Run, ...]  # by line numbers: what is the same at both ends, but for `shift`
    shift: Shift
    shifted: tuple[int, ...]  # new lines that kept their text, but not their place in the nesting
    in_place: bool  # re-indented where it stood
    old_lines: tuple[Line, ...] = field(repr=False)
    new_lines: tuple[Line, ...] = field(repr=False)

    def span(self, side: Side) -> Span:
        return self.source if side == "old" else self.target

    def lines(self, side: Side, first: int, last: int) -> tuple[Line, ...]:
        """As the hunks have them: a brace or a blank line among them may be context there."""
        start = self.span(side).first
        lines = self.old_lines if side == "old" else self.new_lines
        return lines[first - start : last - start + 1]

    def opposite(self, side: Side, number: int) -> int:
        """Where a line of one end stands at the other. For an edited line, where its edit is."""
        there = self.span(other_side(side))
        count = bisect_right(self.runs, number, key=attrgetter(side))
        if not count:
            return there.first
        run = self.runs[count - 1]
        here, across = (run.old, run.new) if side == "old" else (run.new, run.old)
        return min(across + min(number - here, run.size), there.last)

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        """Everything outside the runs, in order. That includes the `shifted` lines."""
        edits = []
        old, new = self.source.first, self.target.first
        for run in (*self.runs, Run(self.source.last + 1, self.target.last + 1, 0)):
            if (old, new) != (run.old, run.new):
                removed = self.lines("old", old, run.old - 1)
                edits.append(Edit(removed, self.lines("new", new, run.new - 1), new))
            old, new = run.old_end, run.new_end
        return tuple(edits)

    @cached_property
    def edited(self) -> tuple[int, ...]:
        """The new lines that differ from the source by more than indentation."""
        added = {line.new for edit in self.edits for line in edit.added if line.new}
        return tuple(sorted(added.difference(self.shifted)))

    @cached_property
    def dropped(self) -> frozenset[int]:
        """The old lines that did not arrive as they were."""
        return frozenset(line.old for edit in self.edits for line in edit.removed if line.old)

    @cached_property
    def edit_count(self) -> int:
        """Without those that only add or drop blank lines."""
        return sum(not edit.is_blank for edit in self.edits)

    def unchanged(self, side: Side) -> Iterator[Line]:
        """The removed or added lines of the diff that only moved."""
        for run in self.runs:
            first = run.old if side == "old" else run.new
            lines = self.lines(side, first, first + run.size - 1)
            yield from (line for line in lines if line.kind != "context")


class Tally(NamedTuple):
    moved_in: int = 0  # of the added lines, those that only moved
    moved_out: int = 0  # of the removed lines
    edits: int = 0  # in the blocks that moved in


class Moves(Sequence[Move]):
    """In the page order of their targets. No two share a line on the same side."""

    def __init__(self, moves: Iterable[Move] = ()) -> None:
        self._moves = tuple(moves)
        self._ends: dict[tuple[str, Side], list[Move]] = defaultdict(list)
        for move in sorted(self._moves, key=lambda move: move.source):
            self._ends[move.source.file, "old"].append(move)
        for move in self._moves:
            self._ends[move.target.file, "new"].append(move)
        self._tallies: dict[str, Tally] = {}

    def __len__(self) -> int:
        return len(self._moves)

    def __getitem__(self, index: int) -> Move:  # type: ignore[override]
        return self._moves[index]

    def in_file(self, path: str, side: Side) -> Sequence[Move]:
        """Those that left a file (old) or came into it (new), from its top down."""
        return self._ends.get((path, side), ())

    def touches(self, path: str) -> bool:
        return (path, "old") in self._ends or (path, "new") in self._ends

    def at(self, path: str, side: Side, number: int) -> Move | None:
        moves = self.in_file(path, side)
        count = bisect_right(moves, number, key=lambda move: move.span(side).first)
        return moves[count - 1] if count and number <= moves[count - 1].span(side).last else None

    def where(self, wanted: Callable[[Move], bool]) -> "Moves":
        return Moves(filter(wanted, self._moves))

    def tally(self, *paths: str) -> Tally:
        tallies = [self._tally(path) for path in paths if self.touches(path)]
        return Tally(*map(sum, zip(*tallies, strict=True)))

    @cached_property
    def total(self) -> Tally:
        return self.tally(*{path for path, _ in self._ends})

    def _tally(self, path: str) -> Tally:
        arrived, left = self.in_file(path, "new"), self.in_file(path, "old")
        if path not in self._tallies:
            self._tallies[path] = Tally(
                moved_in=sum(1 for move in arrived for _ in move.unchanged("new")),
                moved_out=sum(1 for move in left for _ in move.unchanged("old")),
                edits=sum(move.edit_count for move in arrived),
            )
        return self._tallies[path]


NO_MOVES = Moves()


def other_side(side: Side) -> Side:
    return "new" if side == "old" else "old"


def _amount(space: str) -> str:
    tabs = space.count("\t")
    counts = {"tab": tabs, "space": len(space) - tabs}
    return " and ".join(counted(count, name) for name, count in counts.items() if count)
