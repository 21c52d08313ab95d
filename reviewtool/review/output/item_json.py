"""Items as the JSON that agents read."""

from collections.abc import Mapping
from typing import Any

from reviewtool.anchors.anchor import Anchor, Position, Stamp
from reviewtool.diff.change import FileDiff
from reviewtool.review.layout.locator import Locator
from reviewtool.review.state.items import (
    Attempt,
    CommentItem,
    Item,
    QuestionItem,
    State,
    SuggestionItem,
)
from reviewtool.review.state.queue import Entry

Json = dict[str, Any]
Numbers = Mapping[str, int]  # of the questions in the navigator, by id


def describe_file(file: FileDiff) -> Json:
    return {
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
    }


def describe_grounding(id: str, stamp: Stamp) -> Json:
    """What a submission is told of each of its anchors."""
    fields = {"grounding", "reason", "repaired", "file", "from_line", "to_line"}
    return {"id": id, **stamp.model_dump(include=fields)}


def describe_position(position: Position) -> Json:
    stamp = position.stamp
    extras = {
        "from_col": stamp.from_col,
        "to_col": stamp.to_col,
        "area": stamp.area.model_dump() if stamp.area else None,
        "url": stamp.url,
        "reason": stamp.reason,
    }
    return {
        "kind": stamp.kind,
        "file": position.file,
        "side": position.side,
        "from_line": position.from_line,
        "to_line": position.to_line,
        "grounding": position.grounding,
        "freshness": position.freshness,
        **{name: value for name, value in extras.items() if value is not None},
    }


def describe_item(item: Item, locator: Locator, numbers: Numbers) -> Json:
    """One item in full, its key included."""
    described: Json = {"id": item.id, "item": item.kind, **_shared(item, locator.locate(item))}
    if isinstance(item, CommentItem):
        described |= {"author": item.author, "body": item.record.body, "status": item.status}
        described |= {"request": item.request.model_dump()} if item.request else {}
    elif isinstance(item, SuggestionItem):
        described |= {**_edit(item), "status": item.status, "revision": item.revision}
    elif isinstance(item, QuestionItem):
        answers = [_attempt(attempt) for attempt in item.attempts]
        described |= {**_question(item, numbers), "result": item.result, "answers": answers}
    needs = list(dict.fromkeys(ask.need for ask in item.asks if not ask.held))
    return {**described, "needs": needs, "withdrawn": item.withdrawn}


def describe_entry(entry: Entry, state: State, locator: Locator, numbers: Numbers) -> Json:
    item = entry.item
    described: Json = {"id": item.id, "need": entry.need, "body": _body(entry)}
    described |= _shared(item, locator.locate(item))
    if isinstance(item, CommentItem) and (request := item.request):
        steered = state.items.get(request.question or "")
        described |= {
            "prompt": item.record.body,
            "steer": request.steer,
            "quiz": request.quiz,
            "question": _question(steered, numbers) if isinstance(steered, QuestionItem) else None,
        }
    elif isinstance(item, SuggestionItem):
        described |= _edit(item)
        if entry.need == "reply":
            described["suggestion"] = {"id": item.id, **_edit(item), "status": item.status}
    elif isinstance(item, QuestionItem):
        answer = _attempt(item.attempts[-1]) if item.attempts else None
        described |= {
            "number": numbers.get(item.id),
            "question": _question(item, numbers),
            "answer": answer,
        }
        if entry.need == "grade":
            described["rubric"] = described["question"]["rubric"]
    return described


def _body(entry: Entry) -> str:
    item = entry.item
    if isinstance(item, CommentItem):
        return item.record.body
    if entry.need == "reply":
        return [message.body for message in item.thread if message.author == "reviewer"][-1]
    if isinstance(item, QuestionItem):
        return item.attempts[-1].answer.text or ""
    return (item.record.note or "") if isinstance(item, SuggestionItem) else ""


def _shared(item: Item, position: Position) -> Json:
    return {
        **describe_position(position),
        "code": "\n".join(position.code) if position.code else None,
        "thread": [{"author": m.author, "body": m.body, "at": m.at} for m in item.thread],
    }


def _edit(item: SuggestionItem) -> Json:
    return item.record.model_dump(include={"original", "proposed", "note"})


def _question(item: QuestionItem, numbers: Numbers) -> Json:
    fields = item.question.model_dump(mode="json", exclude={"id", *Anchor.model_fields})
    return {"id": item.id, "number": numbers.get(item.id), "revision": item.revision, **fields}


def _attempt(attempt: Attempt) -> Json:
    fields = attempt.answer.model_dump(include={"attempt", "choice", "text", "confidence", "at"})
    described = {**fields, "result": attempt.result}
    if attempt.grade and not attempt.held:
        described |= {**attempt.grade.model_dump(mode="json"), "self_graded": attempt.self_graded}
    return described
