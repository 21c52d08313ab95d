"""The results of searching the diff's lines and paths."""

from itertools import islice

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.search import Match, search
from reviewtool.review.layout.placement import Placement
from reviewtool.web.urls import peek_fragment
from reviewtool.web.views.diff.code import line_html
from reviewtool.web.views.place_links import JumpLink, jump_link

_MATCHES = 200
_BEFORE_MATCH = 20


class SearchView(Struct, frozen=True):
    has_query: bool
    results: list[JumpLink]
    count: int
    has_more: bool
    beyond: str  # A link that repeats this search in the whole repository.
    reach: str


def search_view(placement: Placement, query: str) -> SearchView:
    matches = list(islice(search(placement.files, query), _MATCHES + 1)) if query.strip() else []
    results = [_result(match) for match in matches[:_MATCHES]]
    has_more, beyond = len(matches) > _MATCHES, peek_fragment("peek-text", q=query)
    reach = placement.change.contents.reach
    return SearchView(bool(query.strip()), results, len(results), has_more, beyond, reach)


def excerpt(text: str, start: int, end: int) -> Markup:
    """Render a search hit, `text[start:end]`, highlighted and with a little text around it."""
    left = min(start, max(start - _BEFORE_MATCH, len(text) - len(text.lstrip())))
    html = line_html(text[left : end + 100], None, [(start - left, end - left, "quoted")])
    return Markup("…") + html if text[:left].strip() else html


def _result(match: Match) -> JumpLink:
    path, line = match.file.path, match.line
    found = excerpt(line.text if line else path, match.start, match.end)
    if line is None:
        return jump_link(found, "file", path)
    number, kind = line.new or line.old, "" if line.kind == "context" else f" · {line.kind}"
    return jump_link(found, f"{path}:{number}{kind}", path, "new" if line.new else "old", number)
