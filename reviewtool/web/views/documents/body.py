"""A document's parts: blocks, the tables and listings that scroll as one, and folds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, zip_longest
from math import isqrt
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct, structs

from reviewtool.base.text import counted
from reviewtool.diff.change import Side
from reviewtool.diff.outline import Gap
from reviewtool.documents.blocks import Block
from reviewtool.documents.comparison import Comparison, Entry
from reviewtool.documents.layout import Fold, Part, rows
from reviewtool.documents.words import plain_text
from reviewtool.review.layout.placement import Card
from reviewtool.web.views.documents.blocks import BlockPainter, BlockView, Cell
from reviewtool.web.views.leads import LeadView
from reviewtool.web.views.moved import MOST_OPENED
from reviewtool.web.views.rows import GapView, gap_view, stack_of

if TYPE_CHECKING:
    from reviewtool.web.views.cards import CardView

_NAMED_KINDS = 2
_CHARACTER = 9  # pixels, on the safe side
_CELL_PADDING = 20
_NARROWEST_PROSE = 10  # characters, as in document-groups.css
_ROOM = {"always": 760, "narrow": 330}  # pixels for a table, on a wide screen and on a phone
_NOUNS = {
    "alert": "alert",
    "header": "table",
    "row": "table row",
    "fence": "code block",
    "code": "code line",
    "html": "HTML line",
    "definition": "link definition",
}


@dataclass(frozen=True)
class GroupView:
    """Rows of one table, or lines of one listing."""

    shape: ClassVar[str] = "group"

    is_table: bool
    blocks: list[BlockView]
    header: BlockView | None  # again, for a table that goes on after a fold or in another part

    @cached_property
    def _columns(self) -> list[list[Cell]]:
        rows = (each.cells for each in (*self.blocks, self.header) if each)
        return [list(filter(None, column)) for column in zip_longest(*rows)]

    @property
    def columns(self) -> str:
        """For CSS. A column with more to say gets more room, but not in proportion."""
        longest = (max(cell.length for cell in column) for column in self._columns)
        return " ".join(f"minmax(min-content,{isqrt(length) + 1}fr)" for length in longest)

    @cached_property
    def _edges(self) -> list[int]:
        """Where each column ends, once the table is squeezed as far as it goes."""
        widths = (
            max(max(cell.longest_word, min(cell.length, _NARROWEST_PROSE)) for cell in column)
            for column in self._columns
        )
        return list(accumulate(width * _CHARACTER + _CELL_PADDING for width in widths))

    def stacking(self, row: BlockView) -> str | None:
        """On which screens a row's cells go one under another, lest an edit lie past the edge."""
        edges = [edge for edge, cell in zip(self._edges, row.cells, strict=False) if cell.is_marked]
        edge = edges[-1] + self.indent if edges else 0
        return next((screens for screens, room in _ROOM.items() if edge > room), None)

    @cached_property
    def titles(self) -> list[str]:
        header = self.header or self.blocks[0]
        return [cell.text for cell in header.cells] if header.kind == "header" else []

    @property
    def indent(self) -> int:
        return sum(each.width for each in self.blocks[0].indents)

    @property
    def is_mixed(self) -> bool:
        return len({block.state for block in self.blocks}) > 1


class FoldView(Struct, frozen=True):
    """Blocks that were removed, or a cell's outputs."""

    shape: ClassVar[str] = "fold"

    label: str
    state: str
    side: Side
    opens: str  # lines, as in "3-22"


class ListView(Struct, frozen=True):
    shape: ClassVar[str] = "list"

    is_ordered: bool
    items: "list[list[DocumentRow]]"


