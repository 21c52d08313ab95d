"""Relays HTTP requests from the main process to a review's worker, and responses back.

Each message is `(request number, content)`. The main process sends a request, and later None if the
browser disconnects. The worker sends ASGI messages, and None when the response is complete. With
the number 0, the main process tells the worker to begin, and the worker reports that it is idle.
"""

import asyncio
import itertools
import logging
import time
from collections.abc import Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewtool.server.workers.channel import Channel
from reviewtool.server.workers.forks import Forked

IDLE = (0, None)
_SCOPE = ("type", "http_version", "method", "scheme", "path", "query_string", "headers", "access")
_PATIENCE_SECONDS = 3.0
_logger = logging.getLogger(__name__)


class Worker:
    """An ASGI app in the main process that forwards each request to one worker process."""

    def __init__(self, forked: Forked) -> None:
        # One browser id for each tab in active use. Such a tab keeps `/events?in_use` open.
        self.tabs_in_use: list[str | None] = []
        self.heard_at = 0.0  # when one of those browsers last made a request
        self._forked = forked
        self._channel = forked.channel
        self._numbers = itertools.count(1)
        self._responses: dict[int, asyncio.Queue[Message | None]] = {}
        self._reading = asyncio.create_task(self._read())

    @property
    def is_usable(self) -> bool:
        return self._channel.is_sending

    def wake(self) -> None:
        """Tells the worker process to start watching the reviewed files and making LLM calls."""
        self._channel.send((0, None))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        number = next(self._numbers)
        is_in_use = scope["path"] == "/events" and "in_use" in Request(scope).query_params
        self._responses[number] = responses = asyncio.Queue[Message | None]()
        browser = scope["access"].browser
        if is_in_use:
            self.tabs_in_use.append(browser)
        if browser in self.tabs_in_use:
            self.heard_at = time.time()
        leaving, has_begun = None, False
        try:
            body = await Request(scope, receive).body()
            self._channel.send((number, ({name: scope[name] for name in _SCOPE}, body)))
            leaving = asyncio.ensure_future(receive())
            leaving.add_done_callback(lambda _: self._channel.send((number, None)))
            while message := await responses.get():
                has_begun = True
                await send(message)
            if not has_begun:
                said = "This review's process ended before it answered. Try again."
                await PlainTextResponse(said, 502)(scope, receive, send)
        except ClientDisconnect:
            pass
        finally:
            if leaving:
                leaving.cancel()
            if is_in_use:
                self.tabs_in_use.remove(browser)
            del self._responses[number]

    async def end(self) -> None:
        """Asks the worker to exit, and kills it if it is slow. Its data is already on disk."""
        self._channel.finish_sending()
        if not (await asyncio.wait([self._reading], timeout=_PATIENCE_SECONDS))[0]:
            self._forked.kill()
            self._channel.close()

    async def _read(self) -> None:
        while message := await self._channel.receive():
            if message == IDLE:
                # Let the worker exit, unless a request was sent after it reported being idle.
                if not self._responses:
                    self._channel.finish_sending()
            elif responses := self._responses.get(message[0]):
                responses.put_nowait(message[1])
        self._channel.close()
        for responses in self._responses.values():
            responses.put_nowait(None)


class Responder:
    """Runs in the worker, and answers the relayed requests with the review's ASGI app."""

    def __init__(self, channel: Channel, app: ASGIApp) -> None:
        self._channel, self._app = channel, app
        self._requests: dict[int, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._answered_at = asyncio.get_running_loop().time()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._requests else asyncio.get_running_loop().time() - self._answered_at

    async def run(self, end_streams: Callable[[], None]) -> None:
        """Answers requests until the main process stops sending, then lets responses finish."""
        while message := await self._channel.receive():
            number, request = message
            if request:
                has_left = asyncio.Event()
                task = asyncio.create_task(self._answer(number, *request, has_left=has_left))
                self._requests[number] = task, has_left
            elif number in self._requests:
                self._requests[number][1].set()
        end_streams()
        if tasks := [task for task, _ in self._requests.values()]:
            await asyncio.wait(tasks, timeout=1)

    async def _answer(
        self, number: int, scope: Scope, body: bytes, *, has_left: asyncio.Event
    ) -> None:
        unread = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            if unread:
                return unread.pop()
            await has_left.wait()
            return {"type": "http.disconnect"}

        async def send(message: Message) -> None:
            self._channel.send((number, message))

        try:
            await self._app(scope, receive, send)
        except Exception:
            _logger.exception("%s %s failed", scope["method"], scope["path"])
        finally:
            self._channel.send((number, None))
            self._answered_at = asyncio.get_running_loop().time()
            del self._requests[number]
