"""Renders one block of a Markdown file, such as a paragraph, with its changed words marked."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import accumulate
from typing import ClassVar

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.change import Side
from reviewtool.documents.comparison import BlockEntry, DocumentComparison
from reviewtool.documents.markings import marked, renumbered
from reviewtool.documents.words import Word
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.dom_ids import file_id
from reviewtool.web.page_state import PageState
from reviewtool.web.views.cards.card import Stack
from reviewtool.web.views.documents.addresses import Addresses
from reviewtool.web.views.documents.inline import InlineRenderer, Place
from reviewtool.web.views.leads import LeadView

_INDENTS = {"item": 24, "footnote": 24}
_QUOTE_INDENT = 14
_DEEPEST_INDENT = 120
_LEXED_AT_ONCE = 256
_SOURCE_CHARS = 500
_NOT_DRAWN = re.compile(r"%%|^\s*(?:click|link|acc[TD]|---)|^mermaid.", re.MULTILINE)


class Indent(Struct, frozen=True):
    kind: str
    width: int
    marker: str
    was: str  # The list item's old number or label, if the change altered it.
    ticked: bool | None
    opens: bool


class Cell(Struct, frozen=True):
    html: Markup
    align: str
    text: str
    length: int  # The number of characters in the table cell, including deleted words.
    longest_word: int
    is_marked: bool


class Diagram(Struct, frozen=True):
    id: str  # The HTML id, which hashes the diagram's source so that an edit forces a redraw.
    source: str
    # True to show a diagram's Mermaid source too, as the drawing alone could hide an edit.
    shows_source: bool


class BlockView(Struct, frozen=True):
    shape: ClassVar[str] = "block"

    kind: str
    state: str
    level: int
    indents: list[Indent]
    cells: list[Cell]
    notes: list[str]
    markup: Markup
    diagram: Diagram | None
    first: int
    hooks: dict[str, object]
    stack: Stack | None = None
    leads: Sequence[LeadView] = ()


class BlockRenderer(Struct, frozen=True):
    comparison: DocumentComparison
    page: PageState
    path: str
    numbered: tuple[Side, ...]

    def view(self, entry: BlockEntry, cards: Sequence[Card]) -> BlockView:
        block, marks = entry.block, marked(self.comparison, entry)
        reaches = {
            side: self.comparison.reach(side, each)
            for side in self.numbered
            if (each := entry.on(side))
        }
        citing = [card for card in cards if _cites(card, entry)]
        quoted = [_quoted(card) for card in citing if card.position.side == entry.side]
        addresses = Addresses(self.page, self.path, self.comparison, entry.side)
        draft, colours = self.comparison.drafts[entry.side], self._colours(entry)
        phrases = InlineRenderer(
            addresses, list(filter(None, quoted)), colours, not draft.is_notebook
        )
        source = draft.lines[block.first - 1 : self.comparison.reach(entry.side, block)[1]]
        # Truncate a notebook's source lines, since one line of JSON can hold a whole image.
        if draft.is_notebook:
            source = tuple(line[:_SOURCE_CHARS] for line in source[: block.last - block.first + 1])
        return BlockView(
            kind=block.kind,
            state=entry.state,
            level=block.level,
            indents=_indents(entry),
            cells=[
                _cell(phrases.html(words), words, align)
                for words, align in zip(marks.cells, block.aligns or [""], strict=True)
            ],
            notes=marks.notes,
            markup=InlineRenderer(addresses).html(marks.markup),
            diagram=_diagram(self.path, entry) if block.kind == "diagram" else None,
            first=block.first,
            hooks={
                "data-block": block.kind,
                "data-from": block.first,
                "data-to": block.last,
                "data-state": entry.state,
                **{f"data-{side}": each.first for side in reaches if (each := entry.on(side))},
                **{f"data-{side}-end": last for side, (_, last) in reaches.items()},
                "data-source": "\n".join(source),
                "data-cited": presenter(citing[-1]).family if citing else None,
            },
        )

    def _colours(self, entry: BlockEntry) -> Callable[[Word], str]:
        block, listing = entry.block, entry.block.listing
        if block.kind != "code" or not (listing and listing.language):
            return lambda _: ""
        index = block.place
        lexed = listing.lines[: index - index % _LEXED_AT_ONCE + _LEXED_AT_ONCE]
        pieces = self.page.highlighter.snippet_line(listing.language, lexed, index)
        margin = block.source.partition("\n")[0].rfind(block.text)
        ends = list(accumulate((len(text) for _, text in pieces), initial=margin))[1:]
        names = [name for name, _ in pieces] + [""]
        return lambda word: names[bisect_right(ends, word.at[1])] if word.at else ""


def _cell(html: Markup, words: list[Word], align: str) -> Cell:
    shown = "".join(word.text for word in words if word.role != "image")
    text = "".join(word.text for word in words if word.role == "text" and word.mark != "del")
    longest = max(map(len, shown.split()), default=0)
    return Cell(html, align, text, len(shown), longest, any(word.mark for word in words))


def _cites(card: Card, entry: BlockEntry) -> bool:
    block, lines = entry.on(card.position.side), card.lines
    is_about = block is not None and lines[0] <= block.last and block.first <= lines[-1]
    return is_about and card.position.is_inline


def _quoted(card: Card) -> tuple[Place, Place] | None:
    stamp = card.position.stamp
    if stamp.kind != "text" or stamp.from_col is None or stamp.to_col is None:
        return None
    return (card.lines[0], stamp.from_col), (card.lines[-1], stamp.to_col)


def _indents(entry: BlockEntry) -> list[Indent]:
    former = renumbered(entry.was, entry.block) if entry.was else {}
    indents, room = [], _DEEPEST_INDENT
    for depth, each in enumerate(entry.block.nesting):
        width = min(_INDENTS.get(each.kind, _QUOTE_INDENT), room)
        room -= width
        was = former[depth].written or former[depth].marker if depth in former else ""
        marker = each.written if was and each.written else each.marker
        indents.append(Indent(each.kind, width, marker, was, each.ticked, each.opens))
    return indents


def _diagram(path: str, entry: BlockEntry) -> Diagram:
    text = entry.block.text
    digest = sha256(text.encode("utf-8", "replace")).hexdigest()[:10]
    hides_text = bool(_NOT_DRAWN.search(text)) or not "".join(text.split()).isprintable()
    return Diagram(
        id=f"{file_id(path)}-{entry.side}-{entry.block.first}-{digest}",
        source=text.partition("\n")[2],
        shows_source=entry.state == "edited" or hides_text,
    )
