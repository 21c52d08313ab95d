"""Formats comments, suggestions and quiz questions as the JSON that agents read."""

from collections.abc import Mapping

from reviewtool.anchors.anchor import Position, Stamp
from reviewtool.diff.change import FileDiff
from reviewtool.records.comment import Restore
from reviewtool.records.tour import TourRecord
from reviewtool.review.layout.chapters import Chapters
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import Card, Slot
from reviewtool.review.output.pictures import pictures_json
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.presenters.base import Json as Json
from reviewtool.review.output.presenters.question import question_with_key
from reviewtool.review.state.items import CommentItem, Item
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import QueueEntry
from reviewtool.review.state.state import State

Numbers = Mapping[str, int]  # the number of each question on the page, by id


def describe_file(file: FileDiff) -> Json:
    return {
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
    }


def describe_grounding(id: str, stamp: Stamp) -> Json:
    return {"id": id, **describe_stamp(stamp)}


def describe_stamp(stamp: Stamp) -> Json:
    return stamp.model_dump(
        include={"grounding", "reason", "repaired", "file", "from_line", "to_line"}
    )


def describe_tour(tour: TourRecord, today: Chapters) -> Json:
    return {
        "title": tour.title,
        "summary": tour.summary,
        "chapters": [
            {"title": chapter.title, "files": [file.path for file in files]}
            for chapter, files in today.chapters
        ],
        "left_out": [file.path for file in today.left_out],
        "edited": [file.path for file in today.edited],
    }


def describe_position(position: Position) -> Json:
    stamp = position.stamp
    # For a comment on a web page's element, only a browser can tell if the element still exists.
    is_pin = (stamp.selector or stamp.text) and position.freshness != "outdated"
    extras = {
        "from_col": stamp.from_col,
        "to_col": stamp.to_col,
        "area": stamp.area.model_dump() if stamp.area else None,
        "url": stamp.url,
        "selector": stamp.selector,
        "text": stamp.text,
        "viewport": stamp.viewport.model_dump() if stamp.viewport else None,
        "reason": stamp.reason,
    }
    return {
        "kind": stamp.kind,
        "file": position.file,
        "side": position.side,
        "from_line": position.from_line,
        "to_line": position.to_line,
        "grounding": position.grounding,
        "freshness": "unknown" if is_pin else position.freshness,
        **{name: value for name, value in extras.items() if value is not None},
    }


def describe_item(item: Item, locator: Locator, numbers: Numbers) -> Json:
    """Returns a comment, suggestion or question as JSON, including a question's correct answer."""
    shown = presenter(Card(item, locator.locate(item), Slot(), numbers.get(item.id)))
    needs = list(dict.fromkeys(ask.need for ask in item.asks if not ask.held))
    described = {"id": item.id, "item": shown.family, **_shared(item, locator)}
    return {**described, **shown.item_json(), "needs": needs, "withdrawn": item.withdrawn}


def describe_entry(entry: QueueEntry, state: State, locator: Locator, numbers: Numbers) -> Json:
    def question_json(id: str | None) -> Json | None:
        question = state.find(id, QuestionItem)
        return question_with_key(question, numbers.get(question.id)) if question else None

    item = entry.item
    shown = presenter(Card(item, locator.locate(item), Slot(), numbers.get(item.id)))
    own = shown.entry_json(entry.need, question_json)
    described = {"id": item.id, "need": entry.need, "body": own["body"]}
    return {**described, **_shared(item, locator), **own}


def _shared(item: Item, locator: Locator) -> Json:
    position, see = locator.locate(item), [describe_position(locator.follow(s)) for s in item.see]
    restore = item.record.restore if isinstance(item, CommentItem) else None
    return {
        **({"restore": _restore(restore, item, locator)} if restore else {}),
        **describe_position(position),
        "code": "\n".join(position.code) if position.code else None,
        "thread": [{"author": m.author, "body": m.body, "at": m.at} for m in item.thread],
        **({"see": see} if see else {}),
        **({"pictures": pictures} if (pictures := pictures_json(item, locator.store)) else {}),
    }


def _restore(restore: Restore, item: Item, locator: Locator) -> Json:
    """Returns JSON for a request to restore a file. A null `text` means to delete the file."""
    data = locator.store.load_bytes(restore.snapshot) if restore.snapshot else None
    text = {"text": None if data is None else data.decode()}
    return {
        "round": restore.round,
        "file": restore.former_path or item.anchor.file,
        **(text if data is not None or not restore.snapshot else {}),
        **({} if restore.executable is None else {"executable": restore.executable}),
    }
