"""Data for the page's top and bottom bars: the title, status, question numbers and buttons."""

from markupsafe import Markup
from msgspec import Struct

from reviewtool.base.cache import Cache
from reviewtool.review.layout.placement import Card
from reviewtool.review.layout.scores import Score
from reviewtool.web.page_state import PageState
from reviewtool.web.templates import render
from reviewtool.web.views.card_links import CardLink, card_link
from reviewtool.web.views.status import ReviewStatus, StatusBadge, review_status, status_view
from reviewtool.web.views.waits import RequestButton, asking

_BAD_LINES_SHOWN = 20

_badges: Cache[str, tuple[Card, Markup]] = Cache(5_000)


class Bars(Struct, frozen=True):
    title: str
    span: str
    repository: str
    comparison: str
    files: int
    is_diff: bool  # False if the review shows whole files instead of diffs, as with --plain.
    added: int
    removed: int
    viewed: int | None
    span_notice: str | None
    # True if the review was imported from the agent-writable worktree and has had no verdict since.
    is_imported: bool
    is_sample: bool
    hidden_threads: int
    has_model: bool
    status: StatusBadge
    standing: ReviewStatus
    has_unread: bool
    quiz_me: RequestButton
    questions: list[Markup]
    first_question: CardLink | None
    # The ids of all quizzes. When they change, the browser unhides the row of question numbers.
    quizzes: str
    score: Score
    withdrawn: int
    quiz_notes: list[str]
    bad_line_count: int
    bad_lines: list[str]


def bars_view(shown: PageState) -> Bars:
    page, change, state = shown.whole, shown.change, shown.state
    standing = review_status(page)
    quizzes = [quiz for quiz in state.quizzes.values() if not (quiz.withdrawn or quiz.put_away)]
    # Hide the links to quiz questions if the page shows only recent edits, and they have none.
    questions = [] if shown.is_since and not shown.placement.questions else page.placement.questions
    return Bars(
        title=page.change.title,
        span=shown.span_name,
        repository=page.review.root.name,
        comparison=change.comparison or page.change.comparison,
        files=len(change.files),
        is_diff=not (change.files and all(file.is_whole for file in change.files)),
        added=change.added,
        removed=change.removed,
        viewed=shown.viewed_count if shown.marks else None,
        span_notice=change.notice if shown.is_since else None,
        is_imported=max([0, *(r.given.seq for r in state.rounds if r.given)])
        <= state.imported_through,
        is_sample=page.is_sample,
        hidden_threads=page.hidden_threads,
        has_model=page.runner is not None,
        status=status_view(page, standing),
        standing=standing,
        has_unread=any(card.item.unread for card in page.placement.cards.values()),
        quiz_me=asking(page, "quiz"),
        questions=[_badge(page, card) for card in questions],
        first_question=card_link(page, questions[0]) if questions else None,
        quizzes=" ".join(state.quizzes),
        score=page.placement.score,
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


def _badge(page: PageState, card: Card) -> Markup:
    """Render a question's numbered link for the navigation bar, from a cache if possible.

    A question that waits for the agent is always rendered, as its status can change at any time.
    """
    known = _badges.get(card.item.id)
    if known is None or known[0] is not card or card.item.asks:
        known = card, Markup(render("bars/badge.html", link=card_link(page, card)))
        _badges.put(card.item.id, known)
    return known[1]
