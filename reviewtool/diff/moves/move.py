"""The data model of moved code. Line numbers count from 1."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import astuple

from reviewtool.base.text import counted
from reviewtool.diff.align import MatchingRun
from reviewtool.diff.change import Line, Side, other_side


class LineRange(Struct, frozen=True, order=True):
    file: str  # the file's current path, even for lines on the old side of a rename
    first: int
    last: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1


class Shift(Struct, frozen=True):
    """A change of indentation: the leading white space that was removed, and what was added."""

    lost: str = ""
    gained: str = ""

    @property
    def words(self) -> str:
        if self.lost and self.gained:
            return f"re-indented from {_amount(self.lost)} to {_amount(self.gained)}"
        if self.lost:
            return f"unindented by {_amount(self.lost)}"
        return f"indented by {_amount(self.gained)}" if self.gained else ""


class MoveEdit(Struct, frozen=True):
    """An edit made inside a moved block. Either `removed` or `added` may be empty."""

    removed: tuple[Line, ...]  # the lines that the edit removed, with their old line numbers
    added: tuple[Line, ...]
    line: int  # the edit's line number in the new file; for a deletion, the line after it

    @property
    def is_blank(self) -> bool:
        return not any(line.text.strip() for line in (*self.removed, *self.added))


class Move(Struct, frozen=True, eq=False, dict=True):
    source: LineRange  # where the code moved from, in old line numbers
    target: LineRange  # where the code moved to, in new line numbers
    runs: tuple[MatchingRun, ...]  # the stretches of lines that moved without being edited
    shift: Shift
    shifted: tuple[int, ...]  # new line numbers of lines re-indented differently from the block
    in_place: bool  # True if the block was only re-indented, and did not move
    old_lines: tuple[Line, ...]
    new_lines: tuple[Line, ...]

    def span(self, side: Side) -> LineRange:
        return self.source if side == "old" else self.target

    def lines(self, side: Side, first: int, last: int) -> tuple[Line, ...]:
        """Return lines `first` to `last` of the move's source (old side) or destination (new)."""
        start = self.span(side).first
        lines = self.old_lines if side == "old" else self.new_lines
        return lines[first - start : last - start + 1]

    def opposite(self, side: Side, number: int) -> int:
        """Map a line number at one end of the move to the matching line at the other end."""
        there = self.span(other_side(side))
        count = bisect_right(self.runs, number, key=attrgetter(side))
        if not count:
            return there.first
        run = self.runs[count - 1]
        here, across = (run.old, run.new) if side == "old" else (run.new, run.old)
        return min(across + min(number - here, run.size), there.last)

    @cached_property
    def edits(self) -> tuple[MoveEdit, ...]:
        edits = []
        old, new = self.source.first, self.target.first
        for run in (*self.runs, MatchingRun(self.source.last + 1, self.target.last + 1, 0)):
            if (old, new) != (run.old, run.new):
                removed = self.lines("old", old, run.old - 1)
                edits.append(MoveEdit(removed, self.lines("new", new, run.new - 1), new))
            old, new = run.old_end, run.new_end
        return tuple(edits)

    @cached_property
    def edited(self) -> tuple[int, ...]:
        """The new line numbers of the moved lines that changed by more than indentation."""
        added = {line.new for edit in self.edits for line in edit.added if line.new}
        return tuple(sorted(added.difference(self.shifted)))

    @cached_property
    def dropped(self) -> frozenset[int]:
        """The old line numbers of the lines that were edited or deleted during the move."""
        return frozenset(line.old for edit in self.edits for line in edit.removed if line.old)

    @cached_property
    def edit_count(self) -> int:
        return sum(not edit.is_blank for edit in self.edits)

    def unchanged(self, side: Side) -> Iterator[Line]:
        """Yield the diff's removed (old side) or added (new side) lines that moved unedited."""
        for run in self.runs:
            first = run.old if side == "old" else run.new
            lines = self.lines(side, first, first + run.size - 1)
            yield from (line for line in lines if line.kind != "context")


class Tally(Struct, frozen=True):
    moved_in: int = 0  # the number of added lines that are unedited moved code
    moved_out: int = 0  # the number of removed lines that are unedited moved code
    edits: int = 0  # the number of edits inside moved blocks, counted at their destination


class Moves(Sequence[Move]):
    """All the moved blocks of a change, in order of destination. No line is in two of them."""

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
        """The moves out of a file (old side) or into it (new side), from top to bottom."""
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
        return Tally(*map(sum, zip(*map(astuple, tallies), strict=True)))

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


def _amount(space: str) -> str:
    tabs = space.count("\t")
    counts = {"tab": tabs, "space": len(space) - tabs}
    return " and ".join(counted(count, name) for name, count in counts.items() if count)
