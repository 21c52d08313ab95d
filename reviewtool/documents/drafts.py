"""One side of a document, parsed a section at a time.

Two drafts share most of their sections, so the second costs little more than what was edited.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Text
from reviewtool.documents import Unrenderable
from reviewtool.documents.blocks import Block, blocks_of
from reviewtool.documents.parser import Definitions, Work, block_tokens, check_size

CACHED_LINES = 100_000

_MOST_COLUMNS = 100
_HEADING = re.compile("#{1,6} ")


class Draft(Struct, frozen=True, eq=False):
    lines: tuple[str, ...]
    blocks: list[Block]
    keys: list[str]  # of the blocks
    definitions: Definitions

    def source(self, block: Block) -> str:
        return "\n".join(self.lines[block.first - 1 : block.last])


class _Section(NamedTuple):
    size: int
    blocks: list[Block]  # numbered from its own first line
    keys: list[str]
    definitions: Definitions
    work: Work


_sections: Cache[tuple[str, ...], _Section] = Cache(CACHED_LINES, lambda each: 5 + each.size)
# A refusal is kept as its reason, so that a hostile file costs its time only once.
_drafts: Cache[str, Draft | str] = Cache(
    CACHED_LINES, lambda each: 50 + (0 if isinstance(each, str) else len(each.lines))
)


def draft_of(text: Text) -> Draft:
    """Raises Unrenderable."""

    def attempt() -> Draft | str:
        try:
            return _parse(text.lines)
        except Unrenderable as refusal:
            return str(refusal)

    draft = _drafts.get_or_make(text.digest, attempt)
    if isinstance(draft, str):
        raise Unrenderable(draft)
    return draft


def _parse(lines: tuple[str, ...]) -> Draft:
    if len(lines) > limits.DOCUMENT_LINES:
        raise Unrenderable(f"it has more than {limits.DOCUMENT_LINES:,} lines")
    if sum(map(len, lines)) > limits.DOCUMENT_CHARS:
        raise Unrenderable(f"it has more than {limits.DOCUMENT_CHARS:,} characters")
    draft = Draft(lines, [], [], Definitions({}, set()))
    for start, section, count in _cut(lines):
        for block in section.blocks[:count]:
            check_size(block.text, start + block.first)
            if len(block.cells) > _MOST_COLUMNS:
                raise Unrenderable(f"a table has more than {_MOST_COLUMNS} columns")
            draft.blocks.append(block._replace(first=start + block.first, last=start + block.last))
        draft.keys.extend(section.keys[:count])
        draft.definitions.footnotes.update(section.definitions.footnotes)
        for label, link in section.definitions.links.items():
            draft.definitions.links.setdefault(label, link)
    return draft


def _cut(lines: tuple[str, ...]) -> Iterator[tuple[int, _Section, int]]:
    """Each section, with the lines before it and how many of its blocks are its own.

    A section is parsed with the heading that follows it. If that turns out to be no heading, as in
    a code block, the section is tried again at twice the length.
    """
    allowed, start, least = Work.allowed_for(len(lines)), 0, _front_matter(lines)
    while start < len(lines):
        later = range(start + least, len(lines))
        end = next((index for index in later if _HEADING.match(lines[index])), len(lines))
        section = _section(lines[start : end + 1], start, allowed)
        last = section.blocks[-1] if section.blocks else None
        if end == len(lines):
            yield start, section, len(section.blocks)
        elif last and (last.kind, last.first, last.nesting) == ("heading", end - start + 1, ()):
            yield start, section, len(section.blocks) - 1
        else:
            least = 2 * (end - start)
            continue
        allowed, start, least = allowed.less(section.work), end, 1


def _front_matter(lines: tuple[str, ...]) -> int:
    """At least the lines that it may take, since without its end it reads as something else."""
    opening = lines[0][: len(lines[0]) - len(lines[0].lstrip("-"))] if lines else ""
    if len(opening) < len("---"):
        return 1
    ends = (n for n, line in enumerate(lines) if n and line.rstrip(" \t") in (opening, "..."))
    return next(ends, len(lines))


def _section(lines: tuple[str, ...], start: int, allowed: Work) -> _Section:
    def parse() -> _Section:
        tokens, definitions, work = block_tokens(lines, start, allowed)
        blocks = list(blocks_of(tokens, lines))
        return _Section(len(lines), blocks, [each.key for each in blocks], definitions, work)

    return _sections.get_or_make(lines, parse)
