"""Parses one version (old or new) of a Markdown file or notebook, which is called a draft.

Each section is cached, so parsing an edited version costs little more than its edited sections.
"""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Text
from reviewtool.documents import Unrenderable
from reviewtool.documents.blocks import Block, blocks_of, front_matter
from reviewtool.documents.notebooks import Notebook
from reviewtool.documents.parser import Definitions, Work, block_tokens, check_size

CACHED_LINES = 100_000

_MOST_COLUMNS = 100
_HEADING = re.compile("#{1,6} ")


class ParsedDraft(Struct, frozen=True, eq=False):
    lines: tuple[str, ...]
    blocks: list[Block]
    keys: list[str]  # each block's text, normalised for comparing
    definitions: Definitions
    bookkeeping: list[object] | None = None  # a notebook's hidden fields, such as cell ids

    @property
    def is_notebook(self) -> bool:
        return self.bookkeeping is not None

    @property
    def weight(self) -> int:
        return max(len(self.lines), sum(map(len, self.lines)) // 100)


class _ParsedSection(Struct, frozen=True):
    size: int
    blocks: list[Block]  # the section's blocks, with line numbers counted from its start
    keys: list[str]
    definitions: Definitions
    work: Work


_sections: Cache[tuple[str, ...], _ParsedSection] = Cache(CACHED_LINES, lambda each: 5 + each.size)
# Caches each parsed document, or the reason why it failed, so a slow failure is not repeated.
_drafts: Cache[tuple[str, bool], ParsedDraft | str] = Cache(
    CACHED_LINES, lambda each: 50 + (0 if isinstance(each, str) else each.weight)
)


def draft_of(text: Text, *, is_notebook: bool = False) -> ParsedDraft:
    """Parse a Markdown file or notebook, with caching, or raise Unrenderable."""

    def attempt() -> ParsedDraft | str:
        try:
            return _notebook(text.lines) if is_notebook else _markdown(text.lines)
        except Unrenderable as refusal:
            return str(refusal)

    draft = _drafts.get_or_make((text.digest, is_notebook), attempt)
    if isinstance(draft, str):
        raise Unrenderable(draft)
    return draft


def _notebook(lines: tuple[str, ...]) -> ParsedDraft:
    if not lines:
        return ParsedDraft(lines, [], [], Definitions({}, set()), [])
    notebook = Notebook(lines)
    draft = ParsedDraft(lines, [], [], Definitions({}, set()), notebook.bookkeeping)

    def markdown(source: tuple[str, ...]) -> list[Block]:
        cell = _markdown(source)
        draft.definitions.links.update(cell.definitions.links)
        draft.definitions.footnotes.update(cell.definitions.footnotes)
        return cell.blocks

    size = 0
    for block in notebook.blocks(markdown):
        if (size := size + max(len(block.cells), 1)) > limits.DOCUMENT_LINES:
            raise Unrenderable(f"its cells have more than {limits.DOCUMENT_LINES:,} lines")
        draft.blocks.append(block)
        draft.keys.append(block.key)
    return draft


def _markdown(lines: tuple[str, ...]) -> ParsedDraft:
    if len(lines) > limits.DOCUMENT_LINES:
        raise Unrenderable(f"it has more than {limits.DOCUMENT_LINES:,} lines")
    if sum(map(len, lines)) > limits.DOCUMENT_CHARS:
        raise Unrenderable(f"it has more than {limits.DOCUMENT_CHARS:,} characters")
    opening = front_matter(lines)
    for block in opening:
        check_size(block.text, block.first)
    draft = ParsedDraft(lines, opening, [block.key for block in opening], Definitions({}, set()))
    for start, section, count in _cut(lines, opening[-1].last if opening else 0):
        for block in section.blocks[:count]:
            check_size(block.text, start + block.first)
            if len(block.cells) > _MOST_COLUMNS:
                raise Unrenderable(f"a table has more than {_MOST_COLUMNS} columns")
            draft.blocks.append(replace(block, first=start + block.first, last=start + block.last))
        draft.keys.extend(section.keys[:count])
        draft.definitions.footnotes.update(section.definitions.footnotes)
        for label, link in section.definitions.links.items():
            draft.definitions.links.setdefault(label, link)
    return draft


def _cut(lines: tuple[str, ...], start: int) -> Iterator[tuple[int, _ParsedSection, int]]:
    """Parse Markdown in sections, split at headings. Yield (start, section, blocks to keep).

    A section is parsed together with the next heading line. If that line turns out not to be a
    heading, as inside a code block, the section is parsed again at twice the length.
    """
    allowed, least = Work.allowed_for(len(lines)), 1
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


def _section(lines: tuple[str, ...], start: int, allowed: Work) -> _ParsedSection:
    def parse() -> _ParsedSection:
        tokens, definitions, work = block_tokens(lines, start, allowed)
        blocks = list(blocks_of(tokens, lines))
        return _ParsedSection(len(lines), blocks, [each.key for each in blocks], definitions, work)

    return _sections.get_or_make(lines, parse)
