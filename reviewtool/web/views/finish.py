"""What the reviewer is told before giving a verdict."""

from collections import Counter

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.review.layout.scores import Score
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.terms import verdict_words
from reviewtool.review.state.items import SuggestionItem
from reviewtool.web.board import Board
from reviewtool.web.views.rounds import names_of
from reviewtool.web.views.unseen import UnseenView, unseen_view


class FinishView(Struct, frozen=True):
    verdict: str | None
    is_approved: bool
    score: Score  # with the quizzes that were put away
    unseen: UnseenView
    edited: str
    viewed: int
    files: int
    paused: bool
    warnings: list[str]
    needs_reviewer: bool


def finish_view(board: Board) -> FinishView:
    state, cards = board.state, board.placement.cards.values()
    unread = sum(bool(card.item.unread) for card in cards)
    undecided = (c for c in cards if not c.item.withdrawn and c.item.needs_reviewer(c.position))
    waiting = Counter(presenter(card).family for card in undecided)
    unapplied = sum(each.status in ("accepted", "undoing") for each in state.all(SuggestionItem))
    loose_ends = [
        (unread, "card", "with words from the agent that you have not seen"),
        (waiting["question"], "question", "unanswered"),
        (waiting["suggestion"], "suggestion", "neither accepted nor rejected"),
        (unapplied, "edit", "that the agent has yet to apply or undo"),
        (waiting["comment"], "comment", "for you to resolve"),
        (len(state.requests), "request", "that the agent has yet to answer"),
    ]
    return FinishView(
        verdict=verdict_words(state) or None,
        is_approved=board.is_over,
        score=board.placement.taken,
        unseen=(unseen := unseen_view(board)),
        edited=names_of(unseen.edited),
        viewed=board.viewed_count,
        files=len(board.change.files),
        paused=state.paused,
        warnings=[f"{counted(n, noun)} {rest}" for n, noun, rest in loose_ends if n]
        + [text for text in [board.change.remark] if text and board.review.target.kind == "staged"],
        needs_reviewer=bool(waiting or unread),
    )
