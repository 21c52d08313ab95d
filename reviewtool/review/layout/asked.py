"""Checks that the user instructions quoted in an agent's tour match what the user really typed.

The check is repeated on every read, since the agent could forge a stored result.
"""

from collections.abc import Iterator

from msgspec import Struct

from reviewtool.anchors.anchor import Grounding
from reviewtool.anchors.wording import find_wording
from reviewtool.base import limits
from reviewtool.base.credentials import masked
from reviewtool.records.tour import Asked, Tour
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.state import State
from reviewtool.store.task import Task


class Quoted(Struct, frozen=True):
    asked: Asked
    grounding: Grounding
    message: str | None = None  # the id of the quoted chat message; None if a comment is quoted
    characters: range = range(0)


def ground_asked(tour: Tour | None, task: Task, state: State) -> list[Quoted]:
    return [_ground(each, task, state) for each in tour.asked[: limits.ASKED]] if tour else []


def _ground(asked: Asked, task: Task, state: State) -> Quoted:
    quote = masked(asked.quote)
    for message in task.messages:
        if found := find_wording(quote, message.text):
            return Quoted(asked, "ok", message.id, found)
    if any(find_wording(quote, text) for text in _written_on_the_page(state)):
        return Quoted(asked, "ok")
    return Quoted(asked, "ungrounded" if task.messages and not task.has_gaps else "absent")


def _written_on_the_page(state: State) -> Iterator[str]:
    own = (item.record for item in state.all(CommentItem) if item.author == "reviewer")
    yield from (record.body for record in own if not record.remote)
    for item in state.items.values():
        yield from (each.body for each in item.thread if each.author == "reviewer")
