"""Opens the review for an agent command, and updates the agent's status afterwards."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from reviewtool.review.lookup import find_review
from reviewtool.review.review import Review
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State
from reviewtool.store.presence import agent_presence, note_agent

Submission = Literal["quiz", "suggest", "comment", "tour"]
HOLDING_SECONDS = 600.0
# The agent stops counting as listening after this long without running `reviewtool watch`.
GRACE_SECONDS = 20.0


@contextmanager
def attending(
    start: Path,
    review_id: str | None,
    kind: Submission | None = None,
    items: Sequence[Any] = (),
    find: Callable[..., Review] = find_review,
) -> Iterator[Review]:
    """Yields the review for an agent's command. New work after an approval starts a new review."""
    review = find(start, review_id, create="if-none")
    state = review.state()
    if kind and state.verdict == "approved" and not _continues(state, kind, items):
        review = find(start, review_id, create="if-finished")
    with at_work(review):
        yield review


@contextmanager
def at_work(review: Review) -> Iterator[None]:
    """After the wrapped command, updates whether the page shows the agent as busy or waiting."""
    held = _holds_an_item(review.state())
    yield
    state = review.state()
    if _holds_an_item(state):
        note_agent(review.store, "working", HOLDING_SECONDS)
    elif held or agent_presence(review.store) == "working":
        note_agent(review.store, "listening", 0 if state.verdict else GRACE_SECONDS)


def _holds_an_item(state: State) -> bool:
    return any(entry.first <= (entry.item.shown or -1) for entry in queue(state))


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
