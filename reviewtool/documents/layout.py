"""Lays a comparison out as the page shows it: blocks, folds, and parts that load apart."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reviewtool.diff.outline import PART_ROWS, Range
from reviewtool.documents.blocks import Block
from reviewtool.documents.comparison import Comparison, Entry

_CHARS_PER_ROW = 50
_CONTEXT_ROWS = 4
_WORTH_FOLDING = 16  # rows
_REMOVED_LINES_SHOWN = 12


class Fold(NamedTuple):
    """Entries that are all kept or all removed."""

    indexes: range


Part = list[int | Fold]  # an int is an index into the entries


def rows(block: Block) -> int:
    """About how tall it is on a phone, in rows of code."""
    if block.family == "diagram":
        return 15
    return len(block.text) // _CHARS_PER_ROW + (1 if block.family == "lines" else 2)


def layout(comparison: Comparison, opened: Sequence[Range]) -> list[Part]:
    """Parts are cut before `opened` is looked at, so that it never takes a block to another."""
    entries = comparison.entries
    wanted = {index for each in opened for index in _within(comparison, each)}
    parts: list[Part] = [[]]
    size = 0
    for each in _folded(entries):
        block = None if isinstance(each, Fold) else entries[each].block
        # A table that is cut needs its header again, and its columns would not line up.
        is_inside = block is not None and block.is_inner
        if size >= PART_ROWS * (3 if is_inside else 1):
            parts.append([])
            size = 0
        parts[-1] += _opened(each, wanted) if isinstance(each, Fold) else [each]
        size += rows(block) if block else 2
    return parts if entries else []


def _within(comparison: Comparison, lines: Range) -> Iterator[int]:
    side, first, last = lines
    start = comparison.index_at(side, max(first, 1))
    end = comparison.index_at(side, min(last, len(comparison.drafts[side].lines)))
    if start is not None and end is not None:
        yield from (index for index in range(start, end + 1) if comparison.entries[index].on(side))


def _opened(fold: Fold, wanted: set[int]) -> Iterator[int | Fold]:
    for is_open, run in groupby(fold.indexes, wanted.__contains__):
        indexes = list(run)
        yield from indexes if is_open else [Fold(range(indexes[0], indexes[-1] + 1))]


def _folded(entries: list[Entry]) -> Iterator[int | Fold]:
    start = 0
    for state, run in groupby(entry.state for entry in entries):
        indexes = range(start, start + len(list(run)))
        start = indexes.stop
        if state == "kept":
            yield from _kept(entries, indexes)
        elif (
            state == "removed"
            and len(indexes) < len(entries)
            and not _stays_in_place(entries, indexes)
        ):
            yield Fold(indexes)
        else:
            yield from indexes


def _stays_in_place(entries: list[Entry], removed: range) -> bool:
    """A few rows or lines out of a table or listing that stays are shown in their place."""
    blocks = (entries[index].block for index in removed)
    is_inner = all(block.is_inner or block.kind == "html" for block in blocks)
    return is_inner and len(removed) <= _REMOVED_LINES_SHOWN


def _kept(entries: list[Entry], indexes: range) -> Iterator[int | Fold]:
    above = _context(entries, indexes) if indexes.start else 0
    below = _context(entries, indexes[::-1]) if indexes.stop < len(entries) else 0
    hidden = indexes[above : max(len(indexes) - below, 0)]
    # A heading belongs to what follows it.
    while hidden and below and entries[hidden[-1]].block.kind in ("heading", "header", "fence"):
        hidden = hidden[:-1]
    if sum(rows(entries[index].block) for index in hidden[:_WORTH_FOLDING]) < _WORTH_FOLDING:
        yield from indexes
        return
    yield from range(indexes.start, hidden.start)
    yield Fold(hidden)
    yield from range(hidden.stop, indexes.stop)


def _context(entries: list[Entry], indexes: range) -> int:
    size = 0
    for count, index in enumerate(indexes):
        if size >= _CONTEXT_ROWS:
            return count
        size += rows(entries[index].block)
    return len(indexes)
