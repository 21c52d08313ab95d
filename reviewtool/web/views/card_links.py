"""Links that scroll the page to a comment, suggestion or quiz question."""

from msgspec import Struct

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.dom_ids import card_id, file_id
from reviewtool.web.page_state import PageState
from reviewtool.web.views.waits import status_of


class CardLink(Struct, frozen=True):
    dom_id: str
    file_id: str
    family: str
    name: str
    number: int | None
    result: str
    status: str
    outdated: bool
    unread: int | None
    text: str
    place: str


def card_link(page: PageState, card: Card) -> CardLink:
    presented, slot = presenter(card), card.slot
    name = (slot.file or "").rpartition("/")[2]
    return CardLink(
        dom_id=card_id(card.item.id),
        file_id=file_id(slot.file) if slot.file else "",
        family=presented.family,
        name=presented.name,
        number=card.number,
        result=presented.state if card.number else "",
        status=status_of(page, card),
        outdated=card.position.freshness == "outdated" and presented.state != "outdated",
        unread=card.item.unread,
        text=presented.text,
        place=f"{name}:{slot.line}" if slot.line else name,
    )


def jump_target(card: Card) -> dict[str, str | None]:
    """Return the HTML ids that the browser needs to scroll to a comment or question."""
    return {"card": card_id(card.item.id), "file": card.slot.file and file_id(card.slot.file)}
