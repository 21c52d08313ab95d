"""Commenting, replying, deciding and finishing."""

from typing import get_args

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.records.marks import ReviewVerdict, SuggestionVerdict
from reviewtool.records.payload import only_item, read_payload, validate
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.templates import ui

routes = Routes()


@routes.post("/ui/comment")
def comment(call: Call) -> Reply:
    fields = only_item(read_payload(call.text("anchor").encode()), "anchor")
    anchor = validate(Anchor, fields, "comment")
    # The lines are those that the reviewer saw, even if the agent has edited the file since.
    seen = call.live.change_showing(anchor.file, call.text("version")) if anchor.file else None
    if seen:
        anchor = validate(Anchor, {**fields, "quote": None}, "comment")
    key = call.text("key") or None
    id = comments.add_comment(
        call.review, seen or call.board.change, anchor, call.text("body"), key
    )
    return {"focus": card_id(id)}


@routes.post("/ui/edit")
def edit(call: Call) -> Reply:
    comments.edit_comment(call.review, call.text("id"), call.text("body"))
    return None


@routes.post("/ui/reply")
def reply(call: Call) -> Reply:
    comments.add_reply(call.review, call.text("id"), call.text("body"), call.text("key") or None)
    return None


@routes.post("/ui/resolve")
def resolve(call: Call) -> Reply:
    comments.set_resolved(call.review, call.text("id"), call.flag("on"))
    return None


@routes.post("/ui/delete")
def delete(call: Call) -> Reply:
    id = call.text("id")
    comments.set_deleted(call.review, id, call.flag("on"))
    if not call.flag("on"):
        return {"focus": card_id(id)}
    item = call.review.state().items[id]
    said = "Request cancelled" if item.kind == "request" else f"{item.kind.capitalize()} deleted"
    return {"toast": said, "undo": ui("delete", id=id)}


@routes.post("/ui/decide")
def decide(call: Call) -> Reply:
    verdict = call.one_of("verdict", (*get_args(SuggestionVerdict), None))
    verdicts.decide(
        call.review, call.board.locator, call.text("id"), call.number("revision"), verdict
    )
    return None


@routes.post("/ui/viewed")
def viewed(call: Call) -> Reply:
    path = call.file().path
    seen = call.live.change_showing(path, call.text("version"))
    if seen is None and call.flag("on"):
        raise BadInput("The file has changed since it was shown. Look at it again.")
    verdicts.set_viewed(call.review, seen or call.board.change, path, call.flag("on"))
    return None


@routes.post("/ui/pause")
def pause(call: Call) -> Reply:
    verdicts.set_paused(call.review, call.flag("on"))
    return None


@routes.post("/ui/finish")
def finish(call: Call) -> Reply:
    verdict = call.one_of("verdict", (*get_args(ReviewVerdict), None))
    if verdict and call.text("body").strip():
        whole, key = Anchor(kind="file"), call.text("key") or None
        comments.add_comment(call.review, call.board.change, whole, call.text("body"), key)
    verdicts.finish(call.review, verdict)
    return None
