"""The inbox's background loop: it polls the reviews, sends notifications and updates open tabs."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from msgspec import to_builtins

from reviewtool.inbox.edits import EditWatcher
from reviewtool.inbox.host import Host
from reviewtool.inbox.notified import Notified
from reviewtool.inbox.notifier import Notifier
from reviewtool.inbox.reviews import ReviewIndex
from reviewtool.inbox.service import Notification, stored_service
from reviewtool.inbox.views import InboxList, listing
from reviewtool.store.presence import standing_in

log = logging.getLogger(__name__)

TICK_SECONDS = 1.0
_READ_WAIT_SECONDS = 2.0  # the longest that a request waits for reviews that are still being read
_HEARTBEAT_SECONDS = 15.0  # the interval of the heartbeat that lets a tab detect a dead connection
_MOST_AGENTS = 20
_SAVE_TICKS = 10


class LiveInbox:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.reviews = ReviewIndex(host)
        self.notified = Notified()
        self.edits = EditWatcher(host, self.reviews)
        self.notifier = Notifier(host, self.reviews, self.notified, self._tell_tabs)
        self.version = ""  # a random token that changes whenever the inbox's contents do
        self.browsers = 0
        self._looks: tuple[object, ...] = ()
        self._agents: dict[str, str] = {}
        self._tabs: set[asyncio.Queue[dict[str, object] | None]] = set()
        self._ticks = 0

    async def run(self) -> None:
        """Keeps the inbox up to date until cancelled, which also ends the event streams."""
        try:
            await asyncio.gather(_for_ever(self.tick), _for_ever(self.edits.run))
        finally:
            self.reviews.save()
            for tab in self._tabs:
                tab.put_nowait(None)

    async def catch_up(self) -> None:
        """Rereads changed reviews and checks approved ones for edits, then updates open tabs."""
        await self.reviews.refresh(_READ_WAIT_SECONDS, may_sweep=False)
        await self.edits.check_unchecked(_READ_WAIT_SECONDS)
        self.publish()

    def listing(self, query: str = "") -> InboxList:
        return listing(self.reviews.entries, self.notified, self._agents, query)

    def waiting_keys(self) -> list[str]:
        return [each.key for each in self.reviews.entries if each.whom == "reviewer"]

    def failure(self) -> str | None:
        service = stored_service()
        return (service.failure or self.notifier.failure) if service else None

    def publish(self) -> None:
        """Tells the open browser tabs to refresh, if anything that the inbox shows has changed."""
        entries = self.reviews.entries
        with_agent = [each for each in entries if each.whom == "agent"][:_MOST_AGENTS]
        self._agents = {
            each.key: standing_in(Path(each.summary.copy), Path(each.summary.data))
            for each in with_agent
        }
        self.browsers = len(self._host.browsers())
        facts = self._agents, self.notified.version, self.browsers, self.failure()
        if not self._looks or self._looks[0] is not entries or self._looks[1:] != facts:
            self._looks, self.version = (entries, *facts), token_hex(6)
            for tab in self._tabs:
                tab.put_nowait(self._state())

    async def events(self) -> AsyncIterator[str]:
        tab: asyncio.Queue[dict[str, object] | None] = asyncio.Queue()
        await self.catch_up()
        self._tabs.add(tab)
        try:
            event: dict[str, object] | None = self._state()
            while event:
                yield f"data: {json.dumps(event)}\n\n"
                event = self._state()
                with suppress(TimeoutError):
                    event = await asyncio.wait_for(tab.get(), _HEARTBEAT_SECONDS)
        finally:
            self._tabs.discard(tab)

    async def tick(self) -> None:
        await self.reviews.refresh(TICK_SECONDS)
        for entry in self.reviews.entries:
            if (code := entry.summary.code) and not (code.is_changed or code.has_failed):
                self.notified.note_unchanged(entry.key)
            if (entry.waits or entry.is_open) and self._host.is_on_screen(entry.key):
                self.reviews.poll_often(entry.key)
                # A phone that loses its signal still looks connected for minutes. So mark new
                # activity as seen only if the browser has made a request since that activity.
                if self._host.heard_at(entry.key) >= entry.news_at:
                    self.notified.note_seen(entry)
        self.notifier.tick()
        if self._tabs:
            self.publish()
        self._ticks += 1
        if self._ticks % _SAVE_TICKS == 0:
            self.reviews.save()

    def _state(self) -> dict[str, object]:
        replaced = {old.key: old.replaced_by.key for old in self.reviews.entries if old.replaced_by}
        reviews = {"waiting": self.waiting_keys(), "replaced": replaced}
        return {"version": self.version, "browsers": self.browsers, **reviews}

    def _tell_tabs(self, message: Notification) -> None:
        for tab in self._tabs:
            tab.put_nowait({**self._state(), "message": to_builtins(message)})


async def _for_ever(step: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await step()
        except Exception:
            log.exception("The inbox could not be brought up to date")
        await asyncio.sleep(TICK_SECONDS)
