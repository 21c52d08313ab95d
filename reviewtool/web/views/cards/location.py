"""Describes the code that a comment or question refers to, and whether it has moved or changed."""

import re

from msgspec import Struct

from reviewtool.anchors.anchor import Area, Position, Stamp
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.terms import gist
from reviewtool.store.store import Store
from reviewtool.web.dom_ids import file_id


class PlaceView(Struct, frozen=True):
    grounding: str
    freshness: str
    file_id: str | None
    side: str
    first_line: int | None
    label: str
    is_link: bool
    is_pin: bool  # True for a comment or question on an element of the live web page.
    reason: str  # Explains why the code that the agent cited could not be found.
    outdated: str | None
    # CSS that outlines the commented area on the old version of an image, if that was saved.
    former_box: str | None


def place_view(card: Card, store: Store, *, is_aside: bool) -> PlaceView:
    """Describe a comment's or question's location. `is_aside` adds the path to the label."""
    position, path = card.position, card.slot.file
    is_outdated = position.freshness == "outdated"
    if card.slot.is_foot:
        label = position.file or ""
    elif position.grounding == "absent":
        label = _absence(card)
    elif position.grounding == "ok" and not is_outdated:
        has_moved = position.is_inline and position.freshness == "moved"
        label = _place(position) + (" · moved" if has_moved else "")
    else:
        label = ""
    if is_aside and path:
        label = " · ".join(filter(None, [path, label]))
    box = position.stamp.area if is_outdated and position.stamp.kind == "area" else None
    is_kept = box is not None and bool(store.load_bytes(position.stamp.snapshot or ""))
    return PlaceView(
        grounding=position.grounding,
        freshness=position.freshness,
        file_id=path and file_id(path),
        side=position.side,
        first_line=card.lines.start or None,
        label=label,
        is_link=position.is_inline,
        is_pin=position.stamp.kind == "region",
        reason=position.stamp.reason or "",
        outdated=_what_changed(card, is_kept) if is_outdated else None,
        former_box=box_style(box) if box and is_kept else None,
    )


def box_style(box: Area) -> str:
    return f"--x:{box.x};--y:{box.y};--w:{box.w};--h:{box.h}"


def _absence(card: Card) -> str:
    """Return the location label for an item that cites no lines, such as "About app.py"."""
    position = card.position
    if position.stamp.kind == "region":
        return _region(position.stamp)
    if position.file and card.slot.file is None:
        is_unchanged = position.freshness != "outdated"
        return f"About {position.file}" + (", which did not change" if is_unchanged else "")
    if card.item.is_numbered:
        return "About the file, not its lines" if position.file else "Not tied to any lines"
    return _place(position)


def _region(stamp: Stamp) -> str:
    """Return the label for a comment on a web page's element, such as: “Pay now” on /checkout."""
    what = f"“{gist(stamp.text, 60)}”" if stamp.text else gist(stamp.selector or "A region", 60)
    page = gist(re.sub(r"^https?://[^/]*", "", stamp.url or "") or "/", 60)
    return f"{'A box in ' * bool(stamp.landmarks and stamp.landmarks.part)}{what} on {page}"


def _what_changed(card: Card, has_image: bool) -> str:
    if card.position.outdated_by:
        return f"{card.position.outdated_by} has changed."
    if card.slot.file is None:
        return f"{card.position.file} has left the change."
    if card.position.stamp.kind == "area":
        return "the image has changed" + (
            "." if has_image else ", and the earlier one was not kept."
        )
    if card.slot.line:
        return "the code here has changed."
    return f"the code at {_place(card.position)} has changed."


def _place(position: Position) -> str:
    stamp = position.stamp
    if position.from_line and stamp.kind in ("line", "text"):
        first, last = position.from_line, position.to_line
        lines = f"line {first}" if first == last else f"lines {first}–{last}"
        return f"old {lines}" if position.side == "old" else lines
    if stamp.kind in ("area", "region"):
        return "image area" if stamp.kind == "area" else "page region"
    return "whole file" if position.file else "whole change"
