"""Two drafts as one list in reading order, each block kept, edited, added or removed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from reviewtool.base.cache import Cache
from reviewtool.diff.align import Run, matching_runs
from reviewtool.diff.change import Side, Text
from reviewtool.diff.words import alike_pairs
from reviewtool.documents.blocks import Block
from reviewtool.documents.drafts import CACHED_LINES, Draft, draft_of

State = Literal["kept", "edited", "added", "removed"]

_SHORT = 60  # characters
_COMPARED = 1_000


class Entry(NamedTuple):
    state: State
    block: Block  # as it is now, or as it was when it was removed
    was: Block | None = None  # of one that was kept or edited

    @property
    def side(self) -> Side:
        return "old" if self.state == "removed" else "new"

    def on(self, side: Side) -> Block | None:
        return self.block if side == self.side else self.was


@dataclass(frozen=True, eq=False)
class Comparison:
    drafts: dict[Side, Draft]
    entries: list[Entry]

    def index_at(self, side: Side, line: int) -> int | None:
        """The entry that a line belongs to. A blank line goes with the block above it."""
        firsts, indexes = self._by_line[side]
        if not (indexes and 0 < line <= len(self.drafts[side].lines)):
            return None
        return indexes[max(bisect_right(firsts, line), 1) - 1]

    def within(self, side: Side, first: int, last: int) -> list[int]:
        """The entries that these lines belong to. In a notebook, several may share a line."""
        firsts, indexes = self._by_line[side]
        start, end = (max(bisect_right(firsts, line), 1) for line in (first, last))
        return indexes[bisect_left(firsts, firsts[start - 1]) : end] if firsts else []

    def reach(self, side: Side, block: Block) -> tuple[int, int]:
        """The first and last of the lines that belong to a block."""
        firsts, _ = self._by_line[side]
        count = bisect_right(firsts, block.first)
        last = firsts[count] - 1 if count < len(firsts) else len(self.drafts[side].lines)
        return block.first if block.first > firsts[0] else 1, max(last, block.last)

    def last(self, kind: str, side: Side, index: int) -> Block | None:
        """The nearest block of a kind, at or above an entry."""
        blocks = (self.entries[i].on(side) for i in range(index, -1, -1))
        return next((block for block in blocks if block and block.kind == kind), None)

    @cached_property
    def _by_line(self) -> dict[Side, tuple[list[int], list[int]]]:
        """First lines, and their entries, in the file's order. A notebook is read in another."""
        found = {}
        for side in self.drafts:
            blocks = (entry.on(side) for entry in self.entries)
            places = sorted((block.first, index) for index, block in enumerate(blocks) if block)
            found[side] = [first for first, _ in places], [index for _, index in places]
        return found


_comparisons: Cache[tuple[str, str, bool], Comparison] = Cache(
    CACHED_LINES, lambda found: 50 + sum(draft.weight for draft in found.drafts.values())
)


def compared(old: Text, new: Text, *, is_notebook: bool = False) -> Comparison:
    """Raises Unrenderable."""

    def compare() -> Comparison:
        after, before = (draft_of(text, is_notebook=is_notebook) for text in (new, old))
        return Comparison({"old": before, "new": after}, list(_entries(before, after)))

    return _comparisons.get_or_make((old.digest, new.digest, is_notebook), compare)


def _entries(old: Draft, new: Draft) -> Iterator[Entry]:
    i = j = 0
    for run in (*matching_runs(old.keys, new.keys), Run(len(old.keys), len(new.keys), 0)):
        yield from _replaced(old.blocks[i : run.old], new.blocks[j : run.new])
        i, j = run.old_end, run.new_end
        for was, block in zip(old.blocks[run.old : i], new.blocks[run.new : j], strict=True):
            yield Entry("kept", block, was)


def _replaced(old: list[Block], new: list[Block]) -> Iterator[Entry]:
    texts = ([block.text[:_COMPARED] for block in side] for side in (old, new))
    pairs = sorted(alike_pairs(*texts)) if old and new else []
    i = j = 0
    for a, b in pairs:
        if (old[a].family, old[a].is_detail) == (new[b].family, new[b].is_detail):
            yield from _unlike(old[i:a], new[j:b])
            yield Entry("edited", new[b], old[a])
            i, j = a + 1, b + 1
    yield from _unlike(old[i:], new[j:])


def _unlike(old: list[Block], new: list[Block]) -> Iterator[Entry]:
    """A title or a label that was rewritten has no words in common, but is still an edit."""
    if len(old) == len(new) == 1 and old[0].kind == new[0].kind:
        is_short = max(len(old[0].text), len(new[0].text)) <= _SHORT and old[0].kind != "code"
        if is_short or old[0].kind in ("header", "diagram"):
            yield Entry("edited", new[0], old[0])
            return
    # What belongs to the table or listing above comes first, so that nothing cuts it in two.
    i, j = (len(list(takewhile(lambda block: block.is_inner, side))) for side in (old, new))
    for removed, added in ((old[:i], new[:j]), (old[i:], new[j:])):
        yield from (Entry("removed", block) for block in removed)
        yield from (Entry("added", block) for block in added)
