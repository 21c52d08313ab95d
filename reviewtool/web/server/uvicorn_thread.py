"""Runs an app under uvicorn, on a thread, so that the caller decides how long a stop may take."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from reviewtool.base.errors import ReviewError

_STOP_SECONDS = 1.5
_logger = logging.getLogger(__name__)


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.settled = threading.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._exiting = asyncio.Event()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.settled.set()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, which doubles an idle server's processor time."""
        self._loop = asyncio.get_running_loop()
        while not await self.on_tick(0):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._exiting.wait(), 1)

    def ask_to_exit(self) -> None:
        self.should_exit = True
        if self._loop:
            with suppress(RuntimeError):  # it has ended already
                self._loop.call_soon_threadsafe(self._exiting.set)


class WebServer:
    def __init__(
        self, app: ASGIApp, sockets: list[socket.socket], end_streams: Callable[[], None]
    ) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # A new connection costs a phone a round trip.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = _Uvicorn(config)
        self._sockets = sockets
        self._end_streams = end_streams
        self._ended = threading.Event()

    def start(self) -> None:
        """Returns once requests are answered."""
        threading.Thread(target=self._run, name="web server", daemon=True).start()
        self._uvicorn.settled.wait()
        if not self._uvicorn.started:
            raise _failure("could not start")

    def check_running(self) -> None:
        if self._ended.is_set():
            raise _failure("stopped by itself")

    def stop(self) -> None:
        self._uvicorn.ask_to_exit()
        self._end_streams()
        self._ended.wait(_STOP_SECONDS)

    def _run(self) -> None:
        try:
            with suppress(SystemExit):  # how uvicorn ends a failed start, which it has logged
                self._uvicorn.run(self._sockets)
        except Exception:
            _logger.exception("The server failed")
        finally:
            self._uvicorn.settled.set()
            self._ended.set()


def _failure(what: str) -> ReviewError:
    return ReviewError(
        f"The server {what}. server.log in the review's folder says why; "
        "`reviewtool feedback` packs it into a report."
    )
