"""A document's headings and footnotes, for its outline and for the links that point into it."""

import re
from collections import Counter
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.documents.comparison import DocumentComparison
from reviewtool.documents.words import plain_text

_NOT_IN_A_SLUG = re.compile(r"[^\w\- ]")


class Heading(Struct, frozen=True):
    title: str
    level: int
    line: int
    slug: str  # the heading's URL fragment, formed as on GitHub
    changed: bool  # whether anything changed between this heading and the next


@lru_cache(8)
def sections(comparison: DocumentComparison) -> list[Heading]:
    found: list[Heading] = []
    seen: Counter[str] = Counter()
    for entry in comparison.entries:
        block = entry.block
        if block.kind == "heading" and entry.side == "new":
            title = plain_text(comparison.drafts["new"], block)
            slug = _NOT_IN_A_SLUG.sub("", title.lower()).replace(" ", "-")
            unique = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            found.append(Heading(title, block.level, block.first, unique, changed=False))
        if found and entry.state != "kept" and not found[-1].changed:
            found[-1] = replace(found[-1], changed=True)
    return found


def line_of(comparison: DocumentComparison, fragment: str) -> int | None:
    slug = fragment.lower()
    return next((section.line for section in sections(comparison) if section.slug == slug), None)


@lru_cache(8)
def footnote_lines(comparison: DocumentComparison) -> dict[str, int]:
    return {
        each.written: block.first
        for block in comparison.drafts["new"].blocks
        for each in block.nesting
        if each.kind == "footnote"
    }
