"""Template data for any comment, suggestion or question. It omits quiz answers not yet revealed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Text
from reviewtool.records.suggestion import lines_of
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.spoilers import readable_thread
from reviewtool.review.rounds.spans import is_as_done, paths_done_for
from reviewtool.review.state.items import (
    CommentItem,
    ItemKind,
    RemoteItem,
    SuggestionItem,
)
from reviewtool.web.dom_ids import card_id
from reviewtool.web.page_state import PageState
from reviewtool.web.views.cards.context import CardContext
from reviewtool.web.views.cards.location import PlaceView, place_view
from reviewtool.web.views.cards.pull_request import remote_view
from reviewtool.web.views.cards.questions import question_view
from reviewtool.web.views.diff.rows import GapView, Row
from reviewtool.web.views.place_links import PlaceLink, place_link
from reviewtool.web.views.waits import QueueStatus, status_of, wait_for


class MessageView(Struct, frozen=True):
    is_own: bool
    body: str
    at: str
    seq: int


class CardView(Struct, frozen=True):
    id: str
    dom_id: str
    template: str
    family: str
    name: str
    text: str
    state: str
    status: str
    place: PlaceView
    former: Sequence[Row | GapView]  # The code that an outdated comment or question was written on.
    # True if the commented code changed only because the agent did what the comment asked.
    changed_as_asked: bool
    # A link to the cited lines, if their file is not in the displayed diff.
    elsewhere: PlaceLink | None
    code: Sequence[Row | GapView]
    see: list[PlaceLink]
    withdrawn: bool
    thread: list[MessageView]
    unread: int | None
    awaits_reply: bool
    wait: QueueStatus
    content: object


class CommentView(Struct, frozen=True):
    is_own: bool
    revision: int
    edited: bool
    resolved: bool
    question: int | None  # The number of the quiz question that prompted this comment, if any.
    # Whether the agent edited any file to handle this comment. None if unknown or not yet done.
    changed: bool | None
    is_asking: bool
    choices: tuple[str, ...]  # The answers that the agent offers as buttons, until one is chosen.
    quotes: str | None  # The author of the GitHub thread that this comment forwards, if any.
    is_published: bool


class RequestView(Struct, frozen=True):
    is_pending: bool
    found_nothing: bool


class NoteView(Struct, frozen=True):
    outsider: str | None  # The LLM that wrote this walkthrough note; None for the coding agent.


class SuggestionView(Struct, frozen=True):
    revision: int
    note: str | None
    is_put_back: bool
    rows: Sequence[Row | GapView]


class Stack(Struct, frozen=True):
    id: str
    family: str
    count: int
    cards: list[CardView]


def stack_of(page: PageState, cards: Iterable[Card]) -> Stack | None:
    views = [card_view(page, card) for card in cards]
    return Stack(f"under-{views[0].dom_id}", views[0].family, len(views), views) if views else None


def _is_changed_as_asked(page: PageState, card: Card) -> bool:
    """Return whether an outdated comment's file was last edited to address that comment."""
    file, item = page.whole.change.by_path.get(card.slot.file or ""), card.item
    if not (file and card.slot.line and card.position.freshness == "outdated"):
        return False
    item = item.sent_as or item if isinstance(item, RemoteItem) else item
    return isinstance(item, CommentItem) and is_as_done(page.review, item, file)


def _comment(item: CommentItem, context: CardContext) -> CommentView:
    question = context.page.placement.cards.get(item.record.question or "")
    number = question.number if question else None
    edited = paths_done_for(context.page.review, item) if item.checkpoints else None
    changed = None if edited is None else bool(edited)
    return CommentView(
        is_own=item.author == "reviewer",
        revision=item.record.seq,
        edited=item.edited,
        resolved=item.resolved,
        question=number,
        changed=changed,
        is_asking=bool(item.record.choices),
        choices=item.record.choices if item.awaits_choice else (),
        quotes=item.record.remote.author if item.record.remote else None,
        is_published=item.id in context.page.published,
    )


def _suggestion(item: SuggestionItem, context: CardContext) -> SuggestionView:
    old, new = Text(lines_of(item.record.original)), Text(lines_of(item.record.proposed))
    is_put_back = item.is_put_back(context.card.position)
    return SuggestionView(item.revision, item.record.note, is_put_back, context.suggested(old, new))


# For each kind of item, the function that builds the data for templates/cards/KIND.html.
_CONTENT: dict[ItemKind, Callable[[Any, CardContext], object]] = {
    "comment": _comment,
    "request": lambda item, context: RequestView(bool(item.asks), item.found_nothing),
    "suggestion": _suggestion,
    "question": question_view,
    "remote": remote_view,
    "note": lambda item, context: NoteView(item.model),
}


def card_view(page: PageState, card: Card) -> CardView:
    item, presented, context = card.item, presenter(card), CardContext(card, page.whole)
    is_elsewhere = card.position.is_inline and card.position.file not in page.change.by_path
    has_lost_its_lines = card.position.freshness == "outdated" and not card.position.outdated_by
    return CardView(
        id=item.id,
        dom_id=card_id(item.id),
        template=f"cards/{item.kind}.html",
        family=presented.family,
        name=presented.name,
        text=presented.text,
        state=presented.state,
        status=status_of(page, card),
        place=place_view(
            card, page.locator.store, is_aside=card.slot.file not in page.change.by_path
        ),
        former=context.quoted(card.position) if has_lost_its_lines else (),
        changed_as_asked=_is_changed_as_asked(page, card),
        elsewhere=_link(page, card.position) if is_elsewhere else None,
        code=context.quoted(card.position) if is_elsewhere else (),
        see=[_link(page, at) for at in map(page.locator.follow, item.see) if at.is_inline],
        withdrawn=item.withdrawn,
        thread=[
            MessageView(each.author == "reviewer", each.body, each.at, each.seq)
            for each in readable_thread(item)
        ],
        unread=item.unread,
        awaits_reply=item.needs("reply"),
        wait=wait_for(page, card.item),
        content=_CONTENT[item.kind](item, context),
    )


def _link(page: PageState, position: Position) -> PlaceLink:
    return place_link(page.change, position.file or "", position.side, position.from_line)
