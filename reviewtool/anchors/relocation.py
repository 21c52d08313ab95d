"""Finds where some lines of one version of a file are in a later one. Indexes count from 0."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec import Struct

from reviewtool.anchors.passages import has_words, headings, occurrences, shared_passage
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Text
from reviewtool.diff.linemap import LineMap, edit_distances

T = TypeVar("T")

CONTEXT = 20  # how many surrounding lines are compared to tell identical copies apart
_LARGEST_TABLE = 10_000_000
_MOST_COPIES = 2_000

_line_maps: Cache[tuple[str, str], LineMap] = Cache(30_000, lambda found: 10 + len(found.runs))


def line_map(origin: Text, today: Text) -> LineMap:
    key = origin.digest, today.digest
    return _line_maps.get_or_make(key, lambda: LineMap(origin.lines, today.lines))


def relocate(origin: Text, cited: range, today: Text, *, alone: bool = True) -> int | None:
    """Return the index in `today` of the lines `origin[cited]`, or None if they are gone.

    A duplicate that was already in `origin` does not count. If `alone` is false, lines that moved
    count only if a neighbouring line moved with them.
    """
    block = origin.lines[cited.start : cited.stop]
    in_place = line_map(origin, today).new_index(cited.start)
    if in_place is not None and today.lines[in_place : in_place + len(block)] != block:
        in_place = None
    if in_place is not None and all(_agreement(origin, cited, today, in_place)):
        return in_place
    copies = occurrences(block, today.lines)
    if in_place is None:
        in_place = _kept_by_equal_edit(origin, cited, today, copies)
    moved = _singled_out_by_context(origin, cited, today, copies)
    if moved is None:
        return in_place
    fit = _fit(origin, cited, today, moved)
    if in_place is None:
        return moved if alone or fit.neighbours else None
    # The diff may have matched the cited lines to a copy in another function, so compare contexts.
    rival = _fit(origin, cited, today, in_place)
    is_clearly_better = fit.neighbours and (fit.heading > rival.heading or not rival.neighbours)
    return moved if is_clearly_better else in_place


def sole_best(candidates: Sequence[T], score: Callable[[T], Any]) -> T | None:
    scores = [score(candidate) for candidate in candidates]
    best = max(scores, default=())
    return candidates[scores.index(best)] if scores.count(best) == 1 else None


class _Fit(Struct, frozen=True, order=True):
    heading: bool  # True if a match has the cited lines' enclosing block and some of their context
    neighbours: int


def _fit(origin: Text, cited: range, today: Text, start: int) -> _Fit:
    neighbours = sum(_agreement(origin, cited, today, start))
    is_same = neighbours > 0 and headings(origin)[cited.start] == headings(today)[start]
    return _Fit(is_same, neighbours)


def _agreement(origin: Text, cited: range, today: Text, start: int) -> tuple[int, int]:
    """Count the context lines (above, below) shared by `origin[cited]` and its copy at `start`."""
    passage = shared_passage(origin.lines, cited, today.lines, start, CONTEXT)
    above = origin.lines[passage.start : cited.start]
    below = origin.lines[cited.stop : passage.stop]
    return sum(map(has_words, above)), sum(map(has_words, below))


def _singled_out_by_context(
    origin: Text, cited: range, today: Text, copies: list[int]
) -> int | None:
    """Return which index in `copies` has the context most like `origin[cited]`. None if unsure."""
    if len(copies) > _MOST_COPIES:
        return None
    copy = sole_best(copies, lambda start: _fit(origin, cited, today, start))
    if copy is None:
        return None
    twins = occurrences(origin.lines[cited.start : cited.stop], origin.lines)
    source = sole_best(twins, lambda at: _fit(origin, range(at, at + len(cited)), today, copy))
    return copy if source == cited.start else None


def _kept_by_equal_edit(origin: Text, cited: range, today: Text, copies: list[int]) -> int | None:
    """Return the cited lines' index in `today`, if any minimal diff leaves them unchanged.

    If one of two identical lines is deleted, a comment on either one moves to the remaining line.
    """
    mapping = line_map(origin, today)
    old_first, new_first = mapping.boundary_before(cited.start - CONTEXT)
    old_last, new_last = mapping.boundary_after(cited.stop + CONTEXT)
    wide = range(old_first, old_last), range(new_first, new_last)
    # Search a narrow range of lines first, since unrelated edits nearby distort the edit distances.
    for old, new in dict.fromkeys([_between_unique_lines(origin, cited, today, *wide), wide]):
        near = [start for start in copies if new.start <= start <= new.stop - len(cited)]
        if not near or len(old) * len(new) > _LARGEST_TABLE:
            continue
        window = today.lines[new.start : new.stop]
        above = edit_distances(origin.lines[old.start : cited.start], window)
        below = edit_distances(origin.lines[cited.stop : old.stop][::-1], window[::-1])
        least = edit_distances(origin.lines[old.start : old.stop], window)[-1]
        for start in near:
            cost = above[start - new.start] + below[new.stop - start - len(cited)]
            if cost == least and not _is_under_another_heading(origin, cited.start, today, start):
                return start
    return None


def _between_unique_lines(
    origin: Text, cited: range, today: Text, old: range, new: range
) -> tuple[range, range]:
    """Narrow the `old` and `new` ranges to the nearest unique line above and below `cited`."""
    mapping = line_map(origin, today)
    before, after = Counter(origin.lines[i] for i in old), Counter(today.lines[j] for j in new)
    for i in old:
        line = origin.lines[i]
        if before[line] == after[line] == 1 and (j := mapping.new_index(i)) is not None:
            if i < cited.start:
                old, new = range(i + 1, old.stop), range(j + 1, new.stop)
            elif i >= cited.stop:
                return range(old.start, i), range(new.start, j)
    return old, new


def _is_under_another_heading(origin: Text, at: int, today: Text, start: int) -> bool:
    heading = headings(today)[start]
    is_other = heading != headings(origin)[at] and heading in origin.lines
    return is_other and has_words(origin.lines[at])
