"""Labels for the collapsed parts of a rendered document, such as "3 paragraphs removed"."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import ClassVar

from msgspec import Struct, structs

from reviewtool.base.text import counted
from reviewtool.diff.change import Side
from reviewtool.diff.outline import Gap
from reviewtool.documents.comparison import BlockEntry, DocumentComparison
from reviewtool.documents.layout import BlockFold
from reviewtool.documents.words import plain_text
from reviewtool.web.views.diff.moved import MOST_OPENED
from reviewtool.web.views.diff.rows import GapView, gap_view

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


class FoldView(Struct, frozen=True):
    """A collapsed run of removed blocks, or of a notebook cell's outputs or metadata."""

    shape: ClassVar[str] = "fold"

    label: str
    state: str
    side: Side
    opens: str


def fold_view(comparison: DocumentComparison, fold: BlockFold) -> FoldView | GapView:
    indexes = fold.indexes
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
    heading = None if is_end else comparison.last("heading", side, indexes.stop)
    if heading and heading.first <= last:
        return structs.replace(gap, heading=plain_text(comparison.drafts[side], heading))
    return gap


def _details(entries: list[BlockEntry]) -> FoldView:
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


def _changed_details(entries: list[BlockEntry]) -> str:
    runs = groupby(entries, lambda entry: entry.block.is_detail)
    changed = [{each.block.kind for each in run if each.state != "kept"} for _, run in runs]
    outputs = sum("output" in kinds for kinds in changed)
    names = [counted(outputs, "output")] if outputs else []
    names += ["metadata"] if any("metadata" in kinds for kinds in changed) else []
    return f"{' and '.join(names)} changed" if names else ""


def _contents(entries: list[BlockEntry]) -> str:
    counts = Counter(_nouns(entries)).most_common()
    named = [counted(count, noun) for noun, count in counts[:_NAMED_KINDS]]
    if others := sum(count for _, count in counts[_NAMED_KINDS:]):
        return f"{', '.join(named)} and {others:,} more"
    return " and ".join(named)


def _nouns(entries: list[BlockEntry]) -> Iterator[str]:
    """Yields a noun for each block, such as "table". A whole table or code block counts as one."""
    inside = None
    for block in (entry.block for entry in entries):
        if block.kind != inside:
            inside = {"header": "row", "fence": "code"}.get(block.kind)
            is_item = any(each.kind == "item" and each.marker for each in block.nesting)
            yield "list item" if is_item else _NOUNS.get(block.kind, block.kind)
