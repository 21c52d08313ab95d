"""Routes to comment, mark replies read, delay comments, give a verdict, or retry an LLM call."""

import re
from typing import get_args

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, without_span
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.records.marks import AfterApproval, ReviewVerdict
from reviewtool.review.pull_request import threads
from reviewtool.review.reviewer import after_approval, comments, verdicts
from reviewtool.review.reviewer.runs import show_me
from reviewtool.web.dom_ids import card_id
from reviewtool.web.page_state import review_digest
from reviewtool.web.picks import found_again, is_peeked_version
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.views.diff.rows import SIDES

routes = Routes()


@routes.post("/ui/comment")
def comment(ctx: Context) -> Reply:
    change, anchor = _as_seen(ctx, ctx.json("anchor", Anchor, "comment"))
    body = EXPLAIN_THIS if ctx.flag("explain") else ctx.text("body")
    is_show = ctx.flag("show")
    id = comments.add_comment(
        ctx.review,
        change,
        anchor,
        show_me(body) if is_show else body,
        ctx.send_key,
        today=ctx.page.change,
        need="run" if is_show else None,
    )
    return {"focus": card_id(id)}


def _as_seen(ctx: Context, anchor: Anchor) -> tuple[Change, Anchor]:
    """Return the diff that the reviewer saw when commenting, and the comment's position in it."""
    today, path, version = ctx.page.change, anchor.file, ctx.text("version")
    shown, lines = ctx.shown.change, re.split(r"\r?\n", ctx.text("lines"))
    is_old = anchor.side == "old" and anchor.kind != "file"
    if ctx.shown.span and (then := shown.by_path.get(path or "")):
        # Use the displayed round's or commit's diff if the full diff may lack the commented code.
        is_own = (
            ctx.shown.is_past or is_old or (anchor.kind == "file" and path not in today.by_path)
        )
        if is_own and (then.version == version or anchor.kind == "file"):
            return shown, anchor
        if is_old:
            return shown, found_again(anchor, lines, shown)
    # Relocate a comment begun in one round's diff, whose old line numbers are not the full diff's.
    if is_old and version != without_span(version):
        return today, found_again(anchor, lines, today)
    version = without_span(version)
    if not (path and version) or is_peeked_version(anchor, version, today):
        return today, anchor
    seen = ctx.live.change_showing(path, version)
    if anchor.kind == "area":
        is_current = path in today.by_path and today.by_path[path].version == version
        held = ctx.live.marked_images.showing(path, version, anchor.side)
        seen = held or (today if is_current else None)
    if seen or anchor.kind == "file":
        return seen or today, anchor
    return today, found_again(anchor, lines, today)


@routes.post("/ui/mark-image")
def mark_image(ctx: Context) -> None:
    file, change = ctx.file(), ctx.page.change
    side = ctx.one_of("side", SIDES)
    ctx.live.marked_images.hold(change, change.by_path.get(file.path, file), side)


@routes.post("/ui/seen")
def seen(ctx: Context) -> None:
    if ctx.text("id").startswith(threads.ID_PREFIX):
        ctx.access.require_judge()
        threads.mark_seen(ctx.review, ctx.text("id"), ctx.number("seq"))
    elif not ctx.review.is_gone:
        comments.mark_seen(ctx.review, ctx.text("id"), ctx.number("seq"))


@routes.post("/ui/pause")
def pause(ctx: Context) -> None:
    verdicts.set_paused(ctx.review, ctx.flag("on"))


@routes.post("/ui/finish")
def finish(ctx: Context) -> None:
    ctx.access.require_judge()
    verdict = ctx.one_of("verdict", (*get_args(ReviewVerdict), None))
    then = ctx.one_of("then", (*get_args(AfterApproval), None))
    # Read the files afresh, since the cached page state may miss a very recent edit.
    change, seen = ctx.review.change(), ctx.text("seen")
    if verdict and seen and seen != review_digest(ctx.review.state(), change):
        raise BadInput("The code has just changed. Look at it before you give a verdict on it.")
    has_choice = verdict == "approved" and after_approval.is_offered(ctx.review)
    then = then if has_choice else None
    verdicts.finish(ctx.review, verdict, change, then, body=ctx.text("body"), key=ctx.send_key)
    if has_choice:
        after_approval.remember(ctx.review, then)


@routes.post("/ui/job")
def job(ctx: Context) -> None:
    runner = ctx.live.runner
    if runner is None:
        raise BadInput("No model is attached. Start reviewtool with --agent NAME.")
    if ctx.one_of("do", ("retry", "cancel")) == "retry":
        runner.retry(ctx.text("id"))
    else:
        runner.cancel(ctx.text("id"))
