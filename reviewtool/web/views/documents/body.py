"""Groups a document's blocks into tables, code listings and nested lists."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.documents.comparison import BlockEntry, DocumentComparison
from reviewtool.documents.layout import BlockFold, Part, rows
from reviewtool.review.layout.placement import Card
from reviewtool.web.views.cards.card import stack_of
from reviewtool.web.views.diff.rows import GapView
from reviewtool.web.views.documents.blocks import BlockRenderer, BlockView
from reviewtool.web.views.documents.folds import FoldView, fold_view
from reviewtool.web.views.documents.groups import GroupView
from reviewtool.web.views.leads import LeadView


class ListView(Struct, frozen=True):
    shape: ClassVar[str] = "list"

    is_ordered: bool
    items: "list[list[DocumentRow]]"


DocumentRow = BlockView | GroupView | ListView | FoldView | GapView


class _BlockLines(Struct, frozen=True):
    """A container of the (side, line number) pairs covered by the document blocks at `indexes`."""

    comparison: DocumentComparison
    indexes: set[int]

    def __contains__(self, line: object) -> bool:
        return isinstance(line, tuple) and self.comparison.index_at(*line) in self.indexes


class DocumentBody(Struct, frozen=True):
    renderer: BlockRenderer
    cards: Sequence[Card]
    leads: Sequence[LeadView]

    @property
    def _comparison(self) -> DocumentComparison:
        return self.renderer.comparison

    def lines(self, part: Part) -> _BlockLines:
        return _BlockLines(
            self._comparison, {each for each in part if not isinstance(each, BlockFold)}
        )

    def size(self, part: Part) -> int:
        entries = self._comparison.entries
        return sum(2 if isinstance(each, BlockFold) else rows(entries[each].block) for each in part)

    def draw(self, part: Part) -> list[DocumentRow]:
        under, leads = defaultdict(list), defaultdict(list)
        for lead in self.leads:
            leads[self._comparison.index_at(lead.side, lead.line or 0)].append(lead)
        for card in self.cards:
            under[self._comparison.index_at(card.position.side, card.lines[-1])].append(card)
        views: list[DocumentRow] = []
        above: BlockEntry | None = None
        for each in part:
            if isinstance(each, BlockFold):
                views.append(fold_view(self._comparison, each))
                continue
            entry = self._comparison.entries[each]
            stack = stack_of(self.renderer.page, under[each])
            view = replace(self.renderer.view(entry, self.cards), stack=stack, leads=leads[each])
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
        header = entry.block.kind == "row" and self._comparison.last("header", entry.side, index)
        if not header or entry.side == "old":
            return None
        return self.renderer.view(BlockEntry("kept", header), ())


def _in_lists(views: list[DocumentRow]) -> list[DocumentRow]:
    """Rebuild a document's nested lists from flat rows. Collapsed rows join the current item."""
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


def _goes_on(above: BlockEntry, entry: BlockEntry) -> bool:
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
