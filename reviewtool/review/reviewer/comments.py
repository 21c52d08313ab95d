"""What the reviewer writes: comments, and replies under any annotation."""

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import Grounded, ground
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change
from reviewtool.records.comment import CommentRecord, Request
from reviewtool.records.fields import fresh_ids
from reviewtool.records.marks import ReviewerMark
from reviewtool.records.payload import validate
from reviewtool.records.thread import Reply
from reviewtool.review.review import Review, Writer
from reviewtool.review.state.items import Item, Remark


def add_comment(
    review: Review, change: Change, anchor: Anchor, body: str, key: str | None = None
) -> str:
    """`change` is what the reviewer was looking at. A repeated `key` adds nothing."""
    grounded = ground(anchor, change, picked=True)
    with review.writing() as writer:
        if sent_to := writer.state.send_keys.get(key or ""):
            _edit(review, writer, sent_to, body)  # in case it was reworded before the retry
            return sent_to
        if grounded.stamp.grounding == "ungrounded":
            raise BadInput(f"{grounded.stamp.reason} Pick the place again.")
        return write_comment(review, writer, anchor, grounded, body, key=key)


def write_comment(
    review: Review,
    writer: Writer,
    anchor: Anchor,
    grounded: Grounded,
    body: str,
    *,
    key: str | None = None,
    request: Request | None = None,
) -> str:
    id = next(fresh_ids("c", writer.state.named_ids))
    fields = {**anchor.model_dump(exclude_unset=True), "id": id, "body": body}
    fields |= {"stamp": grounded.stamp, "key": key, "request": request}
    record = validate(CommentRecord, fields, "comment")
    writer.keep(grounded.snapshot)
    writer.add(review.store.comments, record)
    return id


def edit_comment(review: Review, id: str, body: str) -> None:
    with review.writing() as writer:
        _edit(review, writer, id, body)


def set_resolved(review: Review, id: str, on: bool) -> None:
    with review.writing() as writer:
        writer.state.get(id, Remark)
        writer.add(review.store.marks, ReviewerMark(mark="resolved", item=id, on=on))


def set_deleted(review: Review, id: str, on: bool) -> None:
    """Deletes a comment, cancels a request or clears away a withdrawn item. It can be undone."""
    with review.writing() as writer:
        item = writer.state.get(id, Item)
        if not item.can_be_deleted:
            raise BadInput(f"A {item.kind} cannot be deleted.")
        writer.add(review.store.marks, ReviewerMark(mark="deleted", item=id, on=on))


def add_reply(review: Review, id: str, body: str, key: str | None = None) -> None:
    message = validate(Reply, {"item": id, "body": body, "key": key}, "reply")
    with review.writing() as writer:
        item = writer.state.get(id, Item)
        if item.can_be_deleted and item.dismissed:
            raise BadInput(f"That {item.kind} was deleted.")
        # Text that was reworded before the retry is new, whatever its key.
        sent = key in writer.state.send_keys and any(m.body == message.body for m in item.thread)
        if not sent:
            writer.add(review.store.replies, message)


def _edit(review: Review, writer: Writer, id: str, body: str) -> None:
    item = writer.state.get(id, Remark)
    if (item.kind, item.author) != ("comment", "reviewer"):
        raise BadInput("Only your own comments can be edited.")
    fields = {**item.record.model_dump(exclude_unset=True), "body": body}
    record = validate(CommentRecord, fields, "comment")
    if record.body != item.record.body:
        writer.add(review.store.comments, record)
