"""The `watch` command, which blocks until the reviewer gives the agent work or a verdict."""

import threading
import time
from typing import Literal

from reviewtool.base.errors import BadInput
from reviewtool.review.agent.session import GRACE_SECONDS, HOLDING_SECONDS
from reviewtool.review.agent.shown import mark_shown, note_verdict_shown
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.status import progress_json
from reviewtool.review.review import Review
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State
from reviewtool.store.presence import is_served, note_agent

Reason = Literal["work", "timeout", "finished", "stopped"]

DEFAULT_TIMEOUT = 90.0
_POLL = 0.05
_HEARTBEAT = 1.0
_RESTART_GRACE = 2.0  # seconds to wait for a missing server before reporting it as stopped


def wait_for_work(
    review: Review,
    since: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    cancel: threading.Event | None = None,
    *,
    only_new: bool = False,
) -> Json:
    if not timeout >= 0:
        raise BadInput(f"The timeout is {timeout}. Give a number of seconds, or 0 not to wait.")
    cancel = cancel or threading.Event()
    cursor = _cursor(since, review)
    reason, state = _wait(review, cursor, timeout, cancel)
    # After a verdict or a server shutdown, report all pending work, even with `only_new`.
    after = cursor if only_new and reason in ("work", "timeout") else -1
    report = progress_json(review, state, Locator(review.store, review.change()), after)
    # The caller cancelled and will not read the report, so do not log its tasks as delivered.
    if cancel.is_set():
        note_agent(review.store, "missing", 0)
    else:
        mark_shown(review, [entry for entry in queue(state) if entry.last > after])
        note_verdict_shown(review, state)
        if reason != "timeout" and report["queue"]:
            note_agent(review.store, "working", HOLDING_SECONDS)
        else:
            note_agent(review.store, "listening", GRACE_SECONDS if reason == "timeout" else 0)
    then = {"then": state.then} if state.verdict == "approved" else {}
    return {"review": review.id, "reason": reason, **report, **then}


def _cursor(since: str | None, review: Review) -> int:
    if since is None:
        return -1
    if not (since.isdecimal() and len(since) < 20):
        raise BadInput(f"{since!r:.40} is not a cursor. Pass the `cursor` of the last `watch`.")
    # A `--since` beyond this review's last log record would hide new work, so it is ignored.
    return int(since) if int(since) <= review.state().seq else -1


def _wait(
    review: Review, since: int, timeout: float, cancel: threading.Event
) -> tuple[Reason, State]:
    began = last_served = time.monotonic()
    next_heartbeat, served, checked = began, True, None
    while True:
        state, now = review.state(), time.monotonic()
        if state is not checked:
            if state.verdict:
                return "finished", state
            if any(entry.last > since for entry in queue(state)):
                return "work", state
            checked = state
        if now >= next_heartbeat:
            note_agent(review.store, "listening", 3 * _HEARTBEAT)
            served, next_heartbeat = is_served(review.store), now + _HEARTBEAT
            last_served = now if served else last_served
        if not served and now - last_served >= _RESTART_GRACE:
            return "stopped", state
        if now - began >= timeout or cancel.wait(_POLL):
            return "timeout" if served else "stopped", state
