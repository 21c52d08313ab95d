"""Authenticates and routes every HTTP request. Only static assets are served without a secret.

| Path | Serves |
|---|---|
| `/`, `/r/KEY/` | A script that redirects a signed-in browser to its session's URL |
| `/s/SESSION/` | The list of reviews, for a browser signed in to all of them (paired) |
| `/s/SESSION/r/KEY/` | A review, for a paired browser or one that opened its link |
| `/p/PASS/` | The files of a preview, for its sandboxed frame, which has no cookies |

With `Authorization: Bearer TOKEN`, paths need no prefix and go to the review with that token.
"""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import quote, urlencode

from anyio import CancelScope
from msgspec.structs import replace
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewtool.base import limits
from reviewtool.base.errors import ReviewError
from reviewtool.pages.passes import Holder
from reviewtool.pages.sites import Sites
from reviewtool.server.access import refusals
from reviewtool.server.access.browsers import Browsers, Session
from reviewtool.server.access.headers import (
    cookie_name,
    live_page_policy,
    protective_headers,
    session_cookie,
    with_headers,
)
from reviewtool.server.network.hosts import Hosts, parse_authority
from reviewtool.server.open_review import OpenReview
from reviewtool.server.reviews import Reviews
from reviewtool.web.access import Access
from reviewtool.web.assets import asset_app

_READS = ("GET", "HEAD")
_PATH = re.compile(r"(?:/s/(?P<session>\w+))?(?:/r/(?P<key>\w+))?(?P<rest>/.*)?", re.A | re.S)
_PREVIEW = re.compile(r"/p/(?P<secret>\w+)(?P<rest>/.*)", re.A | re.S)
_SECRETS = ("token", "ticket", "pair")


