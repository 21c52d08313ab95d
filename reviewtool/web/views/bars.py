"""The bars around the diff: what is compared, the agent, the navigator and the actions."""

from markupsafe import Markup
from msgspec import Struct

from reviewtool.base.cache import Cache
from reviewtool.review.layout.placement import Card
from reviewtool.review.layout.scores import Score
from reviewtool.web.board import Board
from reviewtool.web.live import Live
from reviewtool.web.templates import render
from reviewtool.web.views.links import CardLink, card_link
from reviewtool.web.views.status import Standing, Status, standing_of, status_view
from reviewtool.web.views.waits import Asking, asking

_BAD_LINES_SHOWN = 20

_badges: Cache[str, tuple[Card, Markup]] = Cache(5_000)


class Bars(Struct, frozen=True):
    title: str
    span: str
    repository: str
    comparison: str
    files: int
    is_diff: bool  # and not files that are read whole
    added: int
    removed: int
    viewed: int | None  # None until a file has been marked
    span_notice: str | None
    is_imported: bool  # and no verdict has been given here since
    is_sample: bool
    has_model: bool
    status: Status
    standing: Standing
    has_unread: bool
    quiz_me: Asking
    questions: list[Markup]  # their badges
    first_question: CardLink | None
    quizzes: str  # their ids, so that a new quiz brings the navigator back
    score: Score
    withdrawn: int  # questions that have left the page
    quiz_notes: list[str]
    bad_line_count: int
    bad_lines: list[str]


def bars_view(live: Live, shown: Board) -> Bars:
    board, change, state = shown.whole, shown.change, shown.state
    standing = standing_of(live, board)
    quizzes = [quiz for quiz in state.quizzes.values() if not (quiz.withdrawn or quiz.put_away)]
    # A round that has no question of its own gives the bottom bar back to Next and Quiz me.
    questions = (
        [] if shown.is_since and not shown.placement.questions else board.placement.questions
    )
    return Bars(
        title=board.change.title,
        span=shown.span.name if shown.span else "",
        repository=live.review.root.name,
        comparison=change.comparison or board.change.comparison,
        files=len(change.files),
        is_diff=not (change.files and all(file.is_whole for file in change.files)),
        added=change.added,
        removed=change.removed,
        viewed=shown.viewed_count if shown.marks else None,
        span_notice=change.notice if shown.is_since else None,
        is_imported=max([0, *(r.given.seq for r in state.rounds if r.given)])
        <= state.imported_through,
        is_sample=live.is_sample,
        has_model=live.runner is not None,
        status=status_view(live, board, standing),
        standing=standing,
        has_unread=any(card.item.unread for card in board.placement.cards.values()),
        quiz_me=asking(board, "quiz"),
        questions=[_badge(board, card) for card in questions],
        first_question=card_link(board, questions[0]) if questions else None,
        quizzes=" ".join(state.quizzes),
        score=board.placement.score,
        withdrawn=sum(
            each.withdrawn and not each.has_card and not each.dismissed
            for quiz in state.quizzes.values()
            if not quiz.put_away
            for each in quiz.questions
        ),
        quiz_notes=[quiz.record.note for quiz in quizzes if quiz.record.note],
        bad_line_count=len(state.bad_lines),
        bad_lines=[str(line) for line in state.bad_lines[:_BAD_LINES_SHOWN]],
    )


def _badge(board: Board, card: Card) -> Markup:
    """Every update holds them all. Only that of a card which waits for the agent can go stale."""
    known = _badges.get(card.item.id)
    if known is None or known[0] is not card or card.item.asks:
        known = card, Markup(render("bars/badge.html", link=card_link(board, card)))
        _badges.put(card.item.id, known)
    return known[1]
