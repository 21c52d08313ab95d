"""Splits a matched block of lines into moves, each with one uniform change of indentation.

A line that was re-indented unlike its neighbours, as when it leaves a loop, counts as an edit.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from reviewtool.diff.align import MatchingRun, common_ends
from reviewtool.diff.moves.move import LineRange, Move, Shift
from reviewtool.diff.moves.pool import MatchedBlock
from reviewtool.diff.moves.track import Track

# This many consecutive lines, re-indented unlike the lines above them, count as a separate move.
_OWN_MOVE = 12
_NO_SHIFT = Shift()


class _Pair(Struct, frozen=True):
    old: int
    new: int
    shift: Shift | None  # how the line's indentation changed; None for a blank line


def moves_of(block: MatchedBlock, old: Track, new: Track) -> Iterator[Move]:
    pairs = [
        _Pair(i, j, _shift(old.lines[i].text, new.lines[j].text))
        for run in block.runs
        for i, j in zip(range(run.old, run.old_end), range(run.new, run.new_end), strict=True)
    ]
    i, j, taken = block.old.start, block.new.start, 0
    for shift, count in _sections(pairs):
        last = pairs[count - 1]
        is_last = count == len(pairs)
        ends = (block.old.stop, block.new.stop) if is_last else (last.old + 1, last.new + 1)
        yield _move(pairs[taken:count], shift, old, new, range(i, ends[0]), range(j, ends[1]))
        (i, j), taken = ends, count


def _shift(old: str, new: str) -> Shift | None:
    if not old.strip(" \t"):
        return None
    if old == new:
        return _NO_SHIFT
    _, kept = common_ends(f"-{old}", f"+{new}")
    return Shift(old[: len(old) - kept], new[: len(new) - kept])


def _sections(pairs: list[_Pair]) -> Iterator[tuple[Shift, int]]:
    """Group matched lines by their change of indentation. Yield (change, end index) for each.

    A group also includes the next group's first line, so the indentation change shows as an edit.
    """
    shifts = [(pair.shift, index) for index, pair in enumerate(pairs) if pair.shift is not None]
    current = None
    for shift, group in groupby(shifts, lambda each: each[0]):
        indexes = [index for _, index in group]
        if len(indexes) >= _OWN_MOVE and shift != current:
            if current is not None:
                yield current, indexes[0] + 1
            current = shift
    yield current or Counter(shift for shift, _ in shifts).most_common(1)[0][0], len(pairs)


def _move(
    pairs: list[_Pair], shift: Shift, old: Track, new: Track, removed: range, added: range
) -> Move:
    old_lines = tuple(old.lines[removed.start : removed.stop])
    new_lines = tuple(new.lines[added.start : added.stop])
    old_place, new_place = old.places[removed.start], new.places[added.start]
    source = LineRange(old_place[0], old_lines[0].old or 0, old_lines[-1].old or 0)
    target = LineRange(new_place[0], new_lines[0].new or 0, new_lines[-1].new or 0)
    runs: list[MatchingRun] = []
    shifted = []
    for pair in pairs:
        a, b = source.first + pair.old - removed.start, target.first + pair.new - added.start
        if pair.shift not in (None, shift):
            shifted.append(b)
        elif runs and (runs[-1].old_end, runs[-1].new_end) == (a, b):
            runs[-1] = MatchingRun(runs[-1].old, runs[-1].new, runs[-1].size + 1)
        else:
            runs.append(MatchingRun(a, b, 1))
    in_place = old_place == new_place and shift != _NO_SHIFT
    return Move(source, target, tuple(runs), shift, tuple(shifted), in_place, old_lines, new_lines)
