"""Tracks which reviewer messages the agent has seen. Its reply marks only those as handled."""

from collections.abc import Iterable
from contextlib import suppress

from reviewtool.records.marks import AgentMark
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import question_numbers
from reviewtool.review.output.item_json import Json, describe_item
from reviewtool.review.output.status import quiz_json
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item
from reviewtool.review.state.queue import QueueEntry, entries_of
from reviewtool.review.state.state import State
from reviewtool.store.durable import StoreError, read_file, replace_file

VERDICT_SHOWN = "verdict-shown"


def show(review: Review, id: str) -> Json:
    state = review.state()
    quiz = state.quizzes.get(id)
    items = list(quiz.questions) if quiz else [state.get(id, Item)]
    locator = Locator(review.store, review.change())
    numbers = question_numbers(state, locator)
    described = [describe_item(item, locator, numbers) for item in items]
    mark_shown(review, [entry for item in items for entry in entries_of(item)])
    if quiz:
        whole = quiz_json(quiz, locator, numbers)
        return {"review": review.id, "item": "quiz", **whole, "questions": described}
    return {"review": review.id, **described[0]}


def mark_shown(review: Review, entries: Iterable[QueueEntry]) -> None:
    """Logs that the agent has seen these pending tasks, so its next reply marks them handled."""
    newest = {entry.item.id: entry for entry in sorted(entries, key=lambda entry: entry.last)}
    marks = [
        AgentMark(mark="shown", item=id, closes=entry.last)
        for id, entry in newest.items()
        if entry.item.shown is None or entry.item.shown < entry.last
    ]
    if marks:
        # Ignore a failed write: the only effect is that the agent is given these tasks again.
        with suppress(StoreError), review.writing() as writer:
            writer.add(review.store.agent_marks, *marks)


def note_verdict_shown(review: Review, state: State) -> None:
    if state.verdict and (given := state.rounds[-1].given):
        with suppress(StoreError):
            replace_file(review.store.folder / VERDICT_SHOWN, b"%d" % given.seq, durable=False)


def was_verdict_shown(review: Review) -> bool:
    given = review.state().rounds[-1].given
    with suppress(StoreError):
        return bool(given and read_file(review.store.folder / VERDICT_SHOWN) == b"%d" % given.seq)
    return False
