"""The one gate in front of the app. A route is private unless it is a static asset."""

from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewtool.base import limits
from reviewtool.web.server import refusals
from reviewtool.web.server.hosts import Hosts, parse_authority
from reviewtool.web.server.token import cookie_name, is_token

COOKIE_SECONDS = 30 * 24 * 3600
_READS = ("GET", "HEAD")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # Mermaid styles its drawings inline
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
)
# The rest would mean nothing on a script, and a page loads dozens.
_SCRIPT_HEADERS = {"x-content-type-options": "nosniff"}
_ASSET_HEADERS = {
    **_SCRIPT_HEADERS,
    "content-security-policy": "; ".join(_POLICY),
    "x-frame-options": "DENY",
    # Under no-referrer, a form's own post would carry `Origin: null`.
    "referrer-policy": "same-origin",
    # A page on another port of this host gets the cookie sent, and could embed our images.
    "cross-origin-resource-policy": "same-origin",
}
_PRIVATE_HEADERS = {**_ASSET_HEADERS, "cache-control": "no-store"}


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Hosts) -> None:
        self._app = RequestBodyLimitMiddleware(app, limits.PAYLOAD_BYTES)
        self._token = token
        self._cookie = cookie_name(token)
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            request = Request(scope)
            answer = self._intercept(request) or self._app
            await answer(scope, receive, _with_headers(send, _headers_for(request)))
        else:
            await send({"type": "websocket.close"})

    def _intercept(self, request: Request) -> Response | None:
        """None lets the request through."""
        host = parse_authority(request.headers.get("host", ""))
        if host is None or not self._hosts.allows(host):
            return refusals.UNKNOWN_HOST.response(request)
        if _is_asset(request):
            return None

        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        by_header = scheme.lower() == "bearer" and is_token(credentials.strip(), self._token)
        known = by_header or is_token(request.cookies.get(self._cookie), self._token)
        if request.method in _READS and "token" in request.query_params:
            if known or is_token(request.query_params["token"], self._token):
                return self._sign_in(request)
            return refusals.WRONG_TOKEN.response(request)
        if not known:
            return refusals.NO_TOKEN.response(request)
        if request.method in _READS:
            return None

        # A browser sends the cookie whoever asks it to, but always says who did.
        origin = request.headers.get("origin")
        trusted = by_header if origin is None else self._hosts.is_own_origin(origin, host)
        return None if trusted else refusals.FOREIGN_ORIGIN.response(request)

    def _sign_in(self, request: Request) -> Response:
        # One leading slash, since //name would send the browser to another site.
        path = "/" + quote(request.scope["path"].lstrip("/"))
        query = urlencode(
            [each for each in request.query_params.multi_items() if each[0] != "token"]
        )
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        response.set_cookie(
            self._cookie,
            self._token,
            max_age=COOKIE_SECONDS,
            httponly=True,
            # Strict would be withheld after the redirect when the link is tapped on another site.
            samesite="lax",
            secure=request.headers.get("x-forwarded-proto") == "https",
        )
        return response


def _is_asset(request: Request) -> bool:
    path: str = request.scope["path"]
    return request.method in _READS and path.startswith("/static/") and ".." not in path


def _headers_for(request: Request) -> dict[str, str]:
    if not _is_asset(request):
        return _PRIVATE_HEADERS
    return _SCRIPT_HEADERS if request.scope["path"].endswith(".js") else _ASSET_HEADERS


def _with_headers(send: Send, protective: dict[str, str]) -> Send:
    """Adds the protective headers, but keeps any that the app chose itself."""

    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            message.setdefault("headers", [])
            headers = MutableHeaders(scope=message)
            for name, value in protective.items():
                headers.setdefault(name, value)
        await send(message)

    return send_with_headers
