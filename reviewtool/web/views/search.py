"""The results of a search of the change."""

from dataclasses import dataclass
from itertools import islice

from markupsafe import Markup

from reviewtool.diff.change import Change
from reviewtool.diff.search import Match, search
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.views.code import line_html

_MATCHES = 200
_BEFORE_MATCH = 24


@dataclass(frozen=True)
class Result:
    file_id: str
    target: str
    excerpt: Markup
    place: str


@dataclass(frozen=True)
class SearchView:
    has_query: bool
    results: list[Result]
    count: int
    has_more: bool


def search_view(change: Change, query: str) -> SearchView:
    matches = list(islice(search(change.files, query), _MATCHES + 1)) if query.strip() else []
    results = [_result(match) for match in matches[:_MATCHES]]
    return SearchView(bool(query.strip()), results, len(results), len(matches) > _MATCHES)


def _result(match: Match) -> Result:
    path, line = match.file.path, match.line
    text = line.text if line else path
    start = min(match.start, max(match.start - _BEFORE_MATCH, len(text) - len(text.lstrip())))
    span = (match.start - start, match.end - start, "quoted")
    excerpt = line_html(text[start : match.end + 100], None, [span])
    if line is None:
        return Result(file_id(path), file_id(path), excerpt, "file")
    number, kind = line.new or line.old, "" if line.kind == "context" else f" · {line.kind}"
    target = line_id(path, "new" if line.new else "old", number)
    return Result(file_id(path), target, excerpt, f"{path}:{number}{kind}")
