"""Validates and stores the agent's comments and suggestions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.comment import Comment, CommentRecord
from reviewtool.records.fields import fresh_ids
from reviewtool.records.payload import refusal, validate_each
from reviewtool.records.suggestion import Suggestion, SuggestionRecord
from reviewtool.review.agent.claims import Claims, every_grounding, grounding_report
from reviewtool.review.agent.ids import id_problem
from reviewtool.review.agent.request_match import request_for_suggestions, request_problem
from reviewtool.review.agent.strict import refuse_if_unsound
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.items import SuggestionItem
from reviewtool.review.state.state import State

A = TypeVar("A", Comment, Suggestion)


def submit_comments(
    review: Review, payload: list[Any], *, strict: bool = False, pictures: Sequence[bytes] = ()
) -> Json:
    comments, claims = _validated(review, Comment, payload, "comment")
    with review.writing() as writer:
        ids = _ids(writer.state, comments, "comment", "a")
        report = {"review": review.id, **_report("comments", ids, claims)}
        if strict:
            refuse_if_unsound("comment", report, report["comments"])
        writer.keep(*pictures, *(each.snapshot for each in every_grounding(claims)))
        writer.add(review.store.agent_comments, *map(_comment_record, ids, comments, claims))
    return report


def submit_suggestions(review: Review, payload: list[Any]) -> Json:
    suggestions, claims = _validated(review, Suggestion, payload, "suggestion")
    with review.writing() as writer:
        state = writer.state
        ids = _ids(state, suggestions, "suggestion", "s")
        files = {each.own.stamp.file for each in claims}
        records = [
            _suggestion_record(state, id, suggestion, each.own.stamp, files)
            for id, suggestion, each in zip(ids, suggestions, claims, strict=True)
        ]
        writer.keep(*(each.own.snapshot for each in claims))
        writer.add(review.store.suggestions, *records)
    return {"review": review.id, **_report("suggestions", ids, claims)}


def _validated(
    review: Review, model: type[A], payload: list[Any], kind: str
) -> tuple[list[A], list[Claims]]:
    valid, problems = validate_each(model, payload, kind)
    if problems := problems + _id_problems(review.state(), valid, kind):
        raise refusal(kind, problems)
    change = review.change()
    return list(valid.values()), [Claims.of(each, change) for each in valid.values()]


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
    # Check again under the lock, since another command may have taken an id meanwhile.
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


def _comment_record(id: str, comment: Comment, claims: Claims) -> CommentRecord:
    fields = {**comment.model_dump(exclude_unset=True), "id": id, "stamp": claims.own.stamp}
    return CommentRecord(**fields, see_stamps=claims.see_stamps)


def _report(name: str, ids: list[str], claims: list[Claims]) -> Json:
    stamps = ((each.own.stamp, each.see_stamps) for each in claims)
    return grounding_report(name, dict(zip(ids, stamps, strict=True)))
