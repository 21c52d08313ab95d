"""One listening socket. It serves both HTTP and HTTPS, since --host and --phone may share it."""

import asyncio
import socket
import ssl
from contextlib import suppress

import uvicorn
from starlette.middleware.httpsredirect import HTTPSRedirectMiddleware
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from reviewtool.base.http_client import is_loopback

_TLS_HANDSHAKE = b"\x16"  # the first byte of every TLS connection
_IDLE_SECONDS = 75  # keep idle connections long, since reconnecting is slow on a phone


class Listener:
    def __init__(self, listening: socket.socket, app: ASGIApp, *, websockets: bool) -> None:
        self.tls: ssl.SSLContext | None = None
        # Besides loopback, only these addresses get plain HTTP. Others redirect to HTTPS.
        self.plain_hosts: set[str] = set()
        self.address: str = listening.getsockname()[0]
        self._socket, self._state = listening, ServerState()
        self._serving = _config(app, websockets)
        self._redirecting = _config(HTTPSRedirectMiddleware(app), websockets)
        listening.setblocking(False)
        self._tasks = {asyncio.create_task(self._accept())}

    async def close(self) -> None:
        tasks = [*self._tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._socket.close()
        for connection in list(self._state.connections):
            connection.transport.close()

    async def _accept(self) -> None:
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(self._socket)
            except OSError:  # for example, too many files are open; wait and retry
                await asyncio.sleep(0.1)
                continue
            self._tasks.add(task := asyncio.create_task(self._hand_over(connection)))
            task.add_done_callback(self._tasks.discard)

    async def _hand_over(self, connection: socket.socket) -> None:
        # Ignore errors: a browser aborts the TLS handshake until the user accepts the certificate.
        with connection, suppress(OSError):
            tls = self.tls if self.tls and await _first_byte(connection) == _TLS_HANDSHAKE else None
            called = connection.getsockname()[0]
            is_served = tls or is_loopback(called) or self.plain_hosts & {called, self.address}
            config = self._serving if is_served else self._redirecting
            await asyncio.get_running_loop().connect_accepted_socket(
                lambda: H11Protocol(config, self._state, {}), connection.dup(), ssl=tls
            )


async def _first_byte(connection: socket.socket) -> bytes:
    """Waits for the connection's first byte, and returns it without consuming it."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, readable.set)
    try:
        await asyncio.wait_for(readable.wait(), _IDLE_SECONDS)
    finally:
        loop.remove_reader(connection)
    return connection.recv(1, socket.MSG_PEEK)


def _config(app: ASGIApp, websockets: bool) -> uvicorn.Config:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http=H11Protocol,
        lifespan="off",
        ws="auto" if websockets else "none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
    )
    config.load()
    return config
