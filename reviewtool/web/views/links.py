"""A card as it stands in a list or in the navigator."""

from msgspec import Struct

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import card_id, file_id
from reviewtool.web.views.waits import status_of


class CardLink(Struct, frozen=True):
    dom_id: str
    file_id: str  # empty at the head of the review
    family: str
    name: str
    number: int | None
    result: str  # what a question's badge shows
    status: str
    outdated: bool
    unread: int | None
    text: str
    place: str


def card_link(board: Board, card: Card) -> CardLink:
    told, slot = presenter(card), card.slot
    name = (slot.file or "").rpartition("/")[2]
    return CardLink(
        dom_id=card_id(card.item.id),
        file_id=file_id(slot.file) if slot.file else "",
        family=told.family,
        name=told.name,
        number=card.number,
        result=told.state if card.number else "",
        status=status_of(board, card),
        outdated=card.position.freshness == "outdated" and told.state != "outdated",
        unread=card.item.unread,
        text=told.text,
        place=f"{name}:{slot.line}" if slot.line else name,
    )


def jump_target(card: Card) -> dict[str, str | None]:
    """What static/js/jump.js takes."""
    return {"card": card_id(card.item.id), "file": card.slot.file and file_id(card.slot.file)}
