"""Presenters format a comment, suggestion or question as text, JSON and Markdown."""

from typing import Any

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters.base import Presenter
from reviewtool.review.output.presenters.comment import CommentPresenter
from reviewtool.review.output.presenters.note import NotePresenter
from reviewtool.review.output.presenters.question import QuestionPresenter
from reviewtool.review.output.presenters.remote import RemotePresenter
from reviewtool.review.output.presenters.request import RequestPresenter
from reviewtool.review.output.presenters.suggestion import SuggestionPresenter
from reviewtool.review.state.items import ItemKind

_PRESENTERS: dict[ItemKind, type[Presenter[Any]]] = {
    "comment": CommentPresenter,
    "request": RequestPresenter,
    "suggestion": SuggestionPresenter,
    "question": QuestionPresenter,
    "note": NotePresenter,
    "remote": RemotePresenter,
}


def presenter(card: Card) -> Presenter[Any]:
    return _PRESENTERS[card.item.kind](card.item, card.position, card.number)
