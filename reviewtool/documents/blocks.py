"""Blocks: the smallest parts of a document that can be commented on or marked as changed.

A paragraph, a heading, a list item's text and a table row are blocks, and so is each line of code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.diff.tokens import is_unspaced

if TYPE_CHECKING:
    from markdown_it.token import Token

Kind = Literal[
    "paragraph",
    "heading",
    "alert",  # the title of a GitHub alert, such as "Warning"
    "rule",
    "diagram",
    "header",
    "row",
    "fence",  # the line that opens a code block or front matter
    "code",
    "html",
    "definition",
    "output",  # one line or image of a notebook cell's output
    "metadata",  # a notebook's or a cell's metadata
]
Family = Literal["prose", "diagram", "table", "lines"]

_FAMILIES: dict[Kind, Family] = {
    "diagram": "diagram",
    "header": "table",
    "row": "table",
    "fence": "lines",
    "code": "lines",
    "html": "lines",
    "definition": "lines",
    "output": "lines",
    "metadata": "lines",
}
_FRONT_MATTER = {"---": ("yaml", ("---", "...")), "+++": ("toml", ("+++",))}
_CONTAINERS = ("blockquote", "alert", "list_item", "footnote_reference")
_LINE_BREAK = re.compile(r" ?\n[ \t]*")
_SPACE = re.compile(r"[ \t\n]+")
_HARD_BREAK = re.compile(r" {2,}\n")
_WRAP = re.compile(r"(?<=[^\0-\x7f]) ?\n *(?=[^\0-\x7f])")
_CELL_EDGE = re.compile(r"[ \t]*\|[ \t]*")
_IMAGE_TAG = re.compile(r"<img\s[^<>]*>", re.IGNORECASE)
_IMAGE_SOURCE = re.compile(r"""\ssrc\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)


class Container(Struct, frozen=True):
    """A list item, block quote or footnote that encloses a Markdown block."""

    kind: str  # "item", "footnote", "quote", or an alert's type, such as "warning"
    marker: str = ""  # the list item's bullet or number, as displayed
    written: str = ""  # the list number, "+" bullet or footnote label as typed in the Markdown
    ticked: bool | None = None
    opens: bool = True

    @property
    def shape(self) -> tuple[str, bool, bool]:
        """Return (kind, has a bullet or number, is numbered). All GitHub alerts are one kind."""
        kind = self.kind if self.kind in ("item", "footnote", "quote") else "alert"
        return kind, bool(self.marker), self.written.isdigit()


class CodeListing(Struct, frozen=True):
    language: str
    lines: list[str]


class Block(Struct, frozen=True):
    kind: Kind
    first: int  # the block's first line in the source, counted from 1
    last: int
    text: str  # the block's text, without the markers of lists and quotes around it
    nesting: tuple[Container, ...] = ()
    level: int = 0  # 1 to 6 for a heading, and 0 for any other block
    cells: tuple[str, ...] = ()
    aligns: tuple[str, ...] = ()
    listing: CodeListing | None = None
    place: int = 0  # for a line of code, its index within the code block
    source: str = ""  # the block's Markdown source, including list and quote markers
    pictures: tuple[str, ...] = ()  # URLs of the images that are shown after the block

    @property
    def family(self) -> Family:
        return _FAMILIES.get(self.kind, "prose")

    @property
    def is_inner(self) -> bool:
        return self.kind in ("row", "code")

    @property
    def is_detail(self) -> bool:
        """Whether this is notebook output or metadata, which is collapsed even if changed."""
        return self.kind in ("output", "metadata")

    @property
    def key(self) -> str:
        """A string for comparing blocks, which ignores line wrapping and table padding."""
        text = self.text
        if self.family == "prose":
            text = _unwrapped(text)
        elif self.family == "table":
            text = _CELL_EDGE.sub("|", text).strip(" \t|") + str(self.cells)
        nesting = [(c.shape, c.written, c.ticked) for c in self.nesting]
        return f"{self.kind}{self.level}{nesting}{self.kind == 'header' and self.aligns} {text}"


def wraps_without_space(before: str, after: str) -> bool:
    """Whether a line break between these characters renders as no space, as in Chinese."""
    return not (before.isascii() or after.isascii()) and (is_unspaced(before) or is_unspaced(after))


def pictures_in(html: str) -> Iterator[tuple[int, str]]:
    for tag in _IMAGE_TAG.finditer(html):
        if source := _IMAGE_SOURCE.search(tag[0]):
            yield tag.end(), unescape(source[1].strip("\"'"))


def _unwrapped(text: str) -> str:
    def joined(wrap: re.Match[str]) -> str:
        around = wrap.string[wrap.start() - 1], wrap.string[wrap.end()]
        return "" if wraps_without_space(*around) else " "

    text = _HARD_BREAK.sub("\\\\\n", text)
    # Spaces matter in inline code and formulas, so if there are any, normalise only line breaks.
    spaces = _LINE_BREAK if "`" in text or "$" in text else _SPACE
    return spaces.sub(" ", text if text.isascii() else _WRAP.sub(joined, text))


