"""Routes to edit, reply to, resolve or delete a comment, and to accept or reject a suggestion."""

from typing import get_args

from reviewtool.records.marks import SuggestionVerdict
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.urls import url

routes = Routes()


@routes.post("/ui/edit")
def edit(ctx: Context) -> None:
    comments.edit_comment(ctx.review, ctx.text("id"), ctx.text("body"), ctx.number("revision"))


@routes.post("/ui/reply")
def reply(ctx: Context) -> None:
    comments.add_reply(ctx.review, ctx.text("id"), ctx.text("body"), ctx.send_key)


@routes.post("/ui/resolve")
def resolve(ctx: Context) -> None:
    comments.set_resolved(ctx.review, ctx.text("id"), ctx.flag("on"))


@routes.post("/ui/delete")
def delete(ctx: Context) -> Reply:
    id = ctx.text("id")
    comments.set_deleted(ctx.review, id, ctx.flag("on"))
    if not ctx.flag("on"):
        return {"focus": card_id(id)}
    item = ctx.review.state().items[id]
    said = "Request cancelled" if item.kind == "request" else f"{item.kind.capitalize()} deleted"
    return {"toast": said, "undo": url("delete", id=id)}


@routes.post("/ui/decide")
def decide(ctx: Context) -> None:
    verdict = ctx.one_of("verdict", (*get_args(SuggestionVerdict), None))
    verdicts.decide(ctx.review, ctx.page.locator, ctx.text("id"), ctx.number("revision"), verdict)