class Guard:
    def __init__(
        self,
        reviews: Reviews,
        browsers: Browsers,
        sites: Sites,
        inbox: ASGIApp,
        hosts: Callable[[], Hosts],
    ) -> None:
        self._reviews, self._browsers, self._inbox, self._hosts = reviews, browsers, inbox, hosts
        self._sites, self._assets = sites, asset_app()
        self._reading: dict[CancelScope, str | None] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        headers = protective_headers(scope["path"], is_asset=_is_asset(request))
        try:
            answer = self._answer(request)
        except ReviewError as error:
            answer = PlainTextResponse(str(error), 500)
        await answer(scope, receive, with_headers(send, headers))

    def cut_off(self, browser: str) -> None:
        """Cancels the open GET requests, such as event streams, of a browser that is signed out."""
        for reading, reader in self._reading.items():
            if reader == browser:
                reading.cancel()

    def _answer(self, request: Request) -> ASGIApp:
        host = parse_authority(request.headers.get("host", ""))
        if host is None or not self._hosts().allows(host):
            return refusals.UNKNOWN_HOST.response(request)
        if _is_asset(request):
            return self._assets
        if preview := _PREVIEW.fullmatch(request.scope["path"]):
            return self._preview(request, preview["secret"], preview["rest"])
        if not (path := _PATH.fullmatch(request.scope["path"])):
            return refusals.NO_TOKEN.response(request)
        name, key, rest = path["session"], path["key"], path["rest"]
        if request.method == "GET" and not request.query_params.keys().isdisjoint(_SECRETS):
            return self._sign_in(request, rest or "/")
        if rest is None:  # add the trailing slash, which the page's relative URLs need
            return RedirectResponse(f"{path[0]}/", 307)

        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        by_header = self._reviews.linked_by(credentials.strip() * (scheme.lower() == "bearer"))
        session = Session(name or "", request.cookies.get(cookie_name(name or ""), ""))
        browser = self._browsers.find(session) if name and not by_header else None
        is_of_link = key and session.cookie and session == Session.for_link(session.cookie)
        linked = by_header or (self._reviews.linked_by(session.cookie) if is_of_link else None)
        if browser:
            access = Access(browser.id, may_judge=True)
        elif linked and key in (None, linked.key):
            key, access = linked.key, Access(None, may_judge=not self._browsers.is_any_paired)
        elif is_of_link and not linked and key not in self._reviews.open:
            return refusals.STOPPED.response(request)
        else:
            return refusals.NO_TOKEN.response(request, review=key)

        # Prevent CSRF: a browser sends the cookie even when another site makes the request, so a
        # write must have our own Origin, or a bearer token.
        origin = request.headers.get("origin")
        is_own = by_header if origin is None else self._hosts().is_own_origin(origin, host)
        if request.method not in _READS and not is_own:
            return refusals.FOREIGN_ORIGIN.response(request)
        if browser and (request.method, key, rest) == ("POST", None, "/sign-out"):
            self.cut_off(browser.id)
            self._browsers.remove(browser.id)
            return Response(status_code=204)
        page = self._sites.of(key or "")
        access = replace(access, live_page=page)
        request.scope.update(path=rest, raw_path=quote(rest).encode(), access=access)
        # Each page load renews the cookie, so that a browser in use stays signed in.
        is_visit = browser and rest == "/"
        headers = {"set-cookie": session_cookie(request, session)} if is_visit else {}
        if page and rest == "/":
            headers |= live_page_policy(host._replace(port=page.port))
        app = partial(self._admit, key, headers)
        if key and (request.method, rest) == ("POST", "/page-passes"):
            name = browser.id if browser else str(linked and linked.token)
            origin = origin or f"{request.url.scheme}://{host}"
            app = partial(
                self._sites.answer, Holder(key, name, origin, partial(self._has_access, name))
            )
        return RequestBodyLimitMiddleware(app, limits.PAYLOAD_BYTES)

    def _has_access(self, name: str) -> bool:
        """Whether `name`, a signed-in browser's id or a review URL's token, is still valid."""
        is_paired = any(browser.id == name for browser in self._browsers.all())
        return is_paired or self._reviews.linked_by(name) is not None

    def _preview(self, request: Request, secret: str, rest: str) -> ASGIApp:
        holder = self._sites.previews.holder(secret, request)
        if not (holder and request.method in _READS):
            return refusals.NO_TOKEN.response(request)
        access = Access(None, may_judge=False, is_preview=True)
        request.scope.update(path=f"/preview{rest}", access=access)
        return RequestBodyLimitMiddleware(partial(self._admit, holder.key, {}), 0)

    async def _admit(
        self, key: str | None, headers: dict[str, str], scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Passes a request to the process serving review `key`, or if None to the review list."""
        try:
            app = await self._reviews.worker_for(key) if key else self._inbox
        except ReviewError as error:
            app = PlainTextResponse(str(error), 500)
        app = app or refusals.NO_REVIEW.response(Request(scope))
        is_unfinished = False

        async def send_and_note(message: Message) -> None:
            nonlocal is_unfinished
            is_unfinished = message.get("more_body", message["type"] == "http.response.start")
            await send(message)

        with CancelScope() as reading:
            self._reading[reading] = scope["access"].browser if scope["method"] == "GET" else None
            try:
                await app(scope, receive, with_headers(send_and_note, headers))
            finally:
                del self._reading[reading]
        # An event stream is cut short when its worker exits or its browser is unpaired. End the
        # response properly, or uvicorn would log an error.
        if is_unfinished and scope["path"] == "/events":
            await send({"type": "http.response.body"})

    def _sign_in(self, request: Request, rest: str) -> Response:
        """Exchanges the URL's token or code for a session cookie, and redirects to a clean URL."""
        query = request.query_params
        if "token" in query:
            review = self._reviews.linked_by(query["token"])
            return self._open_link(request, review, rest)
        is_good, key = self._browsers.redeem(query.get("pair") or query.get("ticket", ""))
        if not is_good:
            return refusals.USED_CODE.response(request)
        if key:
            return self._open_link(request, self._reviews.open.get(key), rest)
        session = self._browsers.pair(request.headers.get("user-agent", ""))
        cookie = {"set-cookie": session_cookie(request, session)}
        return RedirectResponse(f"/s/{session.name}/", 303, cookie)

    def _open_link(self, request: Request, review: OpenReview | None, rest: str) -> Response:
        if not (review and review.token):
            return refusals.WRONG_TOKEN.response(request)
        session = Session.for_link(review.token)
        # The browser may already have a session for all reviews, whose cookie is not sent to this
        # path. So return a script that finds that session in localStorage, and redirects to it.
        if self._browsers.is_any_paired and refusals.wants_page(request):
            response = refusals.FORWARDING.response(request, review=review.key, link=session.name)
        else:
            kept = [each for each in request.query_params.multi_items() if each[0] not in _SECRETS]
            path = f"/s/{session.name}/r/{review.key}{quote(rest)}"
            response = RedirectResponse(f"{path}?{urlencode(kept)}" if kept else path, 303)
        response.headers.append("set-cookie", session_cookie(request, session))
        return response


def _is_asset(request: Request) -> bool:
    path: str = request.scope["path"]
    return request.method in _READS and path.startswith("/static/") and ".." not in path
