"""What can be done on a card of any kind, and on a comment or a suggestion."""

from typing import get_args

from reviewtool.records.marks import SuggestionVerdict
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.urls import url

routes = Routes()


@routes.post("/ui/edit")
def edit(call: Call) -> Reply:
    comments.edit_comment(call.review, call.text("id"), call.text("body"), call.number("revision"))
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
    return {"toast": said, "undo": url("delete", id=id)}


@routes.post("/ui/decide")
def decide(call: Call) -> Reply:
    verdict = call.one_of("verdict", (*get_args(SuggestionVerdict), None))
    verdicts.decide(
        call.review, call.board.locator, call.text("id"), call.number("revision"), verdict
    )
    return None
