"""Resolves a document's links and images. No image is loaded from another origin."""

import posixpath
import re
from urllib.parse import unquote

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.diff.change import FileDiff, Side, image_type_of
from reviewtool.documents import Unrenderable, is_document
from reviewtool.documents.comparison import DocumentComparison
from reviewtool.documents.sections import footnote_lines, line_of
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.page_state import PageState
from reviewtool.web.urls import url
from reviewtool.web.views.documents.rendering import comparison_of
from reviewtool.web.views.place_links import peek_link

Attributes = dict[str, str]

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_OPENS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/[\w+]+;base64,")
_LINE = re.compile(r"L([1-9][0-9]{0,7})(?:-L[0-9]+)?")


class Addresses(Struct, frozen=True):
    page: PageState
    path: str
    comparison: DocumentComparison
    side: Side

    def link(self, address: str) -> Attributes | None:
        if len(address) > limits.PATH_CHARS:
            return None
        if _OPENS.match(address):
            return {"href": address, "target": "_blank", "rel": "noopener noreferrer"}
        if (path := self._path(address)) is None:
            return None
        fragment = unquote(address.partition("#")[2])
        numbered = _LINE.fullmatch(fragment)
        line = int(numbered[1]) if numbered else None
        if file := self.page.change.by_path.get(path):
            return _jump(path, line or self._heading(file, fragment))
        return peek_link(path, line).attributes

    def footnote(self, label: str) -> Attributes | None:
        line = footnote_lines(self.comparison).get(label)
        return _jump(self.path, line) if line else None

    def image(self, address: str) -> str | None:
        if _EMBEDDED.match(address):
            return address
        path = self._path(address)
        if path is None or image_type_of(path) is None:
            return None
        span = self.page.span_name or None
        if file := self.page.change.by_path.get(path):
            side = self.side if file.has_side(self.side) else "new"
            return url("image", file=file_id(path), side=side, version=file.version, span=span)
        return url("document-image", path=path, span=span)

    def _path(self, address: str) -> str | None:
        """Return the repository path that a relative link points to, or None if it is outside."""
        if _ELSEWHERE.match(address) or len(address) > limits.PATH_CHARS:
            return None
        named = unquote(re.split("[?#]", address)[0])
        joined = posixpath.join(posixpath.dirname(self.path), named) if named else self.path
        path = posixpath.normpath(joined.lstrip("/"))
        return None if path.partition("/")[0] == ".." else path

    def _heading(self, file: FileDiff, fragment: str) -> int | None:
        if not (fragment and is_document(file.path)):
            return None
        if file.path == self.path:
            return line_of(self.comparison, fragment)
        try:
            return line_of(comparison_of(self.page.change, file), fragment)
        except Unrenderable:
            return None


def _jump(path: str, line: int | None) -> Attributes:
    return {"href": f"#{line_id(path, 'new', line)}", "data-jump": file_id(path)}
