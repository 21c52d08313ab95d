"""Opens the review for an agent command, and updates the agent's status afterwards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from reviewtool.review.agent.presence import at_work
from reviewtool.review.lookup import find_review
from reviewtool.review.review import Review
from reviewtool.review.state.state import State

Submission = Literal["quiz", "suggest", "comment", "tour"]


@contextmanager
def attending(start: Path, review_id: str | None) -> Iterator[Review]:
    review = find_review(start, review_id, create="if-none")
    with at_work(review):
        yield review


@contextmanager
def submitting(
    start: Path, review_id: str | None, kind: Submission, items: Sequence[Any]
) -> Iterator[Review]:
    """Yields the current review, or a new one if it is approved and `items` do not refer to it."""
    review = find_review(start, review_id, create="if-none")
    state = review.state()
    if state.verdict == "approved" and not _continues(state, kind, items):
        review = find_review(start, review_id, create="if-finished")
    with at_work(review):
        yield review


def _continues(state: State, kind: Submission, items: Sequence[Any]) -> bool:
    if any(item.request.need == kind for item in state.requests):
        return True
    named = [each for item in items for each in _names(item)]
    return any(name in state.items or name in state.quizzes for name in named)


def _names(item: Any) -> Iterator[str]:
    if isinstance(item, dict):
        yield from (str(item.get(field)) for field in ("id", "request") if field in item)
        questions = item.get("questions")
        for question in questions if isinstance(questions, list) else ():
            if isinstance(question, dict) and ":" in (id := str(question.get("id"))):
                yield id
