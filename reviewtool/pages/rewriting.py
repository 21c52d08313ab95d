"""Rewrites proxied headers and HTML, so that dev server and browser each see their own origin."""

import codecs
import re
from collections.abc import AsyncIterator, Iterable

from reviewtool.pages.address import Address
from reviewtool.pages.markup import PRELUDE, with_script

Headers = list[tuple[str, str]]

SCRIPT_PATH = "/__reviewtool/frame.js"
_OUR_COOKIES = "reviewtool-"
_HOP_BY_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
_NOT_SENT = re.compile(r"host|expect|forwarded|(x-forwarded|proxy|tailscale|sec-websocket)-.*")
_NOT_RETURNED = {
    # These headers apply to a whole host, so they would affect the review's own page too.
    *("clear-site-data", "strict-transport-security", "alt-svc"),
    *("x-frame-options", "date"),
}
_NONCE = re.compile(r"'nonce-([\w+/=-]+)'")


class Rewriting:
    def __init__(self, address: Address, origin: str) -> None:
        """`address` is the dev server's. `origin` is the proxy's, as seen by the browser."""
        self._address, self._origin = address, origin
        hosts = rf"localhost|127\.0\.0\.1|\[::1\]|{re.escape(address.host)}"
        port = rf"(?::{address.port}){'?' * (address.port in (80, 443))}"
        self._dev_origin = re.compile(rf"https?://(?:{hosts}){port}(?![\w.:@-])")

    def request(self, headers: Iterable[tuple[str, str]]) -> Headers:
        sent = []
        for name, value in headers:
            if name == "cookie":
                cookies = (each.strip() for each in value.split(";"))
                value = "; ".join(each for each in cookies if not each.startswith(_OUR_COOKIES))
            # Rewrite Origin and Referer, since dev servers compare them with Host to prevent CSRF.
            elif name in ("origin", "referer") and value != "null":
                rest = value.removeprefix(self._origin)
                value = self._address.origin + rest if rest[:1] in ("", "/") else ""
            if value and name not in _HOP_BY_HOP and not _NOT_SENT.fullmatch(name):
                sent.append((name, value))
        return sent

    def response(self, headers: Iterable[tuple[str, str]]) -> Headers:
        returned = []
        for name, value in headers:
            if name in ("location", "refresh", "link"):
                value = self._dev_origin.sub(self._origin, value)
            elif name == "set-cookie":
                is_ours = _OUR_COOKIES in value.partition(";")[0]
                value = "" if is_ours else re.sub(r"(?i);\s*domain\s*=[^;]*", "", value)
            elif name == "content-security-policy":
                value = self._policy(value)
            if value and name not in _HOP_BY_HOP and name not in _NOT_RETURNED:
                returned.append((name, value))
        return returned

    async def html(self, chunks: AsyncIterator[bytes], policy: str) -> AsyncIterator[bytes]:
        """Streams the HTML, adding our script and pointing dev server URLs at the proxy."""
        nonce = _NONCE.search(policy)
        tag = f'<script src="{SCRIPT_PATH}" nonce="{nonce[1] if nonce else ""}"></script>'
        # With surrogateescape, bytes that are not UTF-8 pass through unchanged.
        decoder, held = codecs.getincrementaldecoder("utf-8")("surrogateescape"), ""

        def rewritten(html: str) -> bytes:
            html = with_script(self._dev_origin.sub(self._origin, html), tag)
            return html.encode(errors="surrogateescape")

        async for chunk in chunks:
            text = decoder.decode(chunk)
            # Cut after a ">", so that no URL is split between two pieces.
            whole, end, rest = text.rpartition(">")
            if end and not (tag and PRELUDE.fullmatch(held + whole + end)):
                yield rewritten(held + whole + end)
                held, tag = rest, ""
            else:
                held += text
        yield rewritten(held + decoder.decode(b"", final=True))

    def _policy(self, policy: str) -> str:
        """Loosens a content security policy so the page can be framed and can load our script."""
        policy = re.sub(r"(?i)frame-ancestors[^;,]*;?", "", policy)
        scripts = r"(?i)\b(default-src|script-src(?:-elem)?) (?:\s*'none')?"
        return re.sub(scripts, rf"\1 {self._origin}{SCRIPT_PATH} ", policy).strip()