def blocks_of(tokens: list[Token], lines: tuple[str, ...]) -> Iterator[Block]:
    nesting: tuple[Container, ...] = ()
    lists: list[list[int]] = []  # [first number, items so far] for each open list
    empty_at = 0  # the line of the list item or quote just opened, while it is empty; otherwise 0
    for index, token in enumerate(tokens):
        name = token.type.rpartition("_")[0]
        found: list[Block] = []
        if name in ("bullet_list", "ordered_list"):
            start = int(token.attrs.get("start", 1))
            lists = [*lists, [start, 0]] if token.nesting > 0 else lists[:-1]
        elif name in _CONTAINERS and token.nesting > 0 and token.map:
            nesting, empty_at = (*nesting, _container(token, lists)), token.map[0] + 1
            if name == "alert":
                found = [Block("alert", empty_at, empty_at, token.info.capitalize())]
        elif name in _CONTAINERS:
            found = [Block("paragraph", empty_at, empty_at, "")] if empty_at else []
        elif token.map:
            found = _leaves(tokens, index, lines)
        for block in found:
            source = "\n".join(lines[block.first - 1 : block.last])
            yield replace(block, nesting=nesting, source=source)
            nesting, empty_at = tuple(Container(each.kind, opens=False) for each in nesting), 0
        if name in _CONTAINERS and token.nesting < 0:
            nesting = nesting[:-1]


def _container(token: Token, lists: list[list[int]]) -> Container:
    if token.type == "footnote_reference_open":
        return Container("footnote", f"[{token.meta['label']}]", token.meta["label"])
    if token.type != "list_item_open":
        return Container(token.info.lower() or "quote")
    start, before = lists[-1]
    lists[-1][1] += 1
    # Show a "+" bullet as "+": it may be a plus sign that line wrapping put at the start of a line.
    marker, written = ("+", "+") if token.markup == "+" else ("•", token.info)
    if token.info:
        # A list written as 1. 1. 1. is numbered 1, 2, 3. Other numbers are shown as written.
        marker = f"{start + before if token.info == str(start) else token.info}."
    return Container("item", marker, written, token.meta.get("checked"))


def front_matter(lines: tuple[str, ...]) -> list[Block]:
    language, ends = _FRONT_MATTER.get(lines[0].rstrip(" \t") if lines else "", ("", ()))
    end = next((n for n, line in enumerate(lines) if n and line.rstrip(" \t") in ends), None)
    if end is None:
        return []
    blocks = _fenced(
        f"Front matter ({language})", CodeListing(language, list(lines[1:end])), 1, end + 1
    )
    return [replace(each, source="\n".join(lines[each.first - 1 : each.last])) for each in blocks]


def _leaves(tokens: list[Token], index: int, lines: tuple[str, ...]) -> list[Block]:
    token = tokens[index]
    start, last = token.map or (0, 0)
    first = start + 1
    match token.type:
        case "paragraph_open":
            return [Block("paragraph", first, last, tokens[index + 1].content)]
        case "heading_open":
            level = int(token.tag[1])
            return [Block("heading", first, last, tokens[index + 1].content, level=level)]
        case "hr":
            return [Block("rule", first, last, "")]
        case "tr_open":
            return [_row(tokens, index, first, lines[start])]
        case "fence":
            language = next(iter(token.info.lower().split()), "")
            if language == "mermaid":
                return [
                    Block("diagram", first, last, f"{token.info}\n{token.content}".rstrip("\n"))
                ]
            code = token.content.split("\n")[:-1]
            return _fenced(token.info.strip(" \t"), CodeListing(language, code), first, last)
        case "code_block":
            return _listed("code", CodeListing(token.info, token.content.split("\n")[:-1]), first)
        case "html_block":
            blocks = _listed("html", CodeListing("html", token.content.split("\n")[:-1]), first)
            place = at = 0
            for end, address in pictures_in(token.content):
                place, at = place + token.content.count("\n", at, end), end
                blocks[place] = replace(blocks[place], pictures=(*blocks[place].pictures, address))
            return blocks
        case "definition":
            return _listed("definition", CodeListing("", list(lines[start:last])), first)
    return []


def _row(tokens: list[Token], index: int, line: int, source: str) -> Block:
    end = index + 1
    while tokens[end].type != "tr_close":
        end += 3
    cells = tuple(token.content for token in tokens[index + 2 : end : 3])
    styles = (str(token.attrs.get("style", "")) for token in tokens[index + 1 : end : 3])
    aligns = tuple(style.removeprefix("text-align:") for style in styles)
    if tokens[index + 1].tag == "th":
        return Block("header", line, line + 1, source, cells=cells, aligns=aligns)
    return Block("row", line, line, source, cells=cells, aligns=aligns)


def _fenced(label: str, listing: CodeListing, first: int, last: int) -> list[Block]:
    opening = Block("fence", first, first, label, listing=listing)
    *blocks, closing = opening, *_listed("code", listing, first + 1)
    return [*blocks, replace(closing, last=last)]


def _listed(kind: Kind, listing: CodeListing, first: int) -> list[Block]:
    return [
        Block(kind, first + place, first + place, line, listing=listing, place=place)
        for place, line in enumerate(listing.lines)
    ]
