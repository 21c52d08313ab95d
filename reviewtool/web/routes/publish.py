"""Routes for a pull request: its threads, its checks, and publishing a review to it."""

from typing import get_args

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.pull_request import threads
from reviewtool.sources.github.reading import CheckOutcome
from reviewtool.web.routes.context import Context, Reply, Routes

routes = Routes()


@routes.post("/ui/thread/send")
def send_on(ctx: Context) -> None:
    ctx.access.require_judge()
    threads.send_on(ctx.review, ctx.page.change, ctx.text("id"), ctx.text("version"))


@routes.post("/ui/thread/reply")
def draft_reply(ctx: Context) -> None:
    ctx.access.require_judge()
    threads.draft_reply(ctx.review, ctx.text("id"), ctx.text("body"))


@routes.post("/ui/thread/resolve")
def resolve_thread(ctx: Context) -> None:
    ctx.access.require_judge()
    threads.set_resolving(ctx.review, ctx.text("id"), ctx.flag("on"))


@routes.get("/ui/checks")
def checks(ctx: Context) -> Reply:
    if (fetched := ctx.page.pull_request.fetched) is None:
        raise BadInput("This review has no pull request.")
    return ctx.render(
        "pull_request/checks.html",
        pull_request=fetched.pull_request,
        checks=sorted(fetched.checks, key=lambda each: get_args(CheckOutcome).index(each.outcome)),
        problem=fetched.problem,
    )


@routes.get("/ui/publish")
def sheet(ctx: Context) -> Reply:
    return ctx.render("pull_request/publish.html", scorecard=ctx.flag("scorecard"))


@routes.get("/ui/publish/preview")
def preview(ctx: Context) -> Reply:
    """Lists what would be published, with checkboxes. A refresh keeps the reviewer's choices."""
    from reviewtool.review.pull_request import attempts, publishing
    from reviewtool.review.pull_request.proposal import SCORECARD
    from reviewtool.review.reviewer.scorecard import scorecard_comment

    placement = ctx.page.placement
    try:
        ctx.access.require_judge()
        proposal = publishing.propose(ctx.review, placement)
    except ReviewError as error:
        if ctx.has("destination"):
            raise
        scorecard = scorecard_comment(placement) if ctx.flag("scorecard") else None
        return ctx.render("pull_request/obstacle.html", obstacle=str(error), scorecard=scorecard)
    shown = ctx.text("shown").split()
    ticks = {str(each).rpartition(" ")[0] for each in ctx.fields.getlist("part")}
    first = [
        part.key
        for part in proposal.parts
        if part.is_ticked or (part.label == SCORECARD and ctx.flag("scorecard"))
    ]
    is_blocked = attempts.foreign_draft(proposal.saved, proposal.fetched)
    return ctx.render(
        "pull_request/preview.html",
        pull_request=proposal.fetched.pull_request,
        is_own=proposal.fetched.conversation.is_own,
        shows_head=proposal.shows_head,
        destination=proposal.destination,
        obstacle=publishing.PENDING if is_blocked else None,
        parts=proposal.parts,
        ticked=ticks.union(key for key in first if key not in shown),
    )


@routes.post("/ui/publish")
def publish(ctx: Context) -> Reply:
    from reviewtool.review.pull_request.publishing import publish

    ctx.access.require_judge()
    ticked = list(map(str, ctx.fields.getlist("part")))
    publish(ctx.review, ctx.page.placement, ctx.text("destination"), ticked)
    return {"toast": "Published to the pull request"}
