"""Showing items to the agent, which decides what its next answer clears from the queue."""

from collections.abc import Iterable
from contextlib import suppress

from reviewtool.records.marks import AgentMark
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import question_numbers
from reviewtool.review.output.item_json import Json, describe_item
from reviewtool.review.output.status import quiz_json
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item
from reviewtool.review.state.queue import Entry, entries_of
from reviewtool.store.durable import StoreError


def show(review: Review, id: str) -> Json:
    state = review.state()
    quiz = state.quizzes.get(id)
    items = list(quiz.questions) if quiz else [state.get(id, Item)]
    locator = Locator(review.store, review.change())
    numbers = question_numbers(state, locator)
    described = [describe_item(item, locator, numbers) for item in items]
    note_shown(review, [entry for item in items for entry in entries_of(item)])
    if quiz:
        whole = quiz_json(quiz, locator, numbers)
        return {"review": review.id, "item": "quiz", **whole, "questions": described}
    return {"review": review.id, **described[0]}


def note_shown(review: Review, entries: Iterable[Entry]) -> None:
    """Records what the agent has seen, which bounds what its handling clears."""
    newest = {entry.item.id: entry for entry in sorted(entries, key=lambda entry: entry.last)}
    marks = [
        AgentMark(mark="shown", item=id, closes=entry.last)
        for id, entry in newest.items()
        if entry.item.shown is None or entry.item.shown < entry.last
    ]
    if marks:
        # A read-only store can still be read. Unrecorded, an ask only stays queued for longer.
        with suppress(StoreError), review.writing() as writer:
            writer.add(review.store.agent_marks, *marks)
