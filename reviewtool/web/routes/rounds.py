"""Routes that show the edits made for a comment, and ask the agent to restore a file."""

from reviewtool.base.errors import BadInput
from reviewtool.review.reviewer.restore import ask_to_restore
from reviewtool.review.state.items import CommentItem
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.spans import span_page
from reviewtool.web.views.rounds import done_view

routes = Routes()


@routes.get("/ui/what-changed")
def what_changed(ctx: Context) -> Reply:
    item = ctx.page.state.get(ctx.text("id"), CommentItem)
    page = span_page(ctx.page, f"done-{item.id}")
    if page is None:
        raise BadInput("It is not known what changed for this comment.")
    own = ctx.page.locator.locate(item).file
    return ctx.render("rounds/done.html", done=done_view(page, own))


@routes.post("/ui/restore")
def restore(ctx: Context) -> Reply:
    number = ctx.number("round")
    round = next((each for each in ctx.page.state.rounds if each.number == number), None)
    if round is None or round.given is None:
        raise BadInput(f"Round {number} has no verdict.")
    ask_to_restore(ctx.review, ctx.page.change, round, ctx.file().path)
    return {"toast": "The agent is asked to put it back."}
