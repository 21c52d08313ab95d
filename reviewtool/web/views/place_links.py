"""Links to code: into the diff if the file is in it, and otherwise to a file viewer dialog."""

import re
from functools import cache

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.change import Change, Side
from reviewtool.review.layout.outdated import line_in_its_place
from reviewtool.review.layout.placement import Placement
from reviewtool.review.mentions import Mention
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.urls import peek_fragment

_MARKED = re.compile(r'<span data-cites="(\w+) (-?\d+)">(([^:<]+):(\d+)[^<]*)</span>')


class PlaceLink(Struct, frozen=True):
    label: str
    attributes: dict[str, str]  # the attributes of the <a> element


class JumpLink(Struct, frozen=True):
    """A link in a list, which scrolls the page to a line, file, comment or question."""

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


def with_places_linked(html: str, placement: Placement) -> str:
    """Turns each marked `path:line` reference in `html` into a link to where that line is now."""

    @cache
    def linked(text_hash: str, seq: str, text: str, path: str, line: str) -> str:
        link = _mention_link(Mention(text_hash, path, int(line)), int(seq), placement)
        if link is None:
            return text
        attributes = (Markup('{}="{}"').format(*each) for each in link.attributes.items())
        return f"<a {' '.join(attributes)}>{text}</a>"

    return _MARKED.sub(lambda match: linked(*match.groups()), html)


def _mention_link(mention: Mention, seq: int, placement: Placement) -> PlaceLink | None:
    change, locator = placement.change, placement.locator
    records = placement.state.cited.get(mention.key, ())
    stamp = next((each.stamp for each in records if each.seq > seq), None)
    if stamp is None:  # no earlier version of the file is saved, as for a commit message
        found = mention.find(change)
        return place_link(change, found[0].file or "", "new", mention.line) if found else None
    position = locator.follow(stamp)
    path, line = position.file or "", position.from_line
    if position.freshness == "outdated":
        file = change.by_path.get(path)
        line = line_in_its_place(stamp, file, locator) if file else None
    return place_link(change, path, "new", line) if line else None
