"""Lays a comparison out as the page shows it: blocks, folds, and parts that load apart."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from reviewtool.diff.outline import PART_ROWS, Range
from reviewtool.documents.blocks import Block
from reviewtool.documents.comparison import Comparison, Entry

_CHARS_PER_ROW = 50
_CONTEXT_ROWS = 4
_WORTH_FOLDING = 16  # rows
_REMOVED_LINES_SHOWN = 12


class Fold(NamedTuple):
    """A fold of kept blocks may also hold the details that lie between them."""

    of: Literal["kept", "removed", "details"]
    indexes: range


Part = list[int | Fold]  # an int is an index into the entries


def rows(block: Block) -> int:
    """About how tall it is on a phone, in rows of code."""
    if block.family == "diagram":
        return 15
    if block.is_detail:
        return 0
    return len(block.text) // _CHARS_PER_ROW + (1 if block.family == "lines" else 2)


def layout(
    comparison: Comparison, opened: Sequence[Range], *, folds_kept: bool = True
) -> list[Part]:
    """Parts are cut before `opened` is looked at, so that it never takes a block to another."""
    entries = comparison.entries
    wanted = {index for each in opened for index in comparison.within(*each)}
    # Lines around a card on a cell's code reach back into its outputs, which is no reason to open.
    asked = {index for side, _, last in opened for index in comparison.within(side, last, last)}
    parts: list[Part] = [[]]
    size = 0
    for each in _folded(entries, folds_kept=folds_kept):
        block = None if isinstance(each, Fold) else entries[each].block
        # A table that is cut needs its header again, and its columns would not line up.
        is_inside = block is not None and block.is_inner
        if size >= PART_ROWS * (3 if is_inside else 1):
            parts.append([])
            size = 0
        parts[-1] += _opened(entries, each, wanted) if isinstance(each, Fold) else [each]
        size += rows(block) if block else 2
    return [list(_details(entries, part, asked)) for part in parts if part]


def _opened(entries: list[Entry], fold: Fold, wanted: set[int]) -> Iterator[int | Fold]:
    shown: set[int] = set()
    for index in fold.indexes:
        # Details come out with their cell, and are then folded by themselves.
        if index in wanted or (entries[index].block.is_detail and index - 1 in shown):
            shown.add(index)
    for is_open, run in groupby(fold.indexes, shown.__contains__):
        indexes = list(run)
        if is_open or all(entries[index].block.is_detail for index in indexes):
            yield from indexes
        else:
            yield Fold(fold.of, range(indexes[0], indexes[-1] + 1))


def _details(entries: list[Entry], part: Part, asked: set[int]) -> Iterator[int | Fold]:
    def kind_of(each: int | Fold) -> str | None:
        block = None if isinstance(each, Fold) else entries[each].block
        return block.kind if block and block.is_detail else None

    for kind, run in groupby(part, kind_of):
        group = list(run)
        indexes = [index for index in group if isinstance(index, int)]
        if not kind or asked.intersection(indexes):
            yield from group
        elif kind == "output" or any(entries[index].state != "kept" for index in indexes):
            yield Fold("details", range(indexes[0], indexes[-1] + 1))


def _folded(entries: list[Entry], *, folds_kept: bool) -> Iterator[int | Fold]:
    start, is_deleted = 0, all(entry.state == "removed" for entry in entries)
    for state, run in groupby("kept" if each.block.is_detail else each.state for each in entries):
        indexes = range(start, start + len(list(run)))
        start = indexes.stop
        if state == "kept":
            yield from _kept(entries, indexes) if folds_kept else indexes
        elif state == "removed" and not (is_deleted or _stays_in_place(entries, indexes)):
            yield Fold("removed", indexes)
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
    if sum(rows(entries[index].block) for index in hidden) < _WORTH_FOLDING:
        yield from indexes
        return
    yield from range(indexes.start, hidden.start)
    yield Fold("kept", hidden)
    yield from range(hidden.stop, indexes.stop)


def _context(entries: list[Entry], indexes: range) -> int:
    size = 0
    for count, index in enumerate(indexes):
        if size >= _CONTEXT_ROWS:
            return count
        size += rows(entries[index].block)
    return len(indexes)
