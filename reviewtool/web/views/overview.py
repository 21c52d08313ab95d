"""Data for the quiz overview: the score, the quizzes, and the code that no question covers."""

from msgspec import Struct

from reviewtool.review.layout.coverage import questions_by_file, uncovered_leads
from reviewtool.review.layout.scores import Score, quiz_score, scores_by_probe
from reviewtool.review.reviewer.requests import missed_questions
from reviewtool.review.state.questions import QuestionItem, QuizItem
from reviewtool.web.dom_ids import card_id, file_id
from reviewtool.web.page_state import PageState
from reviewtool.web.views.card_links import CardLink, card_link
from reviewtool.web.views.leads import LeadView, lead_views
from reviewtool.web.views.waits import RequestButton, asking, requested

_MOST_LISTED = 100


class QuizLine(Struct, frozen=True):
    id: str
    dom_id: str
    title: str
    total: int
    model: str | None
    put_away: bool


class FileLine(Struct, frozen=True):
    id: str
    path: str
    questions: int
    pending: str | None


class Coverage(Struct, frozen=True):
    covered: int
    total: int
    files: list[FileLine]
    unlisted: int


class Overview(Struct, frozen=True):
    exam: bool
    score: Score
    questions: list[CardLink]
    by_probe: list[tuple[str, Score]]
    outdated: int
    # Notes on which questions are hard to guess: a model without the code answered them wrongly.
    checks: list[str]
    has_missed: bool
    quiz_me: RequestButton
    quizzes: list[QuizLine]
    leads: list[LeadView]
    pending: str
    lead_count: int
    unlisted_leads: int
    coverage: Coverage


def overview_view(page: PageState) -> Overview:
    placement = page.placement
    quizzes = sorted(page.state.quizzes.values(), key=lambda quiz: quiz.record.explains)
    leads = uncovered_leads(placement)
    return Overview(
        exam=page.state.exam,
        score=placement.score,
        questions=[card_link(page, card) for card in placement.questions],
        by_probe=list(scores_by_probe(placement.counted).items()),
        outdated=placement.outdated,
        checks=_checks(page),
        has_missed=bool(missed_questions(placement)),
        quiz_me=asking(page, "quiz"),
        quizzes=[
            _quiz_line(page, n, quiz) for n, quiz in enumerate(quizzes, 1) if not quiz.withdrawn
        ],
        leads=lead_views(page, leads[:_MOST_LISTED]),
        pending=requested(page),
        lead_count=len(leads),
        unlisted_leads=len(leads[_MOST_LISTED:]),
        coverage=_coverage(page),
    )


def _checks(page: PageState) -> list[str]:
    by_witness: dict[str, list[str]] = {}
    for card in page.placement.questions:
        item = page.state.get(card.item.id, QuestionItem)
        if item.checked:
            by_witness.setdefault(item.guesser or "the agent", []).append(str(card.number))
    return [
        f"a model without the code got question{'s' * (len(numbers) > 1)} {', '.join(numbers)} "
        f"wrong, on the word of {witness}."
        for witness, numbers in by_witness.items()
    ]


def _quiz_line(page: PageState, number: int, quiz: QuizItem) -> QuizLine:
    total, record = quiz_score(quiz, page.locator).total, quiz.record
    title = (
        "Your explanation"
        if record.explains
        else f"Quiz {number}: {quiz.scope or 'the whole change'}"
    )
    return QuizLine(quiz.id, card_id(quiz.id), title, total, record.model, quiz.put_away)


def _coverage(page: PageState) -> Coverage:
    covered = questions_by_file(page.placement)
    asked = {each.record.file for each in page.state.requests if each.request.steer == "focus"}
    paths = sorted(page.change.by_path, key=lambda path: path not in covered)
    files = [
        FileLine(
            id=file_id(path),
            path=path,
            questions=len(covered.get(path, ())),
            pending=requested(page) if path in asked else None,
        )
        for path in paths[:_MOST_LISTED]
    ]
    return Coverage(len(covered), len(paths), files, len(paths) - len(files))
