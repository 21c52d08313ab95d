"""Adds, edits, resolves and deletes the reviewer's comments, and adds their replies to threads."""

from collections.abc import Callable
from itertools import count
from typing import Literal

from reviewtool.anchors.anchor import Anchor, Position
from reviewtool.anchors.elsewhere import ground_anywhere
from reviewtool.anchors.grounding import Grounded
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change
from reviewtool.records.comment import CommentRecord
from reviewtool.records.fields import digest_of, fresh_ids
from reviewtool.records.marks import ReviewerMark
from reviewtool.records.payload import validate
from reviewtool.records.thread import Reply
from reviewtool.review.layout.locator import Locator
from reviewtool.review.review import Review, Writer
from reviewtool.review.rounds.on_screen import note_shown
from reviewtool.review.state.items import Item, Remark, RequestItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State


def add_comment(
    review: Review,
    change: Change,
    anchor: Anchor,
    body: str,
    key: str | None = None,
    question: str | None = None,
    today: Change | None = None,
    *,
    once: str | None = None,
    need: Literal["run"] | None = None,
) -> str:
    """Adds a comment on `change`, the diff that was on screen, and returns the comment's id.

    `key` and `once` are idempotency keys. A second call with the same `once` adds nothing. With the
    same `key`, it adds nothing only if the commented lines and the text are the same too.
    """
    checkpoint = note_shown(review, today or change)
    grounded = ground_anywhere(anchor, change)
    key = once or _send_key(key, question or anchor.model_dump(exclude={"quote"}), body)
    with review.writing() as writer:
        if sent_to := writer.state.send_keys.get(key or ""):
            return sent_to
        if grounded.stamp.grounding == "ungrounded":
            raise BadInput(f"{grounded.stamp.reason} Pick the place again.")
        return write_comment(
            review,
            writer,
            anchor,
            grounded,
            body,
            key=key,
            question=question,
            checkpoint=checkpoint,
            need=need,
        )


def write_verdict_comment(
    review: Review,
    writer: Writer,
    change: Change,
    body: str,
    key: str | None,
    checkpoint: str | None,
) -> None:
    """Adds the summary comment sent with a verdict, unless its idempotency `key` was used."""
    anchor = Anchor(kind="file")
    key = _send_key(key, anchor.model_dump(exclude={"quote"}), body)
    if key not in writer.state.send_keys:
        grounded = ground_anywhere(anchor, change)
        write_comment(review, writer, anchor, grounded, body, key=key, checkpoint=checkpoint)


def object_to(review: Review, locator: Locator, id: str, body: str, key: str | None = None) -> str:
    """Adds a comment on the code that quiz question `id` is about, and returns the comment's id."""
    item = review.state().get(id, QuestionItem)
    if not any(attempt.has_verdict for attempt in item.attempts):
        raise BadInput("Answer the question first.")  # the location may reveal the answer
    places = [*locator.targets(item), locator.locate(item)]
    position = next((place for place in places if place.is_inline), places[-1])
    return add_comment(review, locator.change, anchor_at(position, locator.change), body, key, id)


def anchor_at(position: Position, change: Change) -> Anchor:
    """Returns where to attach a comment on `position`: its lines, its file or the whole diff."""
    file = position.file if position.file in change.by_path else None
    if position.stamp.kind == "region":
        return Anchor(**position.stamp.model_dump(include=set(Anchor.model_fields)))
    if not position.is_inline:
        return Anchor(kind="file", file=file)
    if position.stamp.area:
        return Anchor(kind="area", file=file, side=position.side, area=position.stamp.area)
    return Anchor(
        file=file, side=position.side, from_line=position.from_line, to_line=position.to_line
    )


def write_comment(
    review: Review,
    writer: Writer,
    anchor: Anchor,
    grounded: Grounded,
    body: str,
    *,
    id: str | None = None,
    **extras: object,
) -> str:
    id = id or next(fresh_ids("c", writer.state.named_ids))
    fields = {**anchor.model_dump(exclude_unset=True), "id": id, "body": body}
    record = validate(CommentRecord, {**fields, "stamp": grounded.stamp, **extras}, "comment")
    writer.keep(grounded.snapshot)
    writer.add(review.store.comments, record)
    return id


def edit_comment(review: Review, id: str, body: str, revision: int | None = None) -> None:
    """Edits a comment. `revision` is the version that was edited, to detect a conflicting edit."""
    with review.writing() as writer:
        item = writer.state.get(id, Remark)
        if (item.kind, item.author) != ("comment", "reviewer") or item.record.remote:
            raise BadInput("Only your own comments can be edited.")
        if revision not in (None, item.record.seq) and body.split() != item.record.body.split():
            raise BadInput(
                "This comment was changed while you edited it, and now reads as above. "
                "Save again to replace that with your text."
            )
        fields = {**item.record.model_dump(exclude_unset=True), "body": body}
        record = validate(CommentRecord, fields, "comment")
        if record.body != item.record.body:
            writer.add(review.store.comments, record)


def set_resolved(review: Review, id: str, on: bool) -> None:
    with review.writing() as writer:
        writer.state.get(id, Remark)
        writer.add(review.store.marks, ReviewerMark(mark="resolved", item=id, on=on))


def set_deleted(review: Review, id: str, on: bool) -> None:
    with review.writing() as writer:
        item = writer.state.get(id, Item)
        if not item.can_be_deleted:
            raise BadInput(f"A {item.kind} cannot be deleted.")
        request = None if on else writer.state.find(id, RequestItem)
        if request and request.dismissed and writer.state.pending(request.topic):
            raise BadInput("You have asked for that again since, so it is queued already.")
        writer.add(review.store.marks, ReviewerMark(mark="deleted", item=id, on=on))


def add_reply(review: Review, id: str, body: str, key: str | None = None) -> None:
    fields = {"item": id, "body": body, "key": _send_key(key, id, body)}
    message = validate(Reply, fields, "reply")
    with review.writing() as writer:
        item = writer.state.get(id, Item)
        if item.can_be_deleted and item.dismissed:
            raise BadInput(f"That {item.kind} was deleted.")
        if message.key not in writer.state.send_keys:
            writer.add(review.store.replies, message)


def mark_seen(review: Review, id: str, seq: int) -> None:
    """Marks the agent's replies in thread `id` read, unless one is later than log entry `seq`."""
    with review.writing() as writer:
        unread = writer.state.get(id, Item).unread
        if unread and seq >= unread:
            writer.add(review.store.marks, ReviewerMark(mark="seen", item=id, through=unread))


def is_stored(state: State, key: str) -> bool:
    """Whether a comment or reply that was sent with the idempotency key `key` has been stored."""
    start = digest_of(key)
    return any(each.startswith(start) for each in state.send_keys)


def one_tap_key(state: State, topic: str, is_spent: Callable[[Item], bool]) -> str:
    """Returns the idempotency key for a button that sends a ready-made comment about `topic`.

    The key stays the same, so repeated clicks add nothing, until `is_spent` is true of the comment
    that was sent. A new key then allows another comment.
    """
    keys = (f"{topic}-{number}" for number in count())
    sent = ((key, state.find(state.send_keys.get(key), Item)) for key in keys)
    return next(key for key, comment in sent if not (comment and is_spent(comment)))


def _send_key(key: str | None, *sent: object) -> str | None:
    """Hashes an idempotency key with the content, so new text is not taken for a retry."""
    return key and digest_of(key) + digest_of(*sent)
