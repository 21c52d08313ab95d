"""The results of a search of the change."""

from itertools import islice

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.search import Match, search
from reviewtool.review.layout.placement import Placement
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.urls import peek_fragment
from reviewtool.web.views.code import line_html

_MATCHES = 200
_BEFORE_MATCH = 20


class Result(Struct, frozen=True):
    file_id: str
    target: str
    excerpt: Markup
    place: str


class SearchView(Struct, frozen=True):
    has_query: bool
    results: list[Result]
    count: int
    has_more: bool
    beyond: str  # the link to a search of whole files, changed or not
    reach: str


def search_view(placement: Placement, query: str) -> SearchView:
    matches = list(islice(search(placement.files, query), _MATCHES + 1)) if query.strip() else []
    results = [_result(match) for match in matches[:_MATCHES]]
    has_more, beyond = len(matches) > _MATCHES, peek_fragment("peek-text", q=query)
    reach = placement.change.contents.reach
    return SearchView(bool(query.strip()), results, len(results), has_more, beyond, reach)


def excerpt(text: str, start: int, end: int) -> Markup:
    """As much of a line as shows the match on a phone."""
    left = min(start, max(start - _BEFORE_MATCH, len(text) - len(text.lstrip())))
    html = line_html(text[left : end + 100], None, [(start - left, end - left, "quoted")])
    return Markup("…") + html if text[:left].strip() else html


def _result(match: Match) -> Result:
    path, line = match.file.path, match.line
    found = excerpt(line.text if line else path, match.start, match.end)
    if line is None:
        return Result(file_id(path), file_id(path), found, "file")
    number, kind = line.new or line.old, "" if line.kind == "context" else f" · {line.kind}"
    target = line_id(path, "new" if line.new else "old", number)
    return Result(file_id(path), target, found, f"{path}:{number}{kind}")