DocumentRow = BlockView | GroupView | ListView | FoldView | GapView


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
        return _in_lists(views)

    def _header(self, index: int) -> BlockView | None:
        entry = self._comparison.entries[index]
        header = entry.block.kind == "row" and self._last("header", entry.side, index)
        if not header or entry.side == "old":
            return None
        return self.painter.view(Entry("kept", header), ())

    def _last(self, kind: str, side: Side, index: int) -> Block | None:
        blocks = (self._comparison.entries[i].on(side) for i in range(index, -1, -1))
        return next((block for block in blocks if block and block.kind == kind), None)

    def _fold(self, fold: Fold) -> FoldView | GapView:
        comparison, indexes = self._comparison, fold.indexes
        entries = comparison.entries[indexes.start : indexes.stop]
        if fold.of == "details":
            return _details(entries)
        blocks = [entry.block for entry in entries if not entry.block.is_detail]
        side: Side = "new" if fold.of == "kept" else "old"
        first, last = blocks[0].first, comparison.reach(side, blocks[-1])[1]
        if fold.of == "removed":
            opens = f"{first}-{min(last, first + MOST_OPENED - 1)}"
            return FoldView(f"{_contents(entries)} removed", "removed", side, opens)
        is_end = indexes.stop == len(comparison.entries)
        gap = gap_view(Gap(first, last, True, not indexes.start, is_end))
        if comparison.drafts[side].is_notebook:
            size = sum(block.source.count("\n") + (block.kind != "fence") for block in blocks)
            gap = structs.replace(gap, size=size)
            if changed := _changed_details(entries):
                return structs.replace(gap, heading=changed)
        heading = None if is_end else self._last("heading", side, indexes.stop)
        if heading and heading.first <= last:
            return structs.replace(gap, heading=plain_text(comparison.drafts[side], heading))
        return gap


def _details(entries: list[Entry]) -> FoldView:
    states = {entry.state for entry in entries}
    state = states.pop() if len(states) == 1 else "edited"
    held = [entry for entry in entries if state == "removed" or entry.side == "new"]
    pictures = sum(len(entry.block.pictures) for entry in held)
    counts = ((pictures, "picture"), (len(held) - pictures, "line"))
    size = ", ".join(counted(count, noun) for count, noun in counts if count)
    name = held[0].block.kind.capitalize()
    verb = {"kept": "", "edited": " changed"}.get(state, f" {state}")
    line = held[0].block.first
    return FoldView(f"{name}{verb}: {size}", state, held[0].side, f"{line}-{line}")


def _changed_details(entries: list[Entry]) -> str:
    runs = groupby(entries, lambda entry: entry.block.is_detail)
    changed = [{each.block.kind for each in run if each.state != "kept"} for _, run in runs]
    outputs = sum("output" in kinds for kinds in changed)
    names = [counted(outputs, "output")] if outputs else []
    names += ["metadata"] if any("metadata" in kinds for kinds in changed) else []
    return f"{' and '.join(names)} changed" if names else ""


def _in_lists(views: list[DocumentRow]) -> list[DocumentRow]:
    """Nests the blocks as their lists are nested. One that is cut goes on as another list."""
    top: list[DocumentRow] = []
    lists: list[ListView] = []
    for view in views:
        first = view.blocks[0] if isinstance(view, GroupView) else view
        if not isinstance(view, FoldView):
            indents = first.indents if isinstance(first, BlockView) else []
            items = [each for each in indents if each.kind == "item"]
            del lists[len(items) :]
            for depth, item in enumerate(items):
                is_ordered = item.marker[:1].isdigit()
                if item.opens and depth < len(lists):
                    del lists[depth + (lists[depth].is_ordered == is_ordered) :]
                if depth == len(lists):
                    lists.append(ListView(is_ordered, []))
                    (lists[depth - 1].items[-1] if depth else top).append(lists[depth])
                if item.opens or not lists[depth].items:
                    lists[depth].items.append([])
        (lists[-1].items[-1] if lists else top).append(view)
    return top


def _goes_on(above: Entry, entry: Entry) -> bool:
    before, block = above.block, entry.block
    if block.kind in ("header", "fence") or any(each.marker for each in block.nesting):
        return False
    if before.is_detail or block.is_detail:
        return before.is_detail == block.is_detail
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
