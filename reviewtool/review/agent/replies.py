"""The agent's commands that answer the reviewer: `reply`, `done`, `ready`, `withdraw`, `grade`."""

from collections.abc import Sequence
from typing import Any

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change
from reviewtool.records.answer import Grade
from reviewtool.records.marks import AgentMark
from reviewtool.records.payload import validate
from reviewtool.records.thread import Reply
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.spoilers import readable
from reviewtool.review.review import Review
from reviewtool.review.rounds.spans import latest_code, since_round
from reviewtool.review.state.items import Item, Remark, RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import entries_of
from reviewtool.review.state.state import State

_FIXED = (
    "This review is of one commit or patch, so the reviewer cannot see your edits in it. "
    "Amend that commit, or `serve` the new commit or patch and give them that link."
)


def reply(review: Review, id: str, body: str, pictures: Sequence[bytes] = ()) -> Json:
    review.state().get(id, Item)
    message = validate(Reply, {"item": id, "body": body}, "reply")
    with review.writing() as writer:
        closes = writer.state.get(id, Item).handled_through
        writer.keep(*pictures)
        writer.add(review.store.agent_replies, message.model_copy(update={"closes": closes}))
    return {"id": id, **handled(review, [id])}


def done(
    review: Review, ids: Sequence[str], body: str | None = None, pictures: Sequence[bytes] = ()
) -> Json:
    known = dict.fromkeys(review.state().get(id, Remark).id for id in ids)
    # Store the message and the "done" flag in one log entry, so a crash cannot separate them.
    note = validate(AgentMark, {"mark": "done", "item": "", "body": body}, "message").body
    change = review.change()
    checkpoint = review.checkpoint(latest_code(review, change))
    with review.writing() as writer:
        marks = [_done(writer.state.get(id, Remark), checkpoint, note) for id in known]
        writer.keep(*pictures)
        writer.add(review.store.agent_marks, *marks)
    return {"done": list(ids), **after_edits(review, ids, change)}


def ready(review: Review, body: str | None = None, pictures: Sequence[bytes] = ()) -> Json:
    mark = validate(AgentMark, {"mark": "ready", "item": "", "body": body}, "message")
    _check_turn(review.state())
    successor = review.change().successor
    with review.writing() as writer:
        _check_turn(writer.state)
        writer.keep(*pictures)
        writer.add(review.store.agent_marks, mark.model_copy(update={"moved_to": successor}))
    state, change = review.state(), review.change()
    edits = since_round(review, writer.state.rounds[-1], change)
    is_fixed = review.target.kind in ("commit", "patch") and not successor
    notice = _FIXED if is_fixed else change.remark
    return {
        "round": state.round,
        "changed": edits and list(edits.by_path),
        **after_edits(review, list(state.items), change),
        **({"notice": notice} if notice else {}),
    }


def withdraw(review: Review, ids: Sequence[str]) -> Json:
    _check_withdrawal(review.state(), ids)
    with review.writing() as writer:
        _check_withdrawal(writer.state, ids)
        marks = [AgentMark(mark="withdrawn", item=id) for id in ids]
        writer.add(
            review.store.agent_marks, *marks, *map(_done, _rewrite_requests(writer.state, ids))
        )
    return {"withdrawn": list(ids), **handled(review, ids)}


def grade(review: Review, id: str, payload: Any, *, model: str | None = None) -> Json:
    _grade_mark(review.state(), id, payload, model)
    with review.writing() as writer:
        mark = _grade_mark(writer.state, id, payload, model)
        # The same grade, sent again, must not overrule a mark that the reviewer has given since.
        overruled = (x for x in writer.state.get(id, QuestionItem).attempts if x.self_graded)
        if not any(x.answer.attempt == mark.attempt and x.graders == mark.grade for x in overruled):
            writer.add(review.store.agent_marks, mark)
    assert mark.grade
    outcome = {"attempt": mark.attempt, "verdict": mark.grade.verdict}
    return {"id": id, **outcome, **handled(review, [id])}


def handled(review: Review, ids: Sequence[str]) -> Json:
    items = review.state().items
    return {
        "review": review.id,
        "still_queued": [id for id in ids if id in items and entries_of(items[id])],
    }


def after_edits(review: Review, ids: Sequence[str], change: Change) -> Json:
    locator = Locator(review.store, change)
    questions = review.state().all(QuestionItem)
    outdated = [item.id for item in questions if locator.locate(item).freshness == "outdated"]
    return {**handled(review, ids), "outdated_questions": outdated}


def _check_turn(state: State) -> None:
    if state.verdict == "approved":
        raise BadInput("The review is approved, so there is no next round.")
    if state.verdict is None:
        raise BadInput(
            f"Round {state.round} is still open. `ready` follows a request for changes, so go on "
            "with `reviewtool watch`."
        )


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
    # Grade the last answer that the agent saw, since the reviewer may have answered again.
    seen = [each for each in item.attempts if each.answer.seq <= (item.shown or 0)]
    if not seen and item.shown is not None and item.answered_before:
        raise BadInput(f"{id} was revised and answered anew. Read that with `reviewtool show`.")
    last = item.attempts[-1]
    if 0 < last.first_sent <= (item.shown or 0) < last.answer.seq:
        raise BadInput(f"The answer to {id} was corrected. Read that with `reviewtool show`.")
    attempt = (seen or item.attempts)[-1].answer.attempt
    return AgentMark(
        mark="graded", item=id, revision=item.revision, attempt=attempt, grade=given, model=model
    )


def _done(item: Item, checkpoint: str | None = None, note: str | None = None) -> AgentMark:
    closes = item.handled_through
    return AgentMark(mark="done", item=item.id, closes=closes, checkpoint=checkpoint, body=note)


def _rewrite_requests(state: State, withdrawn: Sequence[str]) -> list[RequestItem]:
    """Returns pending requests to rewrite a `withdrawn` question, if the agent has seen them."""
    return [
        item
        for item in state.requests
        if item.was_shown("quiz")
        and item.request.question
        and {item.request.question, item.request.quiz} & {*withdrawn}
    ]
