"""A reverse proxy, on its own port, that lets the review page show the project's dev server."""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import aclosing, suppress
from html import escape
from typing import Any

import httpx
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from reviewtool.pages.address import Address
from reviewtool.pages.markup import frame_script
from reviewtool.pages.rewriting import SCRIPT_PATH, Headers, Rewriting

READY_PATH = "/__reviewtool/ready"
_TIMEOUTS = {"connect": 5.0, "read": None, "write": None, "pool": None}
_MESSAGE_BYTES = 16_000_000
_MESSAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Live page</title>{head}
<body style="font: 1rem/1.5 system-ui; max-width: 30rem; margin: 20vh auto; padding: 0 1.25rem;
background: Canvas"><h1 style="font-size: 1.25rem">{title}</h1><p>{advice}"""


class Proxy:
    """The proxy's ASGI app. It connects only to `address`, whatever a request or redirect names."""

    def __init__(
        self,
        address: Address,
        admits: Callable[[HTTPConnection], str | None],
        is_own_port: Callable[[int], bool],
    ) -> None:
        """`admits` authenticates a request, returning the review page's origin, or None."""
        self.address, self._admits, self._is_own_port = address, admits, is_own_port
        # Skip certificate checks: a dev server's is self-signed, and its traffic is local.
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.check_hostname, self._tls.verify_mode = False, ssl.CERT_NONE
        # Use a bare transport, since an httpx client would store cookies. It keeps no idle
        # connections, so it never needs closing.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self._transport = httpx.AsyncHTTPTransport(verify=self._tls, limits=limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        review = self._admits(request)
        origin = f"{(review or '').partition(':')[0]}://{request.headers.get('host')}"
        rewriting = Rewriting(self.address, origin)
        if own := self._own_answer(request, review, origin):
            await (own if scope["type"] == "http" else _refuse_socket)(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._relay(WebSocket(scope, receive, send), rewriting)
        else:
            with suppress(ClientDisconnect):
                await self._forward(Request(scope, receive), send, rewriting, review or "")

    def _own_answer(
        self, request: HTTPConnection, review: str | None, origin: str
    ) -> Response | None:
        path = request.scope["path"]
        if path == READY_PATH:
            return _message(200, "The live page can be reached", "Go back to the review.")
        # The browser also sends our cookie with requests made by pages on other ports of this host,
        # so check Origin too.
        if not review or request.headers.get("origin", "null") not in (origin, "null"):
            return _message(401, "This page opens from its review", "Press Reload there.")
        if path == SCRIPT_PATH:
            return Response(frame_script(), media_type="text/javascript")
        if self._is_own_port(self.address.port):
            return _message(403, "That address is reviewtool's own", "Give --page another.")
        # Refuse service workers. One would outlive the review, and intercept requests to whatever
        # uses this port next.
        if "service-worker" in request.headers or not _target(request).startswith(b"/"):
            return _message(403, "That request is not passed on", "")
        return None

    async def _forward(
        self, request: Request, send: Send, rewriting: Rewriting, review: str
    ) -> None:
        given = request.headers
        is_page = "text/html" in given.get("accept", "") and given.get("sec-fetch-dest") != "empty"
        headers = rewriting.request(given.items())
        if is_page:
            headers = [each for each in headers if each[0] != "accept-encoding"]
        has_body = "content-length" in given or "transfer-encoding" in given
        sent = httpx.Request(
            request.method,
            self.address.origin,
            headers=_encoded(headers),
            content=request.stream() if has_body else None,
            extensions={"target": _target(request), "timeout": _TIMEOUTS},
        )
        try:
            reply = await self._transport.handle_async_request(sent)
        except httpx.TransportError:
            title = f"Nothing answers at {self.address.authority}"
            advice = "Start the dev server, or ask the agent to. The page comes back by itself."
            again = '<meta http-equiv="refresh" content="2">'
            await _message(502, title, advice, again)(request.scope, request.receive, send)
            return
        async with aclosing(reply):
            raw = ((n.decode().lower(), value.decode("latin-1")) for n, value in reply.headers.raw)
            headers, body = rewriting.response(raw), reply.aiter_raw()
            is_html = reply.headers.get("content-type", "").startswith("text/html")
            if is_page and is_html and reply.status_code not in (204, 304):
                policy = reply.headers.get("content-security-policy", "")
                body = rewriting.html(reply.aiter_bytes(), policy)
                headers = [h for h in headers if h[0] not in ("content-length", "content-encoding")]
            headers += [
                ("content-security-policy", f"frame-ancestors 'self' {review}"),
                ("cross-origin-resource-policy", "same-origin"),
            ]
            # Without this header, Reload could show files cached before the agent's edit.
            if "cache-control" not in reply.headers:
                headers.append(("cache-control", "no-cache"))
            response = StreamingResponse(self._while_admitted(request, body), reply.status_code)
            response.raw_headers = _encoded(headers)
            # If the dev server breaks off its response, just end the response to the browser.
            with suppress(httpx.HTTPError):
                await response(request.scope, request.receive, send)

    async def _while_admitted(self, request: HTTPConnection, source: Any) -> Any:
        async for each in source:
            if not self._admits(request):
                return
            yield each

    async def _relay(self, browser: WebSocket, rewriting: Rewriting) -> None:
        address, is_tls = self.address, self.address.scheme == "https"
        try:
            server = await connect(
                f"ws{'s' * is_tls}://{address.authority}{_target(browser).decode('latin-1')}",
                # With an explicit host and port, `websockets` refuses redirects to other addresses.
                host=address.host,
                port=address.port,
                proxy=None,
                ssl=self._tls if is_tls else None,
                subprotocols=browser.scope.get("subprotocols") or None,
                additional_headers=rewriting.request(browser.headers.items()),
                user_agent_header=None,
                max_size=_MESSAGE_BYTES,
            )
        except (OSError, ValueError, WebSocketException):
            await browser.close()
            return
        async with server:
            await browser.accept(server.subprotocol)
            sending = asyncio.create_task(self._send_on(browser, server))
            with suppress(WebSocketException, WebSocketDisconnect, RuntimeError):
                async for data in self._while_admitted(browser, server):
                    kind = "text" if isinstance(data, str) else "bytes"
                    await browser.send({"type": "websocket.send", kind: data})
            sending.cancel()
        # Closing raises if the browser has already closed the socket.
        with suppress(WebSocketDisconnect, RuntimeError):
            await browser.close()

    async def _send_on(self, browser: WebSocket, server: ClientConnection) -> None:
        with suppress(WebSocketException):
            while (message := await browser.receive())["type"] == "websocket.receive":
                if not self._admits(browser):
                    break
                text = message.get("text")
                await server.send(message["bytes"] if text is None else text)
        await server.close()


async def _refuse_socket(scope: Scope, receive: Receive, send: Send) -> None:
    await WebSocket(scope, receive, send).close()


def _target(request: HTTPConnection) -> bytes:
    path, query = request.scope["raw_path"], request.scope["query_string"]
    return bytes(path + b"?" + query if query else path)


def _encoded(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]


def _message(status: int, title: str, advice: str, head: str = "") -> Response:
    page = _MESSAGE.format(title=escape(title), advice=advice, head=head)
    return HTMLResponse(page, status, {"cache-control": "no-store"})
