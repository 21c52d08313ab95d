"""Formats the user's instructions, and the agent's report on each one, as JSON and Markdown."""

from collections.abc import Iterator, Sequence

from reviewtool.review.layout.asked import Quoted, ground_asked
from reviewtool.review.output.escapes import fenced
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.presenters.base import said
from reviewtool.review.state.state import State
from reviewtool.store.task import Task

STATUSES = {"done": "Done", "partly": "Partly done", "not-done": "Not done"}
UNASKED = "Not asked for"


def task_json(task: Task) -> list[Json]:
    return [{"text": each.text, "at": each.at} for each in task.messages]


def asked_json(quotes: Sequence[Quoted]) -> list[Json]:
    return [
        each.asked.model_dump(include={"quote", "status", "body"}) | {"grounding": each.grounding}
        for each in quotes
    ]


def task_markdown(task: Task, state: State) -> Iterator[str]:
    yield from (fenced(each.text, "text") for each in task.messages)
    for each in ground_asked(state.tour, task, state):
        caveat = ", of words that the user did not write" * (each.grounding == "ungrounded")
        told = filter(None, [f"“{each.asked.quote}”", each.asked.body])
        yield from said(STATUSES[each.asked.status] + caveat, "\n\n".join(told))
    for extra in state.tour.unasked if state.tour else ():
        yield from said(UNASKED, extra.body)
