"""Computes quiz scores. A partly right answer earns no point."""

from collections.abc import Iterable
from typing import get_args

from msgspec import Struct

from reviewtool.records.question import Probe
from reviewtool.review.layout.locator import Locator
from reviewtool.review.state.questions import QuestionItem, QuizItem


class Score(Struct, frozen=True):
    total: int
    answered: int
    right: int
    right_at_first: int
    pending: int  # the number of answers that await a grade, or whose result is still hidden
    held: int
    certain_but_wrong: int
    self_graded: int
    lapsed: int  # answers not scored, as the question is outdated, gone or has a new answer key


def score(questions: Iterable[QuestionItem], lapsed: int = 0) -> Score:
    questions = list(questions)
    attempts = [attempt for question in questions if (attempt := question.attempt)]
    return Score(
        total=len(questions),
        answered=len(attempts),
        right=sum(attempt.result == "right" for attempt in attempts),
        right_at_first=sum(each.first_result == "right" for each in questions if each.attempts),
        pending=sum(attempt.result == "pending" for attempt in attempts),
        held=sum(attempt.held for attempt in attempts),
        certain_but_wrong=sum(question.certain_but_wrong for question in questions),
        self_graded=sum(question.self_graded for question in questions),
        lapsed=lapsed,
    )


def quiz_score(quiz: QuizItem, locator: Locator) -> Score:
    return score(each for each in quiz.questions if each.counts(locator.locate(each)))


def scores_by_probe(questions: list[QuestionItem]) -> dict[Probe, Score]:
    scores = {
        probe: score(each for each in questions if each.question.probe == probe)
        for probe in get_args(Probe)
    }
    return {probe: each for probe, each in scores.items() if each.total}
