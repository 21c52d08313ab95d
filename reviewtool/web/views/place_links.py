"""A link to some lines: into the diff if their file is in the change, and else into a peek."""

import re
from functools import cache, lru_cache
from html import unescape

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.change import UNKNOWN_LINE, Change, Side
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.urls import peek_fragment

# Passes over links, code blocks and tags. What is left is text, in a code span or not.
_CANDIDATE = re.compile(
    r"(?s)<a .*?</a>|<pre.*?</pre>|<[^>]*>"
    r"|(?<![\w./@+:-])(?P<place>[\w./@+-]+:[1-9]\d{0,8}(?:[-–]\d+|:\d+)?)(?!\w|\.\d)"
)
_MARK = "<span data-cites>"
_MARKED = re.compile(rf"{_MARK}(([^:<]+):(\d+)[^<]*)</span>")


class PlaceLink(Struct, frozen=True):
    label: str
    attributes: dict[str, str]  # of its <a>


def place_link(change: Change, path: str, side: Side, line: int | None) -> PlaceLink:
    if path not in change.by_path:
        return peek_link(path, line)
    action = {"href": f"#{line_id(path, side, line)}", "data-jump": file_id(path)}
    return PlaceLink(_label(path, line), {**action, "title": path})


def peek_link(path: str, line: int | None = None) -> PlaceLink:
    href = peek_fragment("peek", path=path, line=line)
    return PlaceLink(_label(path, line), {"href": href, "title": path})


def _label(path: str, line: int | None) -> str:
    return f"{path.rpartition('/')[2]}:{line}" if line else path


@lru_cache(maxsize=2_000)
def with_places_marked(html: Markup) -> Markup:
    """Marks what reads like `path:line`. That needs no change, so it can be kept."""
    return Markup(_CANDIDATE.sub(_marked, html))


def _marked(match: re.Match[str]) -> str:
    path = (match["place"] or "").partition(":")[0]
    return f"{_MARK}{match[0]}</span>" if any(map(str.isalpha, path)) else match[0]


def has_marked_places(html: str) -> bool:
    return _MARK in html


def with_places_linked(html: str, change: Change) -> str:
    """Of the marked places, those that exist today become links, and the rest plain text."""

    @cache
    def link(cited: str, line: int) -> PlaceLink | None:
        path = _path_meant(change, cited)
        text = change.contents.peek(path) if path else None
        exists = text and line <= len(text.lines) and text.lines[line - 1] != UNKNOWN_LINE
        return place_link(change, path, "new", line) if path and exists else None

    def linked(match: re.Match[str]) -> str:
        if (found := link(unescape(match[2]), int(match[3]))) is None:
            return match[1]
        attributes = (Markup('{}="{}"').format(*each) for each in found.attributes.items())
        return f"<a {' '.join(attributes)}>{match[1]}</a>"

    return _MARKED.sub(linked, html)


def _path_meant(change: Change, cited: str) -> str | None:
    """A whole path, or the end of exactly one."""
    for prefix in (*change.contents.roots, "."):
        cited = cited.removeprefix(f"{prefix}/")
    if cited in change.by_path:
        return cited
    paths = change.contents.files_called(cited)
    return cited if cited in paths else paths[0] if len(paths) == 1 else None
