"""Issues passes: secret tokens that open a review's HTML previews or dev server, and nothing else.

A pass can leak, since a page can read its own URL and a browser sends cookies to every port of a
host. So a pass works only from the device that it was issued to, and only while its holder can open
the review.
"""

import secrets
from collections.abc import Callable
from typing import NamedTuple

from starlette.requests import HTTPConnection


class Holder(NamedTuple):
    """Who a preview token was issued to: a signed-in browser, or anyone with the review's link."""

    key: str  # the id of the review that the token opens
    name: str  # the id of the paired browser, or the token of the shared link
    origin: str  # the scheme, host and port at which the browser opened the review
    is_admitted: Callable[[], bool]  # checks that the browser or link still has access


class Passes:
    def __init__(self) -> None:
        self._secrets: dict[tuple[str, ...], str] = {}
        self._holders: dict[tuple[str, str], Holder] = {}

    def issue(self, holder: Holder, request: HTTPConnection) -> str:
        device = _device(request)
        secret = self._secrets.setdefault(
            (holder.key, holder.name, holder.origin, device), secrets.token_hex(16)
        )
        self._holders[secret, device] = holder
        return secret

    def holder(self, secret: str, request: HTTPConnection) -> Holder | None:
        holder = self._holders.get((secret, _device(request)))
        return holder if holder and holder.is_admitted() else None


def _device(request: HTTPConnection) -> str:
    """Identifies a device by its IP address, and by X-Forwarded-For if it is behind a proxy."""
    return f"{request.client and request.client.host} {request.headers.get('x-forwarded-for')}"
