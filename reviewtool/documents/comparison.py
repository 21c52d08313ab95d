"""Diffs two versions of a document into one list of kept, edited, added and removed blocks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from reviewtool.base.cache import Cache
from reviewtool.diff.align import MatchingRun, matching_runs
from reviewtool.diff.change import Side, Text
from reviewtool.diff.words import alike_pairs
from reviewtool.documents.blocks import Block
from reviewtool.documents.drafts import CACHED_LINES, ParsedDraft, draft_of

State = Literal["kept", "edited", "added", "removed"]

_SHORT = 60  # a paragraph rewritten within this many characters shows as edited, not replaced
_COMPARED = 1_000


class BlockEntry(Struct, frozen=True):
    state: State
    block: Block  # the paragraph or other block: its new version, unless it was removed
    was: Block | None = None  # the block's old version; None if it was added or removed

    @property
    def side(self) -> Side:
        return "old" if self.state == "removed" else "new"

    def on(self, side: Side) -> Block | None:
        return self.block if side == self.side else self.was


class DocumentComparison(Struct, frozen=True, eq=False, dict=True):
    drafts: dict[Side, ParsedDraft]
    entries: list[BlockEntry]

    def index_at(self, side: Side, line: int) -> int | None:
        """Return the index in `entries` of the block at, or else above, a source line."""
        firsts, indexes = self._by_line[side]
        if not (indexes and 0 < line <= len(self.drafts[side].lines)):
            return None
        return indexes[max(bisect_right(firsts, line), 1) - 1]

    def within(self, side: Side, first: int, last: int) -> list[int]:
        """Return the indexes in `entries` of the blocks on source lines `first` to `last`."""
        firsts, indexes = self._by_line[side]
        start, end = (max(bisect_right(firsts, line), 1) for line in (first, last))
        return indexes[bisect_left(firsts, firsts[start - 1]) : end] if firsts else []

    def reach(self, side: Side, block: Block) -> tuple[int, int]:
        """A block's first and last line, including the blank lines that follow it."""
        firsts, _ = self._by_line[side]
        count = bisect_right(firsts, block.first)
        last = firsts[count] - 1 if count < len(firsts) else len(self.drafts[side].lines)
        return block.first if block.first > firsts[0] else 1, max(last, block.last)

    def last(self, kind: str, side: Side, index: int) -> Block | None:
        blocks = (self.entries[i].on(side) for i in range(index, -1, -1))
        return next((block for block in blocks if block and block.kind == kind), None)

    @cached_property
    def _by_line(self) -> dict[Side, tuple[list[int], list[int]]]:
        found = {}
        for side in self.drafts:
            blocks = (entry.on(side) for entry in self.entries)
            places = sorted((block.first, index) for index, block in enumerate(blocks) if block)
            found[side] = [first for first, _ in places], [index for _, index in places]
        return found


_comparisons: Cache[tuple[str, str, bool], DocumentComparison] = Cache(
    CACHED_LINES, lambda found: 50 + sum(draft.weight for draft in found.drafts.values())
)


def compared(old: Text, new: Text, *, is_notebook: bool = False) -> DocumentComparison:
    """Diff two documents block by block, with caching, or raise Unrenderable."""

    def compare() -> DocumentComparison:
        after, before = (draft_of(text, is_notebook=is_notebook) for text in (new, old))
        return DocumentComparison({"old": before, "new": after}, list(_entries(before, after)))

    return _comparisons.get_or_make((old.digest, new.digest, is_notebook), compare)


def _entries(old: ParsedDraft, new: ParsedDraft) -> Iterator[BlockEntry]:
    i = j = 0
    for run in (*matching_runs(old.keys, new.keys), MatchingRun(len(old.keys), len(new.keys), 0)):
        yield from _replaced(old.blocks[i : run.old], new.blocks[j : run.new])
        i, j = run.old_end, run.new_end
        for was, block in zip(old.blocks[run.old : i], new.blocks[run.new : j], strict=True):
            yield BlockEntry("kept", block, was)


def _replaced(old: list[Block], new: list[Block]) -> Iterator[BlockEntry]:
    texts = ([block.text[:_COMPARED] for block in side] for side in (old, new))
    pairs = sorted(alike_pairs(*texts)) if old and new else []
    i = j = 0
    for a, b in pairs:
        if (old[a].family, old[a].is_detail) == (new[b].family, new[b].is_detail):
            yield from _unlike(old[i:a], new[j:b])
            yield BlockEntry("edited", new[b], old[a])
            i, j = a + 1, b + 1
    yield from _unlike(old[i:], new[j:])


def _unlike(old: list[Block], new: list[Block]) -> Iterator[BlockEntry]:
    """Yield `old` as removed and `new` as added, but a single short block or diagram as edited."""
    if len(old) == len(new) == 1 and old[0].kind == new[0].kind:
        is_short = max(len(old[0].text), len(new[0].text)) <= _SHORT and old[0].kind != "code"
        if is_short or old[0].kind in ("header", "diagram"):
            yield BlockEntry("edited", new[0], old[0])
            return
    # First yield any leading table rows or code lines, to keep them with the table or code above.
    i, j = (len(list(takewhile(lambda block: block.is_inner, side))) for side in (old, new))
    for removed, added in ((old[:i], new[:j]), (old[i:], new[j:])):
        yield from (BlockEntry("removed", block) for block in removed)
        yield from (BlockEntry("added", block) for block in added)
