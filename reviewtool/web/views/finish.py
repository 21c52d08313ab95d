"""What the reviewer is told before giving a verdict: three lines at most, the gravest first."""

from collections.abc import Iterator

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.review.layout.placement import Card
from reviewtool.review.layout.scores import Score
from reviewtool.review.output.terms import verdict_words
from reviewtool.review.state.items import CommentItem, SuggestionItem
from reviewtool.web.board import Board
from reviewtool.web.prose import summary
from reviewtool.web.views.links import card_link
from reviewtool.web.views.rounds import Drift, drift_of, names_of
from reviewtool.web.views.unseen import Name, Unseen, unseen_in

_LINES = 3
_MOST_LISTED = 200


class Point(Struct, frozen=True):
    id: str
    icon: str
    text: str
    names: list[Name] = []  # what it opens to
    span: str = ""  # or what it links to

    @property
    def listed(self) -> list[Name]:
        return self.names[:_MOST_LISTED]

    @property
    def unlisted(self) -> int:
        return len(self.names[_MOST_LISTED:])


class FinishView(Struct, frozen=True):
    verdict: str | None
    can_judge: bool  # or else the verdict stands, and the review can be reopened
    lines: list[Point]
    rest: list[Point]  # which share the last line
    advice: str | None  # the verdict of the main button


def finish_view(board: Board) -> FinishView:
    cards = [card for card in board.placement.cards.values() if not card.item.withdrawn]
    objections = [card for card in cards if _is_objection(board, card)]
    unseen, drift = unseen_in(board), drift_of(board)
    points = [
        *_objections(board, objections),
        *_other_code(board, unseen, drift),
        *_unread(unseen),
        *_comments(board),
        *_quiz(board.placement.taken, unseen),
    ]
    alone = _LINES - (len(points) > _LINES)
    return FinishView(
        verdict=verdict_words(board.state) or None,
        can_judge=not board.state.verdict or bool(drift and drift.count and not drift.is_elsewhere),
        lines=points[:alone],
        rest=points[alone:],
        advice="changes-requested" if objections else None if unseen.edited else "approved",
    )


def _is_objection(board: Board, card: Card) -> bool:
    """Something that the reviewer wants of the code, and that the agent has not done."""
    item = card.item
    if isinstance(item, SuggestionItem):
        return item.status_at(card.position) in ("accepted", "undoing")
    if not isinstance(item, CommentItem) or item.author != "reviewer":
        return False
    given = board.state.rounds[-1].given
    if given and board.is_over and item.last_active < given.seq:
        return False  # the reviewer approved in spite of it, or wrote it with the approval
    return not (item.resolved or item.is_done or item.record.body == EXPLAIN_THIS)


def _objections(board: Board, cards: list[Card]) -> Iterator[Point]:
    if cards:
        text = f"{len(cards):,} of your objections {'is' if len(cards) == 1 else 'are'} still open"
        sends = ". Finishing sends what you held" if any(map(_is_held, cards)) else ""
        yield Point("objections", "wrong", text + sends, _names(board, cards))


def _is_held(card: Card) -> bool:
    return any(ask.held for ask in card.item.asks)


def _other_code(board: Board, unseen: Unseen, drift: Drift | None) -> Iterator[Point]:
    """Ways in which the code is not what the reviewer has read, or judged."""
    if unseen.edited:
        text = f"You have not seen the last edits to {names_of(unseen.edited)}"
        yield Point("edits-not-seen", "warning", text, span=unseen.span)
    if drift and drift.count:
        text = f"Changed since {'you approved' if board.is_over else 'your verdict'}: {drift.names}"
        yield Point("changed-since", "warning", text, span=drift.span)
    elif drift:
        yield Point("changed-since", "warning", "It is unknown which files this verdict was on")
    if board.change.remark and board.review.target.kind == "staged":
        yield Point("unstaged", "warning", board.change.remark.removesuffix("."))


def _unread(unseen: Unseen) -> Iterator[Point]:
    if unseen.files:
        text = f"{counted(len(unseen.files), 'source file')} not seen in full"
        yield Point("unseen-files", "warning", text, unseen.files)
    if unseen.leads:
        yield Point("unseen-leads", "warning", f"{len(unseen.leads):,} to check", unseen.leads)
    elif not unseen.is_searched:
        yield Point("searching", "pending", "Still looking for things to check")


def _comments(board: Board) -> Iterator[Point]:
    waiting, done = [], []
    for card in board.placement.cards.values():
        item = card.item
        if _is_objection(board, card) and not item.withdrawn:
            continue
        if item.unread:
            waiting.append(card)
        elif isinstance(item, CommentItem) and item.is_done:
            done.append(card)
        elif card.needs_reviewer and item.kind != "question":  # a quiz is nobody's duty
            waiting.append(card)
    if waiting:
        text = f"{counted(len(waiting), 'comment')} for you"
        yield Point("waiting", "warning", text, _names(board, waiting))
    if done:
        yield Point("done", "right", f"{counted(len(done), 'comment')} done", _names(board, done))


def _quiz(score: Score, unseen: Unseen) -> Iterator[Point]:
    if score.held:
        yield Point("quiz", "pending", "Finishing hands in the exam")
    elif score.answered:
        left = score.total - score.answered
        text = f"Quiz: {score.right} of {score.answered} right{f', {left} left' if left else ''}"
        is_clean = score.right == score.answered
        yield Point("unseen-unasked", "right" if is_clean else "partial", text, unseen.unasked)


def _names(board: Board, cards: list[Card]) -> list[Name]:
    links = (card_link(board, card) for card in cards)
    return [
        Name(summary(x.text), " · ".join(filter(None, (x.status, x.place))), x.file_id, x.dom_id)
        for x in links
    ]
