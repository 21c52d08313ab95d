"""The security headers for every response, and the session cookie."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Send

from reviewtool.base.http_client import Authority
from reviewtool.server.access.browsers import Session

_COOKIE_SECONDS = 400 * 24 * 3600  # the longest lifetime that browsers allow a cookie
POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self' 'unsafe-inline'",  # Mermaid styles its drawings inline
    "img-src": "'self' data: blob:",
    "font-src": "'self'",
    "connect-src": "'self'",
    "manifest-src": "'self'",
    "frame-src": "'self'",  # allows HTML previews, and keeps them from navigating to another site
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
}


def policy_header(policy: dict[str, str]) -> dict[str, str]:
    return {"content-security-policy": "; ".join(map(" ".join, policy.items()))}


def live_page_policy(authority: Authority) -> dict[str, str]:
    reached = f"'self' {authority}"
    return policy_header({**POLICY, "frame-src": reached, "connect-src": reached})


# Scripts get only this security header. The rest have no effect on a script, and would add bytes to
# each of the dozens of scripts that a page loads.
_SCRIPT_HEADERS = {"x-content-type-options": "nosniff"}
_ASSET_HEADERS = {
    **_SCRIPT_HEADERS,
    **policy_header(POLICY),
    "x-frame-options": "DENY",
    # URLs contain the session's secret name, so other sites must get no Referer. "no-referrer"
    # would not do: our own forms would then send `Origin: null`.
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
_PRIVATE_HEADERS = {**_ASSET_HEADERS, "cache-control": "no-store"}


def protective_headers(path: str, *, is_asset: bool) -> dict[str, str]:
    if not is_asset:
        return _PRIVATE_HEADERS
    return _SCRIPT_HEADERS if path.endswith(".js") else _ASSET_HEADERS


def with_headers(send: Send, added: dict[str, str]) -> Send:
    """Wraps `send` to add these headers to the response, except those that it already has."""

    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            message.setdefault("headers", [])
            headers = MutableHeaders(scope=message)
            for name, value in added.items():
                headers.setdefault(name, value)
        await send(message)

    return send_with_headers


def cookie_name(session_name: str) -> str:
    """Returns an unguessable cookie name, so that a site on another port cannot shadow it."""
    return f"reviewtool-{session_name[:8]}"


def session_cookie(request: Request, session: Session) -> str:
    is_https = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
    # SameSite is Lax, since a Strict cookie is not sent when a link on another site is followed.
    return (
        f"{cookie_name(session.name)}={session.cookie}; Path=/s/{session.name}/; "
        f"Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax{'; Secure' * is_https}"
    )
