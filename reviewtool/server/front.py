"""The server's main process. It listens, authenticates, serves the inbox and relays to workers."""

import asyncio
import json
import logging
import os
import signal
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple, cast

from reviewtool.base.errors import ReviewError
from reviewtool.base.user_words import drop_words
from reviewtool.inbox.app import InboxApp
from reviewtool.inbox.host import Browser
from reviewtool.pages.sites import Sites
from reviewtool.server import record
from reviewtool.server.access.browsers import Browsers
from reviewtool.server.access.guard import Guard
from reviewtool.server.network.listeners import Listeners
from reviewtool.server.record import Listening
from reviewtool.server.reviews import Reviews
from reviewtool.server.workers.forks import Forks
from reviewtool.store.durable import StoreError, replace_file
from reviewtool.store.locks import process_space

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_CHILD_SECONDS = 90  # a stalled disk or network could block a child process for ever
_logger = logging.getLogger(__name__)


def drop_words_hourly() -> None:
    """Deletes expired copies of the user's prompts to coding agents, now and then every hour."""
    drop_words()
    asyncio.get_running_loop().call_later(3600, drop_words_hourly)


class Front:
    """The state of the server's main process. It is also the inbox (review list) page's `Host`."""

    def __init__(self, forks: Forks) -> None:
        self._last = last = record.read_record()
        self._forks = forks
        self.ending = asyncio.Event()
        # Set by `stop --all`, so that a foreground `inbox` exits rather than restarting the server.
        self.stopped_by_command = asyncio.Event()
        # Whether to keep running with no open review, as `inbox --background` asks.
        self.is_kept = bool(last.get("kept"))
        self.remembered = Listening.from_json(last["inbox"]) if last.get("inbox") else None
        self.paired = Browsers()
        self.reviews = Reviews(forks, self._note_change)
        self.listeners = Listeners(last.get("port"))
        self._inbox = InboxApp(self)
        self.sites = Sites(
            self.reviews.open, self.listeners.beside, self._own_ports, self._write_record
        )
        self._guard = Guard(
            self.reviews, self.paired, self.sites, self._inbox, lambda: self.listeners.hosts
        )
        self.listeners.app = self._guard
        self.listeners.on_network_change = self._write_record
        self._callers = 0
        self._is_restored = self._was_signalled = False
        self._notifying: asyncio.Task[None] | None = None
        forks.on_failure = self.ending.set

    async def start(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._end_on_signal)
        _logger.info("Started as process %s", os.getpid())
        self._write_record()
        await self.reviews.restore(self._last.get("open", {}))
        self._is_restored = True
        self._notifying = asyncio.create_task(self._inbox.live.run())
        drop_words_hourly()

    async def end(self) -> None:
        if self._notifying:
            self._notifying.cancel()  # when cancelled, the task saves its state, so wait for it
            await asyncio.wait([self._notifying])
        await self.reviews.end_workers()
        await self.listeners.close()

    async def listen(self, asked: Listening, *, alone: bool = False) -> list[str]:
        """Listens on `asked`, and on the addresses used so far unless `alone`. Returns warnings."""
        earlier = [] if alone else self.listeners.ways or self._earlier_ways()
        notes = await self.listeners.listen(asked, earlier)
        await self.sites.update()  # restart the proxies to reviews' dev servers (--page)
        self._write_record()
        return notes

    def enter(self) -> None:
        """Counts a CLI request as in progress, which keeps the server running until `leave`."""
        self._callers += 1

    def leave(self) -> None:
        self._callers -= 1
        self._note_change()

    def open_keys(self) -> set[str]:
        return set(self.reviews.open)

    def is_on_screen(self, key: str) -> bool:
        return self.reviews.is_on_screen(key)

    def heard_at(self, key: str) -> float:
        return self.reviews.heard_at(key)

    async def close(self, key: str) -> None:
        await self.reviews.close(key)

    async def run_in_child(self, function: Callable[[*Arguments], T], *args: *Arguments) -> T:
        try:
            async with asyncio.timeout(_CHILD_SECONDS):
                return cast(T, await self._forks.run(function, *args, environment=None))
        except TimeoutError:
            raise ReviewError(f"There was no answer in {_CHILD_SECONDS} s.") from None

    def browsers(self) -> list[Browser]:
        return self.paired.all()

    def unpair(self, id: str) -> None:
        try:
            self.paired.remove(id)
        finally:
            self._guard.cut_off(id)

    def pairing_link(self) -> str | None:
        origin = self.listeners.phone_origin
        return origin and f"{origin}/?pair={self.paired.new_code()}"

    def public_origin(self) -> str:
        return self.listeners.phone_origin or self.listeners.local_origin

    def _end_on_signal(self) -> None:
        """Exits, and records that this was no crash, so that a waiting hook does not restart it.

        The reviews stay listed in server.json, for the next command to reopen.
        """
        self._was_signalled = True
        self._write_record()
        self.ending.set()

    def _earlier_ways(self) -> list[Listening]:
        interrupted = self._last.get("listening", []) if record.has_work(self._last) else []
        return [*filter(None, [self.remembered]), *map(Listening.from_json, interrupted)]

    def _own_ports(self) -> list[int | None]:
        return [self.listeners.port, *(way.port for way in self.listeners.ways)]

    def _note_change(self) -> None:
        self.sites.update_soon()
        self._write_record()
        if not (self._callers or self.is_kept or self.reviews.open):
            self.ending.set()

    def _write_record(self) -> None:
        ways = [way._asdict() for way in self.listeners.ways]
        values: dict[str, Any] = {
            "pid": os.getpid(),
            "process_space": process_space(),
            "build": record.BUILD,
            "port": self.listeners.port,
            "origin": self.public_origin() if ways else self._last.get("origin"),
            "listening": ways or self._last.get("listening", []),
            "inbox": self.remembered and self.remembered._asdict(),
            "kept": self.is_kept,
            "signalled": self._was_signalled,
            "open": self.reviews.to_json() if self._is_restored else self._last.get("open", {}),
        }
        path, data = record.server_folder() / record.RECORD, json.dumps(values).encode()
        try:
            if json.loads(data) != record.read_record():
                replace_file(path, data, durable=False)
        except StoreError as error:  # keep serving even if the disk is full
            _logger.warning("%s", error)
