"""Commenting, reading replies, pausing, finishing and steering the model."""

import re
from typing import get_args

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, Side, without_span
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.records.marks import ReviewVerdict
from reviewtool.records.payload import only_item, read_payload, validate
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.web.board import stamp_of
from reviewtool.web.dom_ids import card_id
from reviewtool.web.picks import found_again, is_peeked_version
from reviewtool.web.routes.call import Call, Reply, Routes

routes = Routes()


@routes.post("/ui/comment")
def comment(call: Call) -> Reply:
    fields = only_item(read_payload(call.text("anchor").encode()), "anchor")
    anchor = validate(Anchor, fields, "comment")
    change, anchor = _as_seen(call, anchor)
    body = EXPLAIN_THIS if call.flag("explain") else call.text("body")
    key, today = call.text("key") or None, call.board.change
    id = comments.add_comment(call.review, change, anchor, body, key, today=today)
    return {"focus": card_id(id)}


def _as_seen(call: Call, anchor: Anchor) -> tuple[Change, Anchor]:
    """The place is the one that the reviewer saw, even if the agent has edited the file since."""
    today, path, version = call.board.change, anchor.file, call.text("version")
    shown, lines = call.shown.change, re.split(r"\r?\n", call.text("lines"))
    if call.shown.span and (then := shown.by_path.get(path or "")):
        # A span has old lines of its own, and files that the whole change no longer has.
        is_old = anchor.side == "old" and anchor.kind != "file"
        is_own = (
            call.shown.is_past or is_old or (anchor.kind == "file" and path not in today.by_path)
        )
        if is_own and (then.version == version or anchor.kind == "file"):
            return shown, anchor
        if is_old:
            return shown, found_again(anchor, lines, shown)
    version = without_span(version)
    if not (path and version) or is_peeked_version(anchor, version, today):
        return today, anchor
    seen = call.live.change_showing(path, version)
    if anchor.kind == "area":
        is_current = path in today.by_path and today.by_path[path].version == version
        held = call.live.marked_images.showing(path, version, anchor.side)
        seen = held or (today if is_current else None)
    if seen or anchor.kind == "file":
        return seen or today, anchor
    return today, found_again(anchor, lines, today)


@routes.post("/ui/mark-image")
def mark_image(call: Call) -> Reply:
    sides: tuple[Side, ...] = ("new", "old")
    call.live.marked_images.hold(
        call.board.change,
        call.board.change.by_path.get(call.file().path, call.file()),
        call.one_of("side", sides),
    )
    return None


@routes.post("/ui/seen")
def seen(call: Call) -> Reply:
    if not call.review.is_gone:
        comments.mark_seen(call.review, call.text("id"), call.number("seq"))
    return None


@routes.post("/ui/pause")
def pause(call: Call) -> Reply:
    verdicts.set_paused(call.review, call.flag("on"))
    return None


@routes.post("/ui/finish")
def finish(call: Call) -> Reply:
    verdict = call.one_of("verdict", (*get_args(ReviewVerdict), None))
    change, seen = call.review.change(), call.text("seen")  # the board may be a moment behind
    if verdict and seen and seen != stamp_of(call.review.state(), change):
        raise BadInput("The code has just changed. Look at it before you give a verdict on it.")
    if verdict and call.text("body").strip():
        whole, key = Anchor(kind="file"), call.text("key") or None
        comments.add_comment(call.review, change, whole, call.text("body"), key)
    verdicts.finish(call.review, verdict, change)
    return None


@routes.post("/ui/job")
def job(call: Call) -> Reply:
    runner = call.live.runner
    if runner is None:
        raise BadInput("No model is attached. Start reviewtool with --agent NAME.")
    if call.one_of("do", ("retry", "cancel")) == "retry":
        runner.retry(call.text("id"))
        return None
    runner.cancel(call.text("id"))
    return None
