"""Serves an HTML file and its assets from the old or new side of a change.

It reads only files that the review's file viewer could show.
"""

import mimetypes
import posixpath
import re
from functools import partial
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from starlette.responses import HTMLResponse, RedirectResponse, Response

from reviewtool.diff.change import Change, FileDiff, Side, image_type_of
from reviewtool.pages.markup import frame_script, with_script, with_source_lines

_HEADERS = {
    # The sandbox gives the preview a unique origin, without the review's cookies or storage.
    "content-security-policy": "sandbox allow-scripts allow-forms; frame-ancestors 'self'; "
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'none'",
    "x-dns-prefetch-control": "off",
    # A sandboxed page has its own origin, so even its own fonts and modules need CORS.
    "access-control-allow-origin": "*",
    "cross-origin-resource-policy": "cross-origin",
}
# This marker replaces the leading slash of URLs such as /app.css, which would otherwise point
# outside the preview's URL prefix.
_ROOT = ".site-root/"
_MARKUP = re.compile(r"(?i)<style\b[^<]*|<[a-z][^<>]*")
_ROOTED_ATTRIBUTE = re.compile(r"""(?i)(\s(?:src|href|srcset|poster)=["']?|\d[wx],\s*)/(?!/)""")
_ROOTED_STYLE = re.compile(r"""(?i)(url\(["']?|@import ["'])/(?!/)""")
# A new `MimeTypes` ignores the system's table, so that content types are the same on every machine.
_TYPES = mimetypes.MimeTypes()


class _PreviewFile(NamedTuple):
    data: bytes
    file: FileDiff | None  # the file's diff, or None if the change does not touch it


def preview(change: Change, side: Side, path: str) -> Response:
    folder, is_rooted, rest = path.partition(_ROOT)
    wanted = rest if is_rooted else path
    wanted += "index.html" * (not wanted or wanted.endswith("/"))
    if is_rooted:
        # For a URL like /app.css, the site's root is unknown, so try each folder from the page up.
        parts = folder.split("/")[:-1]
        for up in range(len(parts) + 1):
            if _find(change, side, posixpath.join(*parts[: len(parts) - up], wanted)):
                return RedirectResponse(
                    "../" * (up + 1 + rest.count("/")) + quote(wanted), 307, _HEADERS
                )
    elif found := _find(change, side, wanted):
        is_html = wanted.lower().endswith((".html", ".htm"))
        return _page(change, side, wanted, found) if is_html else _file(wanted, found.data)
    return _message(f"{wanted} is not among the files that this review can show whole.")


def _find(change: Change, side: Side, path: str) -> _PreviewFile | None:
    file = change.by_path.get(path)
    if side == "old":
        file = next((each for each in change.files if each.old_path == path), file)
    data = change.contents.data(file, side) if file else change.contents.peek_data(path)
    return None if data is None else _PreviewFile(data, file)


def _page(change: Change, side: Side, path: str, found: _PreviewFile) -> Response:
    """Renders an HTML file from the diff's decoded text, so that line numbers match the diff."""
    file = found.file
    text = change.text(file, side) if file else change.contents.peek(path)
    if not (text and text.complete):
        return _message(f"{path} cannot be read as text.")
    html = with_source_lines("\n".join(text.lines))
    for rooted in (_ROOTED_ATTRIBUTE, _ROOTED_STYLE):
        html = _MARKUP.sub(partial(_from_site_root, rooted), html)
    source = (file.path, side, file.version) if file else (path, "new", text.digest)
    names = zip(("file", "side", "version"), map(escape, source), strict=True)
    data = "".join(f' data-{name}="{value}"' for name, value in names)
    page = with_script(html, f"<script{data}>{frame_script()}</script>")
    return HTMLResponse(page.encode(errors="replace"), headers=_HEADERS)


def _from_site_root(rooted: re.Pattern[str], markup: re.Match[str]) -> str:
    return rooted.sub(rf"\1{_ROOT}", markup[0])


def _file(path: str, data: bytes) -> Response:
    kind = image_type_of(path) or _TYPES.guess_type(f"/{path}")[0] or "application/octet-stream"
    if kind == "text/css":
        data = _ROOTED_STYLE.sub(rf"\1{_ROOT}", data.decode("latin-1")).encode("latin-1")
    return Response(data, media_type=kind, headers=_HEADERS)


def _message(text: str) -> Response:
    head = '<!doctype html><meta name="viewport" content="width=device-width">'
    page = f'{head}<p style="font: 1rem system-ui; margin: 2em">{escape(text)}'
    return HTMLResponse(page.encode(errors="replace"), 404, _HEADERS)
