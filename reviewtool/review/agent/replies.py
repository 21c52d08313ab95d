"""How the agent answers what is in the queue."""

from collections.abc import Sequence
from typing import Any

from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Grade
from reviewtool.records.marks import AgentMark
from reviewtool.records.payload import validate
from reviewtool.records.thread import Reply
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.spoilers import readable
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item, Remark, RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import entries_of
from reviewtool.review.state.state import State


def reply(review: Review, id: str, body: str) -> Json:
    review.state().get(id, Item)
    message = validate(Reply, {"item": id, "body": body}, "reply")
    with review.writing() as writer:
        closes = writer.state.get(id, Item).handled_through
        writer.add(review.store.agent_replies, message.model_copy(update={"closes": closes}))
    return {"id": id, **handled(review, [id])}


def done(review: Review, ids: Sequence[str]) -> Json:
    for id in ids:
        review.state().get(id, Remark)
    with review.writing() as writer:
        items = [writer.state.get(id, Remark) for id in ids]
        writer.add(review.store.agent_marks, *map(_done, items))
    return {"done": list(ids), **handled(review, ids)}


def withdraw(review: Review, ids: Sequence[str]) -> Json:
    _check_withdrawal(review.state(), ids)
    with review.writing() as writer:
        _check_withdrawal(writer.state, ids)
        marks = [AgentMark(mark="withdrawn", item=id) for id in ids]
        writer.add(review.store.agent_marks, *marks, *map(_done, _steering(writer.state, ids)))
    return {"withdrawn": list(ids), **handled(review, ids)}


def grade(review: Review, id: str, payload: Any, *, model: str | None = None) -> Json:
    _grade_mark(review.state(), id, payload, model)
    with review.writing() as writer:
        mark = _grade_mark(writer.state, id, payload, model)
        writer.add(review.store.agent_marks, mark)
    assert mark.grade
    outcome = {"attempt": mark.attempt, "verdict": mark.grade.verdict}
    return {"id": id, **outcome, **handled(review, [id])}


def handled(review: Review, ids: Sequence[str]) -> Json:
    """`still_queued` tells the agent of a message that came in while it worked."""
    items = review.state().items
    return {
        "review": review.id,
        "still_queued": [id for id in ids if id in items and entries_of(items[id])],
    }


def _check_withdrawal(state: State, ids: Sequence[str]) -> None:
    for item in [state.get(id, Item) for id in ids if id not in state.quizzes]:
        if item.author == "reviewer":
            raise BadInput(f"{item.id} is the reviewer's. Answer it with `reply` or `done`.")
        if obstacle := item.obstacle():
            raise BadInput(f"Nothing was withdrawn: {obstacle}.")


def _grade_mark(state: State, id: str, payload: Any, model: str | None) -> AgentMark:
    item = state.get(id, QuestionItem)
    given = item.checked_grade(payload)
    given = Grade(met=given.met, feedback=readable(item, given.feedback))
    if not item.attempts:
        raise BadInput(f"{id} has no answer to grade yet. `watch` reports one with need: grade.")
    # The reviewer may have answered again meanwhile, and this grade is not for that answer.
    seen = [each for each in item.attempts if each.answer.seq <= (item.shown or 0)]
    if not seen and item.shown is not None and item.answered_before:
        raise BadInput(f"{id} was revised and answered anew. Read that with `reviewtool show`.")
    attempt = (seen or item.attempts)[-1].answer.attempt
    return AgentMark(
        mark="graded", item=id, revision=item.revision, attempt=attempt, grade=given, model=model
    )


def _done(item: Item) -> AgentMark:
    return AgentMark(mark="done", item=item.id, closes=item.handled_through)


def _steering(state: State, withdrawn: Sequence[str]) -> list[RequestItem]:
    """The requests to rewrite what is being withdrawn, which that answers if they were seen."""
    return [
        item
        for item in state.requests
        if item.was_shown("quiz")
        and item.request.question
        and {item.request.question, item.request.quiz} & {*withdrawn}
    ]
