"""What a card says of the place that it cites."""

from msgspec import Struct

from reviewtool.anchors.anchor import Area, Position
from reviewtool.review.layout.placement import Card
from reviewtool.store.store import Store
from reviewtool.web.dom_ids import file_id


class PlaceView(Struct, frozen=True):
    grounding: str
    freshness: str
    file_id: str | None
    side: str
    first_line: int | None  # if the card sits under a row
    label: str
    is_link: bool
    reason: str  # why it is ungrounded
    outdated: str | None  # what has changed
    former_box: str | None  # its box on the image as it was, if that was kept


def place_view(card: Card, store: Store, *, is_aside: bool) -> PlaceView:
    """A card that is `aside` stands in no file on the page, so it must name its own."""
    position, path = card.position, card.slot.file
    is_outdated = position.freshness == "outdated"
    if position.grounding == "absent":
        label = _absence(card)
    elif position.grounding == "ok" and not is_outdated:
        has_moved = position.is_inline and position.freshness == "moved"
        label = _place(position) + (" · moved" if has_moved else "")
    else:
        label = ""
    if is_aside and path:
        label = " · ".join(filter(None, [path, label]))
    box = position.stamp.area if is_outdated and position.stamp.kind == "area" else None
    is_kept = box is not None and store.has_snapshot(position.stamp.snapshot or "")
    return PlaceView(
        grounding=position.grounding,
        freshness=position.freshness,
        file_id=path and file_id(path),
        side=position.side,
        first_line=card.lines.start or None,
        label=label,
        is_link=position.is_inline,
        reason=position.stamp.reason or "",
        outdated=_what_changed(card, is_kept) if is_outdated else None,
        former_box=box_style(box) if box and is_kept else None,
    )


def box_style(box: Area) -> str:
    return f"--x:{box.x};--y:{box.y};--w:{box.w};--h:{box.h}"


def _absence(card: Card) -> str:
    """Where a card points that claims no lines."""
    position = card.position
    if position.stamp.kind == "region":
        return f"A region of {position.stamp.url or 'a page'}"
    if position.file and card.slot.file is None:
        is_unchanged = position.freshness != "outdated"
        return f"About {position.file}" + (", which did not change" if is_unchanged else "")
    if card.item.is_numbered:
        return "About the file, not its lines" if position.file else "Not tied to any lines"
    return _place(position)


def _what_changed(card: Card, has_image: bool) -> str:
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
