"""Takes in the agent's comments and suggestions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from reviewtool.anchors.anchor import Stamp
from reviewtool.anchors.grounding import Grounded
from reviewtool.records.comment import Comment, CommentRecord
from reviewtool.records.fields import fresh_ids
from reviewtool.records.payload import refusal, validate_each
from reviewtool.records.suggestion import Suggestion, SuggestionRecord
from reviewtool.review.agent.ids import id_problem
from reviewtool.review.agent.request_match import request_for_suggestions, request_problem
from reviewtool.review.layout.locator import ground_annotation
from reviewtool.review.output.item_json import Json, describe_grounding
from reviewtool.review.review import Review
from reviewtool.review.state.items import SuggestionItem
from reviewtool.review.state.state import State

A = TypeVar("A", Comment, Suggestion)


def submit_comments(review: Review, payload: list[Any]) -> Json:
    comments, grounded = _take_in(review, Comment, payload, "comment")
    with review.writing() as writer:
        ids = _ids(writer.state, comments, "comment", "a")
        records = [
            CommentRecord(**{**comment.model_dump(exclude_unset=True), "id": id}, stamp=each.stamp)
            for id, comment, each in zip(ids, comments, grounded, strict=True)
        ]
        writer.keep(*(each.snapshot for each in grounded))
        writer.add(review.store.agent_comments, *records)
    return {"review": review.id, "comments": _report(ids, grounded)}


def submit_suggestions(review: Review, payload: list[Any]) -> Json:
    suggestions, grounded = _take_in(review, Suggestion, payload, "suggestion")
    with review.writing() as writer:
        state = writer.state
        ids = _ids(state, suggestions, "suggestion", "s")
        files = {each.stamp.file for each in grounded}
        records = [
            _suggestion_record(state, id, suggestion, each.stamp, files)
            for id, suggestion, each in zip(ids, suggestions, grounded, strict=True)
        ]
        writer.keep(*(each.snapshot for each in grounded))
        writer.add(review.store.suggestions, *records)
    return {"review": review.id, "suggestions": _report(ids, grounded)}


def _take_in(
    review: Review, model: type[A], payload: list[Any], kind: str
) -> tuple[list[A], list[Grounded]]:
    valid, problems = validate_each(model, payload, kind)
    if problems := problems + _id_problems(review.state(), valid, kind):
        raise refusal(kind, problems)
    change = review.change()
    return list(valid.values()), [ground_annotation(each, change) for each in valid.values()]


def _id_problems(state: State, items: dict[int, A], kind: str) -> list[str]:
    uses = Counter(item.id for item in items.values() if item.id)
    return [
        f"{kind} {index + 1}: {problem}"
        for index, item in items.items()
        for problem in (
            id_problem(state, item.id, kind),
            request_problem(state, getattr(item, "request", None), "suggest"),
            item.id and uses[item.id] > 1 and f"id: {item.id} is given twice",
        )
        if problem
    ]


def _ids(state: State, items: Sequence[A], kind: str, prefix: str) -> list[str]:
    # Again, since another command may have taken an id meanwhile.
    if problems := _id_problems(state, dict(enumerate(items)), kind):
        raise refusal(kind, problems)
    fresh = fresh_ids(prefix, {*state.named_ids, *(item.id for item in items if item.id)})
    return [item.id or next(fresh) for item in items]


def _suggestion_record(
    state: State, id: str, suggestion: Suggestion, stamp: Stamp, files: set[str | None]
) -> SuggestionRecord:
    before = state.find(id, SuggestionItem)
    record = SuggestionRecord(**{**suggestion.model_dump(exclude_unset=True), "id": id})
    update: dict[str, Any] = {"stamp": stamp}
    if before:
        revised = before.record.substance() != record.substance()
        if revised and (obstacle := before.obstacle()):
            raise refusal("suggestion", [obstacle])
        update["revision"] = before.revision + revised
        if not revised and stamp.grounding != "ok":
            update["stamp"] = before.record.stamp
    if (before is None or suggestion.request) and (
        request := request_for_suggestions(state, suggestion.request, files)
    ):
        update |= {"request": request.id, "closes": request.handled_through or 0}
    return record.model_copy(update=update)


def _report(ids: list[str], grounded: list[Grounded]) -> list[Json]:
    return [describe_grounding(id, each.stamp) for id, each in zip(ids, grounded, strict=True)]
