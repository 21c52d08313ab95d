"""Decides when to send a notification about waiting reviews, and what it says."""

import asyncio
import time
from collections.abc import Callable

from reviewtool.base.errors import ReviewError
from reviewtool.inbox.host import Host
from reviewtool.inbox.notified import Notified, SeenAndTold
from reviewtool.inbox.reviews import ReviewIndex
from reviewtool.inbox.service import Notification, send, stored_service
from reviewtool.inbox.summary import InboxEntry

QUIET_SECONDS = 4.0  # notify only after this long with no new activity, to batch a burst
LONGEST_BURST_SECONDS = 20.0
ANSWER_SECONDS = 10.0  # delay before notifying, to let a visible tab show the update instead
RETRY_SECONDS = (30.0, 300.0)
_MOST_LINES = 5


class Notifier:
    def __init__(
        self,
        host: Host,
        reviews: ReviewIndex,
        notified: Notified,
        tell_tabs: Callable[[Notification], None],
    ) -> None:
        self._host = host
        self._reviews = reviews
        self._notified = notified
        self._tell_tabs = tell_tabs
        self._burst: list[object] = []
        self._undelivered: set[object] = set()  # what the last message said, if it failed
        self._began = self._grew = self._retry_at = 0.0
        self._failures = 0
        self._sending: asyncio.Task[None] | None = None
        self.failure: str | None = None  # the error, if the sending process crashed or timed out

    def tick(self) -> None:
        entries = [each for each in self._reviews.entries if each.waits and self._is_due(each)]
        burst: list[object] = [(each.summary.fingerprint, each.waits) for each in entries]
        now = time.monotonic()
        if burst != self._burst:
            self._began = self._began if self._burst else now
            self._burst, self._grew = burst, now
        is_over = now >= min(self._grew + QUIET_SECONDS, self._began + LONGEST_BURST_SECONDS)
        # A failed notification waits for its retry time, unless there is something new to send.
        is_retry = self._news(entries) <= self._undelivered
        is_free = self._sending is None or self._sending.done()
        if entries and is_over and is_free and not (is_retry and now < self._retry_at):
            self._announce(entries, is_retry)

    def _is_due(self, entry: InboxEntry) -> bool:
        is_arriving = self._host.is_on_screen(entry.key) and (
            time.time() - entry.news_at < ANSWER_SECONDS
        )
        return not is_arriving and bool(self._notified.untold(entry))

    def _news(self, entries: list[InboxEntry]) -> set[object]:
        untold = self._notified.untold
        return {(each.key, wait.kind, wait.seq) for each in entries for wait in untold(each)}

    def _announce(self, entries: list[InboxEntry], is_retry: bool) -> None:
        if not is_retry:
            self._failures = 0
            self._tell_tabs(self._message(entries, ""))
        real = [each for each in entries if not each.summary.is_sample]
        message = self._message(real, self._host.public_origin() + "/") if real else None
        news = self._news(real)
        # Mark as sent first, since losing a message in a crash is better than repeating it.
        before = self._notified.note_told(entries, self._reviews.by_key)
        self._undelivered, self._burst = set(), []
        if message and stored_service():
            self._sending = asyncio.create_task(self._send(message, news, before))

    def _message(self, entries: list[InboxEntry], inbox: str) -> Notification:
        """Builds the notification, which quotes no code or comment since it leaves the machine."""
        waits = (", ".join(wait.text for wait in self._notified.untold(each)) for each in entries)
        lines = [f"{each.summary.repository}: {w}" for each, w in zip(entries, waits, strict=True)]
        if len(entries) == 1:
            link = f"{inbox}r/{entries[0].key}/"
            return Notification(lines[0], f"{lines[0]}\n{link}" if inbox else "", link)
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
        body = "\n".join([*lines, inbox]).strip()
        return Notification(f"{len(entries)} reviews wait for you", body, inbox)

    async def _send(
        self, message: Notification, news: set[object], before: dict[str, SeenAndTold]
    ) -> None:
        try:
            failure = await self._host.run_in_child(send, message)
            self.failure = None
        except ReviewError:
            failure = self.failure = "The message could not be sent."
        if failure and self._failures < len(RETRY_SECONDS):
            self._notified.undo_notified(before)
            self._undelivered = news
            self._retry_at = time.monotonic() + RETRY_SECONDS[self._failures]
            self._failures += 1
