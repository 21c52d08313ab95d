"""Links to code: into the diff if the file is in the change, and otherwise to a peek."""

import re
from functools import cache
from html import unescape

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.change import UNKNOWN_LINE, Change, Side
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.prose import PLACE_MARK
from reviewtool.web.urls import peek_fragment

_MARKED = re.compile(rf"{PLACE_MARK}(([^:<]+):(\d+)[^<]*)</span>")


class PlaceLink(Struct, frozen=True):
    label: str
    attributes: dict[str, str]  # the attributes of the <a> element


class JumpLink(Struct, frozen=True):
    """An entry of a list, which scrolls the page to a line, a file or a card."""

    label: str
    place: str  # the smaller text beside the label
    file_id: str
    target: str  # the id of the element to scroll to


def jump_link(
    label: str, place: str, path: str, side: Side = "new", line: int | None = None
) -> JumpLink:
    return JumpLink(label, place, file_id(path), line_id(path, side, line))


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


def with_places_linked(html: str, change: Change) -> str:
    """Links each `path:line` that `with_places_marked` found, if that line exists in the code."""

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
    """Resolves a cited path, which may be only its last segments. None if unknown or ambiguous."""
    for prefix in (*change.contents.roots, "."):
        cited = cited.removeprefix(f"{prefix}/")
    if cited in change.by_path:
        return cited
    paths = change.contents.files_called(cited)
    return cited if cited in paths else paths[0] if len(paths) == 1 else None
