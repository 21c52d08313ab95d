"""A document's parts: blocks, the tables and listings that scroll as one, and folds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from math import isqrt
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.diff.change import Side
from reviewtool.diff.outline import Gap
from reviewtool.documents.blocks import Block
from reviewtool.documents.comparison import Comparison, Entry
from reviewtool.documents.layout import Fold, Part, rows
from reviewtool.documents.words import plain_text
from reviewtool.review.layout.placement import Card
from reviewtool.web.views.documents.blocks import BlockPainter, BlockView
from reviewtool.web.views.leads import LeadView
from reviewtool.web.views.moved import MOST_OPENED
from reviewtool.web.views.rows import GapView, gap_view, stack_of

if TYPE_CHECKING:
    from reviewtool.web.views.cards import CardView

_NAMED_KINDS = 2
_NOUNS = {
    "alert": "alert",
    "header": "table",
    "row": "table row",
    "fence": "code block",
    "code": "code line",
    "html": "HTML line",
    "definition": "link definition",
}


class GroupView(Struct, frozen=True):
    """Rows of one table, or lines of one listing."""

    shape: ClassVar[str] = "group"

    is_table: bool
    blocks: list[BlockView]
    header: BlockView | None  # again, for a table that goes on after a fold or in another part

    @property
    def columns(self) -> str:
        """For CSS. A column with more to say gets more room, but not in proportion."""
        rows = (each.cells for each in (*self.blocks, self.header) if each)
        longest = (max(cell.length for cell in column if cell) for column in zip_longest(*rows))
        return " ".join(f"minmax(min-content,{isqrt(length) + 1}fr)" for length in longest)

    @property
    def indent(self) -> int:
        return sum(each.width for each in self.blocks[0].indents)

    @property
    def is_mixed(self) -> bool:
        return len({block.state for block in self.blocks}) > 1


class RemovedView(Struct, frozen=True):
    shape: ClassVar[str] = "removed"

    contents: str
    opens: str  # old lines, as in "3-22"


DocumentRow = BlockView | GroupView | RemovedView | GapView


class _Lines(Struct, frozen=True):
    """Those that belong to some blocks."""

    comparison: Comparison
    indexes: set[int]

    def __contains__(self, line: object) -> bool:
        return isinstance(line, tuple) and self.comparison.index_at(*line) in self.indexes


class DocumentBody(Struct, frozen=True):
    painter: BlockPainter
    cards: Sequence[Card]
    leads: Sequence[LeadView]
    view_of: "Callable[[Card], CardView]"

    @property
    def _comparison(self) -> Comparison:
        return self.painter.comparison

    def lines(self, part: Part) -> "_Lines":
        return _Lines(self._comparison, {each for each in part if not isinstance(each, Fold)})

    def size(self, part: Part) -> int:
        entries = self._comparison.entries
        return sum(2 if isinstance(each, Fold) else rows(entries[each].block) for each in part)

    def draw(self, part: Part) -> list[DocumentRow]:
        under, leads = defaultdict(list), defaultdict(list)
        for lead in self.leads:
            leads[self._comparison.index_at(lead.side, lead.line or 0)].append(lead)
        for card in self.cards:
            under[self._comparison.index_at(card.position.side, card.lines[-1])].append(card)
        views: list[DocumentRow] = []
        above: Entry | None = None
        for each in part:
            if isinstance(each, Fold):
                views.append(self._fold(each))
                continue
            entry = self._comparison.entries[each]
            stack = stack_of([self.view_of(card) for card in under[each]])
            view = replace(self.painter.view(entry, self.cards), stack=stack, leads=leads[each])
            if above and isinstance(views[-1], GroupView) and _goes_on(above, entry):
                views[-1].blocks.append(view)
            elif entry.block.family in ("table", "lines"):
                views.append(GroupView(entry.block.family == "table", [view], self._header(each)))
            else:
                views.append(view)
            above = entry
        return views

    def _header(self, index: int) -> BlockView | None:
        entry = self._comparison.entries[index]
        header = entry.block.kind == "row" and self._last("header", entry.side, index)
        if not header or entry.side == "old":
            return None
        return self.painter.view(Entry("kept", header), ())

    def _last(self, kind: str, side: Side, index: int) -> Block | None:
        blocks = (self._comparison.entries[i].on(side) for i in range(index, -1, -1))
        return next((block for block in blocks if block and block.kind == kind), None)

    def _fold(self, fold: Fold) -> RemovedView | GapView:
        comparison, indexes = self._comparison, fold.indexes
        entries = comparison.entries[indexes.start : indexes.stop]
        side = entries[0].side
        first, last = entries[0].block.first, comparison.reach(side, entries[-1].block)[1]
        if side == "old":
            return RemovedView(_contents(entries), f"{first}-{min(last, first + MOST_OPENED - 1)}")
        is_end = indexes.stop == len(comparison.entries)
        heading = None if is_end else self._last("heading", side, indexes.stop)
        is_hidden = heading and heading.first <= last
        title = plain_text(comparison.drafts[side], heading) if heading and is_hidden else ""
        return gap_view(Gap(first, last, True, not indexes.start, is_end, title))


def _goes_on(above: Entry, entry: Entry) -> bool:
    before, block = above.block, entry.block
    if block.kind in ("header", "fence") or any(each.marker for each in block.nesting):
        return False
    if above.side != entry.side:
        return before.family == block.family
    if block.kind == "code":
        return block.listing is before.listing
    is_level = len(before.nesting) == len(block.nesting)
    return block.kind == "row" or (block.kind == before.kind and is_level)


def _contents(entries: list[Entry]) -> str:
    counts = Counter(_nouns(entries)).most_common()
    named = [counted(count, noun) for noun, count in counts[:_NAMED_KINDS]]
    if others := sum(count for _, count in counts[_NAMED_KINDS:]):
        return f"{', '.join(named)} and {others:,} more"
    return " and ".join(named)


def _nouns(entries: list[Entry]) -> Iterator[str]:
    """A table or a code block that went whole counts once."""
    inside = None
    for block in (entry.block for entry in entries):
        if block.kind != inside:
            inside = {"header": "row", "fence": "code"}.get(block.kind)
            is_item = any(each.kind == "item" and each.marker for each in block.nesting)
            yield "list item" if is_item else _NOUNS.get(block.kind, block.kind)
