"""Lays out a rendered document's diff: visible and collapsed blocks, in lazily loaded chunks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from reviewtool.diff.outline import PART_ROWS, Range
from reviewtool.documents.blocks import Block
from reviewtool.documents.comparison import BlockEntry, DocumentComparison

_CHARS_PER_ROW = 50
_CONTEXT_ROWS = 4
_WORTH_FOLDING = 16  # unchanged text is collapsed only if it is at least this many rows tall
_REMOVED_LINES_SHOWN = 12


class BlockFold(Struct, frozen=True):
    """Collapsed document blocks: unchanged or removed text, or notebook output or metadata."""

    of: Literal["kept", "removed", "details"]
    indexes: range


Part = list[int | BlockFold]  # a lazily loaded chunk of a document; an int indexes a visible block


def rows(block: Block) -> int:
    """Estimate a document block's height on a phone screen, in multiples of a code line."""
    if block.family == "diagram":
        return 15
    if block.is_detail:
        return 0
    return len(block.text) // _CHARS_PER_ROW + (1 if block.family == "lines" else 2)


def layout(
    comparison: DocumentComparison, opened: Sequence[Range], *, folds_kept: bool = True
) -> list[Part]:
    """Split a document's diff into chunks that load separately, with `opened` lines expanded.

    The split does not depend on `opened`, so expanding never moves a block to another chunk.
    """
    entries = comparison.entries
    wanted = {index for each in opened for index in comparison.within(*each)}
    # A notebook's output is expanded only if a line range in `opened` ends inside that output.
    asked = {index for side, _, last in opened for index in comparison.within(side, last, last)}
    parts: list[Part] = [[]]
    size = 0
    for each in _folded(entries, folds_kept=folds_kept):
        block = None if isinstance(each, BlockFold) else entries[each].block
        # Avoid splitting a table across chunks, since its halves would get different column widths.
        is_inside = block is not None and block.is_inner
        if size >= PART_ROWS * (3 if is_inside else 1):
            parts.append([])
            size = 0
        parts[-1] += _opened(entries, each, wanted) if isinstance(each, BlockFold) else [each]
        size += rows(block) if block else 2
    return [list(_details(entries, part, asked)) for part in parts if part]


def _opened(
    entries: list[BlockEntry], fold: BlockFold, wanted: set[int]
) -> Iterator[int | BlockFold]:
    shown: set[int] = set()
    for index in fold.indexes:
        # Include an expanded notebook cell's output, which `_details` then folds separately.
        if index in wanted or (entries[index].block.is_detail and index - 1 in shown):
            shown.add(index)
    for is_open, run in groupby(fold.indexes, shown.__contains__):
        indexes = list(run)
        if is_open or all(entries[index].block.is_detail for index in indexes):
            yield from indexes
        else:
            yield BlockFold(fold.of, range(indexes[0], indexes[-1] + 1))


def _details(entries: list[BlockEntry], part: Part, asked: set[int]) -> Iterator[int | BlockFold]:
    def kind_of(each: int | BlockFold) -> str | None:
        block = None if isinstance(each, BlockFold) else entries[each].block
        return block.kind if block and block.is_detail else None

    for kind, run in groupby(part, kind_of):
        group = list(run)
        indexes = [index for index in group if isinstance(index, int)]
        if not kind or asked.intersection(indexes):
            yield from group
        elif kind == "output" or any(entries[index].state != "kept" for index in indexes):
            yield BlockFold("details", range(indexes[0], indexes[-1] + 1))


def _folded(entries: list[BlockEntry], *, folds_kept: bool) -> Iterator[int | BlockFold]:
    start, is_deleted = 0, all(entry.state == "removed" for entry in entries)
    for state, run in groupby("kept" if each.block.is_detail else each.state for each in entries):
        indexes = range(start, start + len(list(run)))
        start = indexes.stop
        if state == "kept":
            yield from _kept(entries, indexes) if folds_kept else indexes
        elif state == "removed" and not (is_deleted or _stays_in_place(entries, indexes)):
            yield BlockFold("removed", indexes)
        else:
            yield from indexes


def _stays_in_place(entries: list[BlockEntry], removed: range) -> bool:
    blocks = (entries[index].block for index in removed)
    is_inner = all(block.is_inner or block.kind == "html" for block in blocks)
    return is_inner and len(removed) <= _REMOVED_LINES_SHOWN


def _kept(entries: list[BlockEntry], indexes: range) -> Iterator[int | BlockFold]:
    above = _context(entries, indexes) if indexes.start else 0
    below = _context(entries, indexes[::-1]) if indexes.stop < len(entries) else 0
    hidden = indexes[above : max(len(indexes) - below, 0)]
    # Do not collapse a heading, table header or code fence whose content is visible below it.
    while hidden and below and entries[hidden[-1]].block.kind in ("heading", "header", "fence"):
        hidden = hidden[:-1]
    if sum(rows(entries[index].block) for index in hidden) < _WORTH_FOLDING:
        yield from indexes
        return
    yield from range(indexes.start, hidden.start)
    yield BlockFold("kept", hidden)
    yield from range(hidden.stop, indexes.stop)


def _context(entries: list[BlockEntry], indexes: range) -> int:
    size = 0
    for count, index in enumerate(indexes):
        if size >= _CONTEXT_ROWS:
            return count
        size += rows(entries[index].block)
    return len(indexes)
