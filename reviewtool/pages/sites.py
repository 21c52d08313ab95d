"""Runs a proxy to each review's dev server, and issues access tokens for it and for previews."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Protocol

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.pages.address import REQUEST_FILE, Address, LivePage, requested_address
from reviewtool.pages.passes import Holder, Passes
from reviewtool.store.store import Store


class SiteListener(Protocol):
    port: int | None

    async def close(self) -> None: ...


class ReviewWithSite(Protocol):
    store: Store
    page: Address | None


class Sites:
    def __init__(
        self,
        reviews: Mapping[str, ReviewWithSite],
        listen: Callable[[ASGIApp], Awaitable[SiteListener]],
        own_ports: Callable[[], list[int | None]],
        on_change: Callable[[], None],
    ) -> None:
        self.previews, self._live = Passes(), Passes()
        self._reviews, self._listen = reviews, listen
        self._own_ports, self._on_change = own_ports, on_change
        self._open: dict[str, tuple[Address, SiteListener]] = {}
        self._changing = asyncio.Lock()
        self._updating: asyncio.Task[None] | None = None

    def of(self, key: str) -> LivePage | None:
        found = self._open.get(key)
        return LivePage(found[0], found[1].port) if found else None

    async def show(self, review: ReviewWithSite, address: Address) -> None:
        if self._is_own_port(address.port):
            raise BadInput(f"{address.origin} is reviewtool's own address. Name the dev server's.")
        review.page = address
        with suppress(OSError):
            (review.store.folder / REQUEST_FILE).unlink()
        self._on_change()
        await self.update()

    def update_soon(self) -> None:
        if self._open:
            self._updating = asyncio.create_task(self.update())

    async def update(self) -> None:
        """Starts a proxy for each open review that has a dev server, and closes all others."""
        async with self._changing:
            pages = {key: review.page for key, review in self._reviews.items() if review.page}
            for key in [key for key, site in self._open.items() if site[0] != pages.get(key)]:
                await self._open.pop(key)[1].close()
            for key in pages.keys() - self._open.keys():
                # Imported late, since httpx and websockets load slowly.
                from reviewtool.pages.proxy import Proxy

                proxy = Proxy(pages[key], partial(self._admits, key), self._is_own_port)
                self._open[key] = pages[key], await self._listen(proxy)

    async def answer(self, holder: Holder, scope: Scope, receive: Receive, send: Send) -> None:
        """Issues preview tokens. The form's `confirm` is a dev server URL that the user allows."""
        request = Request(scope, receive)
        try:
            if confirmed := (await request.form(max_files=0)).get("confirm"):
                scope["access"].require_judge()
                await self._confirm(holder.key, str(confirmed))
            response = self._with_passes(holder, request)
        except ReviewError as error:
            response = PlainTextResponse(str(error), 400 if isinstance(error, BadInput) else 403)
        await response(scope, receive, send)

    async def _confirm(self, key: str, shown: str) -> None:
        if (review := self._reviews.get(key)) is None:
            raise BadInput("This review was stopped. Run `reviewtool` to open it again.")
        if str(review.page) == shown:  # the address was already allowed, such as in another tab
            return
        address = requested_address(review.store.folder)
        if address is None or str(address) != shown:
            raise BadInput("The agent no longer asks for that address. Reload the page.")
        await self.show(review, address)

    def _with_passes(self, holder: Holder, request: Request) -> Response:
        """Returns the secret URL prefix for previews, and sets the dev server's token as a cookie.

        Cookies are shared across ports, so the proxy receives the token without it being in a URL.
        """
        page, previews = self.of(holder.key), f"/p/{self.previews.issue(holder, request)}"
        live = page and {"url": str(page.address), "port": page.port}
        response = JSONResponse({"previews": previews, "live": live})
        if page:
            secret, is_https = self._live.issue(holder, request), holder.origin.startswith("https:")
            response.set_cookie(
                _cookie(holder.key), secret, secure=is_https, httponly=True, samesite="strict"
            )
        return response

    def _admits(self, key: str, request: HTTPConnection) -> str | None:
        holder = self._live.holder(request.cookies.get(_cookie(key), ""), request)
        return holder.origin if holder and holder.key == key else None

    def _is_own_port(self, port: int) -> bool:
        return port in (*self._own_ports(), *(site[1].port for site in self._open.values()))


def _cookie(key: str) -> str:
    return f"reviewtool-page-{key}"
