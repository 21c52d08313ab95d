"""Shows Claude Code's plan-mode plan as a review, and sends the verdict back to Claude Code.

Claude Code shows its own approval dialog meanwhile, and whichever is answered first decides. If
this hook fails, it prints nothing, and the user still has that dialog.
"""

import re
from pathlib import Path

from reviewtool.base import limits
from reviewtool.base.errors import ReviewError
from reviewtool.hooks import news
from reviewtool.hooks.event import SIGNATURE, Event
from reviewtool.hooks.opening import serve
from reviewtool.hooks.waiter import polls
from reviewtool.hooks.words import take_review
from reviewtool.review.agent import replies
from reviewtool.review.agent.shown import mark_shown, note_verdict_shown, was_verdict_shown
from reviewtool.review.layout.locator import Locator
from reviewtool.review.review import Review
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.review.root import root_or_none
from reviewtool.review.rounds.spans import changed_since_verdict
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.queue import QueueEntry
from reviewtool.server.record import read_record
from reviewtool.sources.targets.target import Target
from reviewtool.store.catalogue import new_store, opening
from reviewtool.store.conversations import Conversation
from reviewtool.store.data_folder import key_of
from reviewtool.store.durable import StoreError, read_file
from reviewtool.store.locks import holding
from reviewtool.store.presence import is_served

# The file that holds the text of the agent's plan, in the review's folder.
_PLAN = "plan.md"


def review_plan(event: Event, conversation: Conversation, pid: int) -> None:
    given = event.fields["tool_input"]
    plan = given["plan"].encode() if isinstance(given, dict) else b""
    if not 0 < len(plan.strip()) <= limits.FILE_BYTES:
        return
    # Record that the agent awaits approval. This makes a hook that waits on an older plan exit.
    conversation.note("planning", pid)
    asked_at = conversation.noted_at
    with holding(conversation.plan_lock, 5, StoreError("An earlier draft's hook is stuck.")):
        review = _publish(plan, Path(event.folders[0]), conversation)
        for _ in polls():
            is_answered = conversation.noted_at != asked_at or conversation.has_gone()
            if is_answered or not _is_open(review):
                return
            if decision := _decision(review, given):
                conversation.note("working")
                event.answer(decision=decision)
                return


def note_accepted(conversation: Conversation) -> None:
    """Marks the plan's review as approved, after the user accepted the plan in the terminal."""
    if review := _open_plan(conversation):
        finish(review, "approved")
        note_verdict_shown(review, review.state())


def _is_open(review: Review) -> bool:
    """Whether the review is being served, or will be again when the server restarts."""
    key = key_of(review.store.places.trusted)
    return is_served(review.store) or key in read_record().get("open", {})


def _open_plan(conversation: Conversation) -> Review | None:
    plans = (news.review_at(data) for data in conversation.reviews() if (data / _PLAN).exists())
    return next((each for each in plans if each.state().verdict != "approved"), None)


def _publish(plan: bytes, folder: Path, conversation: Conversation) -> Review:
    earlier = _open_plan(conversation)
    review = earlier or _new_review(root_or_none(folder) or folder)
    data = review.store.places.trusted
    is_redrafted = read_file(data / _PLAN) != plan
    review.store.write_file(_PLAN, plan)
    heading = re.search(r"^#+ +(?:Plan\b:? *)?(.*)", plan.decode(), re.MULTILINE)
    label = f"Plan: {heading[1][:100]}".removesuffix(": ") if heading else "Plan"
    review.retarget(Target("plain", label=label, paths=(str(data.resolve() / _PLAN),)))
    take_review(conversation, data)
    # Start a new round of review only if the agent was told of the "changes requested" verdict.
    if review.state().verdict == "changes-requested" and was_verdict_shown(review):
        returned = [each.item.id for each in _comments(review) if each.item.was_shown(each.need)]
        if returned and is_redrafted:
            replies.done(review, returned)
        replies.ready(review)
    serve(review.store, in_browser=earlier is None)
    return review


def _new_review(root: Path) -> Review:
    with opening():
        store = new_store(root, "plan", {"target": Target("plain").to_json()})
        store.update_meta()
    return Review(root, store)


def _decision(review: Review, given: object) -> dict[str, object] | None:
    state = review.state()
    verdict = state.verdict
    note_verdict_shown(review, state)
    if verdict == "approved":
        if changed_since_verdict(review, state, review.change()):
            raise ReviewError("What was approved is an earlier draft.")
        # Claude Code ignores an "allow" that does not repeat the tool's input.
        return {"behavior": "allow", "updatedInput": given}
    comments = _comments(review)
    if verdict:
        mark_shown(review, comments)
        lead = "The user asks for changes to the plan. Revise it, and present it again."
        locator = Locator(review.store, review.change())
        told = "\n\n".join([lead, *(_comment_text(each, locator) for each in comments)])
    else:
        told = "The user has not decided yet. Present the plan again afterwards."
    others = [
        e for e in news.entries(review) if e not in comments and e.last > (e.item.shown or -1)
    ]
    if others:
        # Mark the reviewer's requests as shown to the agent. Otherwise, if it ignored them, every
        # later plan would be denied because of them.
        mark_shown(review, others)
        told += f"\n\n{news.work_notice(review)}"
    return {"behavior": "deny", "message": f"{SIGNATURE} {told}"} if verdict or others else None


def _comments(review: Review) -> list[QueueEntry]:
    return [each for each in news.entries(review) if isinstance(each.item, CommentItem)]


def _comment_text(entry: QueueEntry, locator: Locator) -> str:
    item = entry.item
    assert isinstance(item, CommentItem)
    quoted = [f"> {line}" for line in locator.locate(item).code or ()]
    said = [item.record.body, *(f"{each.author}: {each.body}" for each in item.thread)]
    return "\n".join([*quoted, *said])
