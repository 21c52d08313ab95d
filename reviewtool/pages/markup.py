"""Adds to a page's HTML the script for commenting on elements, and each element's source lines."""

import re
from collections import Counter
from functools import cache
from html.parser import HTMLParser

from reviewtool.base.resources import resource

# Matches the doctype, comments and opening <html> and <head> tags. Our script goes after them,
# since a script before the doctype triggers quirks mode.
PRELUDE = re.compile(r"(?is)(?:[\s\ufeff]|<!--.*?-->|<(?:!doctype|\?xml|html|head)\b[^>]*>)*+")
_MAX_ELEMENT_LINES = 20  # a comment on an element of more lines than this covers only its start tag
_NAME = re.compile(r"<[^\s/>]+")
# `<link rel>` values that are disabled in previews, since they reach the network and no content
# security policy blocks them.
_PRECONNECT_RELS = {"dns-prefetch", "preconnect"}


@cache
def frame_script() -> str:
    """Bundles the element-commenting modules as a classic script, to run before the page's own."""
    names = ("elements.js", "frame.js")
    source = "".join((resource("static") / "pages" / n).read_text(encoding="utf-8") for n in names)
    return f"(() => {{{re.sub(r'(?m)^(import .*|export )', '', source)}}})()"


def with_script(html: str, tag: str) -> str:
    prelude = PRELUDE.match(html)
    end = prelude.end() if prelude else 0
    return html[:end] + tag + html[end:]


def with_source_lines(html: str) -> str:
    """Adds `data-reviewtool-lines="FIRST LAST"`, the element's source lines, to each start tag."""
    tags = _Tags()
    tags.feed(html)
    starts = [0, *(each.end() for each in re.finditer("\n", html))]
    pieces: list[str] = []
    done = 0
    for tag in tags.found:
        name = _NAME.match(html, starts[tag.first - 1] + tag.column)
        assert name
        pieces += html[done : name.end()], f' data-reviewtool-lines="{tag.first} {tag.last}"'
        # Disable a preconnect link by putting `rel=""` first: browsers ignore a repeated attribute.
        pieces.append(' rel=""' * tag.is_hint)
        done = name.end()
    return "".join([*pieces, html[done:]])


class _Tag:
    def __init__(self, name: str, first: int, column: int, last: int, is_hint: bool) -> None:
        self.name, self.first, self.column, self.last = name, first, column, last
        self.is_hint = is_hint


class _Tags(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[_Tag] = []
        self._open: list[_Tag] = []
        self._open_names = Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        source = self.get_starttag_text() or ""
        last = line + source.count("\n")
        is_hint = not _PRECONNECT_RELS.isdisjoint((dict(attrs).get("rel") or "").lower().split())
        self.found.append(found := _Tag(tag, line, column, last, is_hint))
        self._open.append(found)
        self._open_names[tag] += 1
        # These elements contain only text, but older versions of HTMLParser look for tags in them.
        if tag in ("textarea", "title") and not source.endswith("/>"):
            self.set_cdata_mode(tag)

    def handle_endtag(self, tag: str) -> None:
        while self._open_names[tag]:
            closed, line = self._open.pop(), self.getpos()[0]
            self._open_names[closed.name] -= 1
            if closed.name == tag:
                if line - closed.first < _MAX_ELEMENT_LINES:
                    closed.last = max(line, closed.last)
                return

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Treats `<![...]>` as a comment, as browsers do. Older Pythons raise an error on it."""
        return self.parse_bogus_comment(i)
