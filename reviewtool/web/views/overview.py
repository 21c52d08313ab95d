"""The quiz overview: the score, the quizzes, and what no question touches."""

from msgspec import Struct

from reviewtool.leads import Lead
from reviewtool.review.layout.coverage import questions_by_file, uncovered_leads
from reviewtool.review.layout.scores import Score, quiz_score, scores_by_probe
from reviewtool.review.review import Review
from reviewtool.review.reviewer.explanation import explanation
from reviewtool.review.reviewer.requests import missed_questions
from reviewtool.review.state.questions import QuestionItem, QuizItem
from reviewtool.sources.git import Git
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import card_id, file_id, line_id
from reviewtool.web.views.links import CardLink, card_link
from reviewtool.web.views.waits import Asking, asking, requested

_MOST_LISTED = 100


class QuizLine(Struct, frozen=True):
    id: str
    dom_id: str
    title: str
    total: int
    model: str | None
    put_away: bool


class LeadLine(Struct, frozen=True):
    key: str
    file_id: str
    target: str
    summary: str
    place: str
    pending: str | None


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
    checks: list[str]  # which questions a guesser without the code missed, and on whose word
    has_missed: bool
    explanation: str  # the reviewer's last, to start the next from
    quiz_me: Asking
    quizzes: list[QuizLine]
    leads: list[LeadLine]  # those that no question touches
    lead_count: int
    unlisted_leads: int
    coverage: Coverage


def overview_view(board: Board) -> Overview:
    placement, quizzes = board.placement, board.state.quizzes.values()
    leads = uncovered_leads(placement)
    return Overview(
        exam=board.state.exam,
        score=placement.score,
        questions=[card_link(board, card) for card in placement.questions],
        by_probe=list(scores_by_probe(placement.counted).items()),
        outdated=placement.outdated,
        checks=_checks(board),
        explanation=_explanation(board),
        has_missed=bool(missed_questions(placement)),
        quiz_me=asking(board, "quiz"),
        quizzes=[_quiz_line(board, quiz) for quiz in quizzes if not quiz.withdrawn],
        leads=[_lead_line(board, lead) for lead in leads[:_MOST_LISTED]],
        lead_count=len(leads),
        unlisted_leads=len(leads[_MOST_LISTED:]),
        coverage=_coverage(board),
    )


def can_publish(review: Review) -> bool:
    """Without a remote there is no pull request to look for."""
    target = review.target
    return target.kind == "pr" or (target.needs_git and bool(Git(review.root).ask("remote")))


def _checks(board: Board) -> list[str]:
    by_witness: dict[str, list[str]] = {}
    for card in board.placement.questions:
        item = board.state.get(card.item.id, QuestionItem)
        if item.checked:
            by_witness.setdefault(item.model or "the agent", []).append(str(card.number))
    return [
        f"a model without the code got question{'s' * (len(numbers) > 1)} {', '.join(numbers)} "
        f"wrong, on the word of {witness}."
        for witness, numbers in by_witness.items()
    ]


def _explanation(board: Board) -> str:
    item = explanation(board.state)
    return (item.attempts[-1].answer.text or "") if item and item.attempts else ""


def _quiz_line(board: Board, quiz: QuizItem) -> QuizLine:
    total, record = quiz_score(quiz, board.locator).total, quiz.record
    title = "Your explanation" if record.explains else record.file or "The whole change"
    return QuizLine(quiz.id, card_id(quiz.id), title, total, record.model, quiz.put_away)


def _lead_line(board: Board, lead: Lead) -> LeadLine:
    is_asked = any(request.is_about(lead) for request in board.state.requests)
    return LeadLine(
        key=lead.key,
        file_id=file_id(lead.file),
        target=line_id(lead.file, lead.side, lead.line),
        summary=lead.summary,
        place=f"{lead.file}:{lead.line}" if lead.line else lead.file,
        pending=requested(board) if is_asked else None,
    )


def _coverage(board: Board) -> Coverage:
    covered = questions_by_file(board.placement)
    asked = {each.record.file for each in board.state.requests if each.request.steer == "focus"}
    paths = sorted(board.change.by_path, key=lambda path: path not in covered)
    files = [
        FileLine(
            id=file_id(path),
            path=path,
            questions=len(covered.get(path, ())),
            pending=requested(board) if path in asked else None,
        )
        for path in paths[:_MOST_LISTED]
    ]
    return Coverage(len(covered), len(paths), files, len(paths) - len(files))
