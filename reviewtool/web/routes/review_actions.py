"""Commenting, pausing and finishing."""

from typing import get_args

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.records.marks import ReviewVerdict
from reviewtool.records.payload import only_item, read_payload, validate
from reviewtool.review.reviewer import comments, verdicts
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.call import Call, Reply, Routes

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


@routes.post("/ui/job")
def job(call: Call) -> Reply:
    runner = call.live.runner
    if runner is None:
        raise BadInput("No model is attached. Start reviewtool with --agent NAME.")
    if call.one_of("do", ("retry", "cancel")) == "retry":
        runner.retry(call.text("id"))
        return None
    runner.cancel(call.text("id"))
    return {"toast": "Stopped. It is still queued: Retry is under the agent's status."}
