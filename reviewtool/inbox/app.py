"""HTTP routes of the inbox, the page that lists all reviews. Only signed-in browsers reach them."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from markupsafe import Markup
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.http_client import is_loopback
from reviewtool.inbox import reading, service
from reviewtool.inbox.host import Host
from reviewtool.inbox.live import LiveInbox
from reviewtool.inbox.summary import InboxEntry
from reviewtool.inbox.views import row_of, timestamp
from reviewtool.web import assets, preferences
from reviewtool.web.templates import render

_QUERY_CHARS = 200


class InboxApp(Starlette):
    def __init__(self, host: Host) -> None:
        routes = [
            Route("/", self._page),
            Route("/list", self._list),
            Route("/events", self._events),
            Route("/next", self._next),
            Route("/manifest.json", self._manifest),
            Route("/menu", self._menu),
            Route("/delete/{key}", self._ask_to_delete),
            Route("/delete/{key}", self._delete, methods=["POST"]),
            Route("/browsers", self._browsers),
            Route("/browsers/pair", self._pair, methods=["POST"]),
            Route("/browsers/remove/{id}", self._unpair, methods=["POST"]),
            Route("/notifications", self._notifications),
            Route("/notifications", self._set_service, methods=["POST"]),
            Route("/notifications/test", self._test_service, methods=["POST"]),
            Route("/notifications/remove", self._remove_service, methods=["POST"]),
        ]
        super().__init__(
            routes=routes,
            middleware=[Middleware(GZipMiddleware, compresslevel=1)],
            exception_handlers={ReviewError: _explain},
        )
        self.router.redirect_slashes = False  # a redirect would lose the inbox's URL prefix
        self._host = host
        self.live = LiveInbox(host)
        self._drawn = "", Markup()

    async def _page(self, request: Request) -> Response:
        rows = await self._rows("")
        return _html(
            "page",
            rows=rows,
            count=len(self.live.waiting_keys()),
            preferences=preferences.from_cookie(request.cookies.get(preferences.COOKIE, "")),
            static=assets.static_prefix(),
            styles=assets.styles("inbox/inbox.css"),
        )

    async def _list(self, request: Request) -> Response:
        return HTMLResponse(await self._rows(request.query_params.get("q", "")[:_QUERY_CHARS]))

    async def _rows(self, query: str) -> Markup:
        live = self.live
        await live.catch_up()
        live.edits.check_soon()
        if self._drawn[0] != (version := f"{live.version} {query}"):
            context = {"listing": live.listing(query), "failure": live.failure()}
            self._drawn = (
                version,
                Markup(render("inbox/list.html", version=live.version, **context)),
            )
        return self._drawn[1]

    async def _events(self, request: Request) -> Response:
        headers = {"X-Accel-Buffering": "no"}
        return StreamingResponse(self.live.events(), 200, headers, "text/event-stream")

    async def _next(self, request: Request) -> Response:
        await self.live.catch_up()
        after = request.query_params.get("after")
        keys = [key for key in self.live.waiting_keys() if key != after]
        return RedirectResponse(f"r/{keys[0]}/" if keys else "./", 303)

    async def _manifest(self, request: Request) -> Response:
        icon = {"src": f"{assets.static_prefix()}/inbox/icon.png", "sizes": "512x512"}
        manifest = {
            "name": "reviewtool",
            "short_name": "Reviews",
            "start_url": "./",
            "scope": "/",  # makes links from notifications open in the installed web app
            "display": "standalone",
            "icons": [{**icon, "type": "image/png", "purpose": "any maskable"}],
        }
        return JSONResponse(manifest, media_type="application/manifest+json")

    async def _menu(self, request: Request) -> Response:
        stored = service.stored_service()
        return _html("menu", service=stored and stored.name, browsers=len(self._host.browsers()))

    async def _ask_to_delete(self, request: Request) -> Response:
        entry = self._entry(request)
        if entry is None:
            raise BadInput("That review has already been deleted.")
        return _html("delete", row=row_of(entry), is_open=entry.is_open)

    async def _delete(self, request: Request) -> Response:
        if entry := self._entry(request):
            await self._host.close(entry.key)
            await self._host.run_in_child(reading.delete, Path(entry.summary.data))
            self.live.reviews.drop(entry.key)
            self.live.publish()
        return HTMLResponse("")

    def _entry(self, request: Request) -> InboxEntry | None:
        return self.live.reviews.by_key.get(request.path_params["key"])

    async def _browsers(self, request: Request) -> Response:
        browsers = [(each, timestamp(each.seen_at)) for each in self._host.browsers()]
        return _html("browsers", browsers=browsers, own=request.scope["access"].browser)

    async def _pair(self, request: Request) -> Response:
        import segno

        link = self._host.pairing_link()
        code = link and segno.make(link, error="l", micro=False).svg_data_uri(light="#fff")
        return _html("pair", link=link, code=code, browsers=len(self._host.browsers()))

    async def _unpair(self, request: Request) -> Response:
        self._host.unpair(request.path_params["id"])
        if request.path_params["id"] == request.scope["access"].browser:
            return HTMLResponse("", headers={"HX-Refresh": "true"})
        return await self._browsers(request)

    async def _notifications(self, request: Request, *, is_sent: bool = False) -> Response:
        stored = service.stored_service()
        self.live.publish()
        return _html(
            "notifications",
            service=stored and stored.name,
            failure=self.live.failure(),
            is_sent=is_sent,
            is_local=is_loopback(urlsplit(self._host.public_origin()).hostname or ""),
        )

    async def _set_service(self, request: Request) -> Response:
        url = str((await request.form(max_files=0)).get("url", ""))
        await self._host.run_in_child(service.store_service, url)
        return await self._test_service(request)

    async def _test_service(self, request: Request) -> Response:
        failure = await self._host.run_in_child(service.send, service.TEST)
        self.live.notifier.failure = None
        return await self._notifications(request, is_sent=not failure)

    async def _remove_service(self, request: Request) -> Response:
        service.remove_service()
        return await self._notifications(request)


def _html(name: str, **context: Any) -> Response:
    return HTMLResponse(render(f"inbox/{name}.html", **context))


def _explain(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400 if isinstance(error, BadInput) else 500)
