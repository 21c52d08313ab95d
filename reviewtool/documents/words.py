"""Splits a block into its rendered words, each with its style and its source position."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.diff.tokens import tokens_of
from reviewtool.documents.blocks import Block, pictures_in, wraps_without_space
from reviewtool.documents.drafts import ParsedDraft
from reviewtool.documents.parser import inline_tokens

if TYPE_CHECKING:
    from markdown_it.token import Token

EMPHASES = {"strong": "bold", "em": "italic", "s": "struck out", "code": "code"}

_MORE_THAN_MARKUP = re.compile(r"[^ -/:-@\[-`{-~\t\n]")
_NUMBER = re.compile(r"\b([0-9]+(?:\.[0-9]+)+)\b")
_SPACE = " \t\n"
_REPEATED = 100  # the most characters that are shown of a reference link's URL


class Word(Struct, frozen=True):
    """A word, symbol or space in a rendered document.

    `role` is "text", "target" (a link's or image's URL), "image", "alt", "footnote", "break",
    "html", or "unrendered" for source that GitHub would not display.
    """

    text: str
    role: str = "text"
    emphases: tuple[str, ...] = ()
    link: str | None = None
    at: tuple[int, int] | None = None  # the word's line and column in the source
    mark: str = ""  # "ins" for an inserted word, "del" for a deleted one


def words_of(draft: ParsedDraft, block: Block) -> list[list[Word]]:
    """The block's words: one list for each cell of a table row, or else a single list."""
    if block.family == "lines":
        return [[*_as_written(block), *(Word(address, "image") for address in block.pictures)]]
    if block.family == "diagram":
        return [[Word(token) for token in tokens_of(block.text)]]
    if block.kind == "alert":
        return [[Word(block.text)]]
    reader = _Reader(draft, block)
    cells = [reader.read(text) for text in block.cells or [block.text]]
    if block.text:
        reader.finish()
    return cells


def plain_text(draft: ParsedDraft, block: Block) -> str:
    words = words_of(draft, block)[0]
    return "".join(word.text for word in words if word.role in ("text", "alt")).strip()


def _tokens(text: str) -> list[str]:
    """Split text into words, keeping decimals whole so that a diff replaces the whole number."""
    pieces = enumerate(_NUMBER.split(text))
    return [
        token for index, piece in pieces for token in ([piece] if index % 2 else tokens_of(piece))
    ]


def _as_written(block: Block) -> list[Word]:
    text, line = block.text, block.first
    words, column = [], block.source.partition("\n")[0].rfind(text)
    code = text.lstrip(" \t")
    # Make each indentation character a token, so that a diff highlights only those that differ.
    for token in (*text.removesuffix(code), *_tokens(code)):
        words.append(Word(token, at=(line, column) if column >= 0 else None))
        column += len(token) * (column >= 0)
    return words


def _is_literal(token: Token) -> bool:
    return token.type == "text" or (token.type == "text_special" and token.content == token.markup)


class _Reader:
    def __init__(self, draft: ParsedDraft, block: Block) -> None:
        self._definitions = draft.definitions
        self._source, self._first = block.source, block.first
        self._words: list[Word] = []
        self._emphases: Counter[str] = Counter()
        self._link: str | None = None
        self._cursor = self._start(block) if block.text else 0

    def _start(self, block: Block) -> int:
        """The source offset of the block's text, after any list number, checkbox or label."""
        start = 0
        for each in block.nesting:
            for mark in filter(None, (each.written, "]" * (each.ticked is not None))):
                if (found := self._source.find(mark, start)) >= 0:
                    start = found + len(mark)
        # If a list number is on an earlier line, the search above may overshoot, so cap `start`.
        text = (block.cells or [block.text])[0].partition("\n")[0]
        found = self._source.partition("\n")[0].rfind(text) if not block.cells else start
        return min(start, found) if found >= 0 else start

    def read(self, text: str) -> list[Word]:
        self._words = []
        tokens = inline_tokens(text, self._definitions) if text else []
        for is_literal, run in groupby(tokens, _is_literal):
            if is_literal:
                self._add("".join(token.content for token in run))
            else:
                for token in run:
                    self._token(token)
        return self._words

    def finish(self) -> None:
        self._skip_to(len(self._source))

    def _token(self, token: Token) -> None:
        match token.type:
            case "text_special" if token.info == "entity":
                self._put(token.content, written=token.markup)
            case "text_special":
                self._put(token.content)
            case "softbreak":
                self._line_break()
            case "hardbreak":
                self._put("↵", "break", written="\n")
            case "code_inline" | "math_inline" | "math_inline_double":
                sign = token.markup if token.tag == "math" else ""
                self._emphases["code"] += 1
                self._add(f"{sign}{token.content}{sign}")
                self._emphases["code"] -= 1
            case "html_inline":
                self._add(token.content, "html")
                for _, address in pictures_in(token.content):
                    self._words.append(Word(address, "image", link=self._link))
            case "footnote_ref":
                self._put(token.meta["label"], "footnote")
            case "link_open":
                self._link = str(token.attrs["href"])
            case "link_close":
                link, self._link = self._link, None
                self._target(token, link or "")
            case "image":
                self._words.append(Word(str(token.attrs["src"]), "image", link=self._link))
                self._add(token.content, "alt")
                self._target(token, str(token.attrs["src"]))
            case _:
                self._emphases[token.tag] += token.nesting

    def _target(self, token: Token, address: str) -> None:
        written = token.meta.get("target")
        if written is None:  # an autolink already shows its URL as its text
            return
        link, self._link = self._link, None
        self._add(written, "target")
        if not written.startswith("("):
            # A reference link's source has only a label, so also show the start of its URL.
            start = address if len(address) <= _REPEATED else f"{address[:_REPEATED]}…"
            self._words += (Word(token, "target") for token in tokens_of(f"({start})"))
        self._link = link

    def _line_break(self) -> None:
        end = self._source.find("\n", self._cursor)
        after = self._source[end + 1 :].lstrip(" \t>")[:1]
        before = self._words[-1].text[-1:] if self._words else ""
        if not wraps_without_space(before, after):
            self._put(" ", written="\n")

    def _add(self, text: str, role: str = "text") -> None:
        for token in _tokens(text):
            if token.strip(_SPACE):
                self._put(token, role)
            elif self._emphases["code"] and token != " " and "\n" not in token:
                self._put(token, role, written=token * self._source.startswith(token, self._cursor))
            elif not self._words or self._words[-1].text != " ":
                is_next = self._source[self._cursor : self._cursor + 1] == " "
                self._put(" ", role, written=" " if is_next else "")

    def _put(self, text: str, role: str = "text", written: str | None = None) -> None:
        written = text if written is None else written
        found = self._source.find(written, self._cursor) if written else -1
        if found >= 0:
            self._skip_to(found)
            self._cursor += len(written)
        emphases = tuple(name for name in EMPHASES if self._emphases.get(name))
        self._words.append(Word(text, role, emphases, self._link, self._place(found)))

    def _skip_to(self, end: int) -> None:
        """Move the source cursor to `end`, adding any skipped words with the role "unrendered"."""
        start, self._cursor = self._cursor, end
        if start < end and _MORE_THAN_MARKUP.search(self._source, start, end):
            for token in tokens_of(self._source[start:end]):
                self._words.append(Word(token, "unrendered", at=self._place(start)))
                start += len(token)

    def _place(self, offset: int) -> tuple[int, int] | None:
        if offset < 0:
            return None
        line = self._first + self._source.count("\n", 0, offset)
        return line, offset - self._source.rfind("\n", 0, offset) - 1
