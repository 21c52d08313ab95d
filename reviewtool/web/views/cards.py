"""A card of any kind. Templates get this, and never the item, which holds a question's key."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Text
from reviewtool.diff.compare import compare
from reviewtool.records.suggestion import lines_of
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.spoilers import readable_thread
from reviewtool.review.rounds.spans import is_as_done, paths_done_for
from reviewtool.review.state.items import CommentItem, ItemKind, RequestItem, SuggestionItem
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import card_id
from reviewtool.web.highlight import Highlighter
from reviewtool.web.views.place_links import PlaceLink, place_link
from reviewtool.web.views.places import PlaceView, place_view
from reviewtool.web.views.questions import question_view
from reviewtool.web.views.rows import GapView, Row
from reviewtool.web.views.subject import Subject
from reviewtool.web.views.waits import Wait, status_of, wait_of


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
    former: Sequence[Row | GapView]  # the code that an outdated card was about
    changed_as_asked: bool  # so "What changed" says all that "Outdated" would
    elsewhere: PlaceLink | None  # to its own lines, if they are outside the change
    code: Sequence[Row | GapView]  # those lines
    see: list[PlaceLink]
    withdrawn: bool
    thread: list[MessageView]
    unread: int | None
    awaits_reply: bool
    wait: Wait
    content: object  # its kind's own view


class CommentView(Struct, frozen=True):
    is_own: bool
    revision: int
    edited: bool
    resolved: bool
    question: int | None  # the number of the one that prompted it
    changed: bool | None  # whether any file did between the comment and its `done`


class RequestView(Struct, frozen=True):
    is_pending: bool


class NoteView(Struct, frozen=True):
    outsider: str | None  # the model that wrote it, if the agent did not


class SuggestionView(Struct, frozen=True):
    revision: int
    note: str | None
    is_put_back: bool
    rows: Sequence[Row | GapView]


def _is_changed_as_asked(board: Board, card: Card) -> bool:
    """Whether all of the edits to an outdated comment's file came before its `done`."""
    file, item = board.whole.change.by_path.get(card.slot.file or ""), card.item
    if not (file and card.slot.line and card.position.freshness == "outdated"):
        return False
    return isinstance(item, CommentItem) and is_as_done(board.review, item, file)


def _comment(item: CommentItem, subject: Subject) -> CommentView:
    question = subject.board.placement.cards.get(item.record.question or "")
    number = question.number if question else None
    edited = paths_done_for(subject.board.review, item) if item.checkpoints else None
    changed = None if edited is None else bool(edited)
    return CommentView(
        item.author == "reviewer", item.record.seq, item.edited, item.resolved, number, changed
    )


def _request(item: RequestItem, subject: Subject) -> RequestView:
    return RequestView(bool(item.asks))


def _suggestion(item: SuggestionItem, subject: Subject) -> SuggestionView:
    old, new = Text(lines_of(item.record.original)), Text(lines_of(item.record.proposed))
    hunks = compare(old.lines, new.lines, context=len(old.lines))
    rows = subject.snippet(
        subject.card.position.file, old, new, [line for hunk in hunks for line in hunk.lines]
    )
    return SuggestionView(
        item.revision, item.record.note, item.is_put_back(subject.card.position), rows
    )


# Each kind is drawn by templates/cards/KIND.html.
_CONTENT: dict[ItemKind, Callable[[Any, Subject], object]] = {
    "comment": _comment,
    "request": _request,
    "suggestion": _suggestion,
    "question": question_view,
    "note": lambda item, subject: NoteView(item.model),
}


def card_view(board: Board, highlighter: Highlighter, card: Card) -> CardView:
    item, told, subject = card.item, presenter(card), Subject(card, board.whole, highlighter)
    is_elsewhere = card.position.is_inline and card.position.file not in board.change.by_path
    return CardView(
        id=item.id,
        dom_id=card_id(item.id),
        template=f"cards/{item.kind}.html",
        family=told.family,
        name=told.name,
        text=told.text,
        state=told.state,
        status=status_of(board, card),
        place=place_view(
            card, board.locator.store, is_aside=card.slot.file not in board.change.by_path
        ),
        former=subject.quoted(card.position) if card.position.freshness == "outdated" else (),
        changed_as_asked=_is_changed_as_asked(board, card),
        elsewhere=_link(board, card.position) if is_elsewhere else None,
        code=subject.quoted(card.position) if is_elsewhere else (),
        see=[_link(board, at) for at in map(board.locator.follow, item.see) if at.is_inline],
        withdrawn=item.withdrawn,
        thread=[
            MessageView(each.author == "reviewer", each.body, each.at, each.seq)
            for each in readable_thread(item)
        ],
        unread=item.unread,
        awaits_reply=item.needs("reply"),
        wait=wait_of(board, card),
        content=_CONTENT[item.kind](item, subject),
    )


def _link(board: Board, position: Position) -> PlaceLink:
    return place_link(board.change, position.file or "", position.side, position.from_line)
