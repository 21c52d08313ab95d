"""Data for showing code outside the diff: a name's definition and uses, a search, or a file."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from markupsafe import Markup
from msgspec import Struct

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import UNKNOWN_LINE, Change, Line, Text
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.spoilers import readable_thread
from reviewtool.syntax import lookup
from reviewtool.syntax.declarations import Declaration, declarations
from reviewtool.syntax.trees import parse
from reviewtool.web.dom_ids import file_id
from reviewtool.web.highlight import Highlighter
from reviewtool.web.page_state import PageState
from reviewtool.web.views.card_links import CardLink, card_link
from reviewtool.web.views.diff.rows import GapView, Row, RowRenderer
from reviewtool.web.views.place_links import PlaceLink, peek_link, place_link
from reviewtool.web.views.search import excerpt

_PART_LINES = 100
_DEFINITION_LINES = 12

Rows = Sequence[Row | GapView]


class Occurrence(Struct, frozen=True):
    link: PlaceLink
    label: str
    code: Markup
    tag: str = ""


class Occurrences(Struct, frozen=True):
    places: list[Occurrence]
    count: int
    has_more: bool


class DefinitionView(Struct, frozen=True):
    path: str
    name: str
    folder: str
    owner: str | None
    link: PlaceLink
    rows: Rows
    more_lines: int


class NameView(Struct, frozen=True):
    name: str
    state: str
    # The definition nearest to the file where the name was tapped.
    definition: DefinitionView | None
    other_definitions: Occurrences
    uses: Occurrences
    reach: str


class TextSearchView(Struct, frozen=True):
    query: str
    files: list[PlaceLink]
    lines: Occurrences
    reach: str


class RowsWithCards(Struct, frozen=True):
    """Rows of code, and links to the comments on the last row, each with the agent's reply."""

    rows: Rows
    cards: list[tuple[CardLink, str]]


class PeekedPart(Struct, frozen=True):
    index: int
    size: int
    passages: list[RowsWithCards] | None


class PeekedFile(Struct, frozen=True):
    id: str
    path: str
    name: str
    folder: str
    version: str
    line: int | None
    in_diff: PlaceLink | None
    parts: list[PeekedPart]


def name_view(change: Change, highlighter: Highlighter, name: str, near: str) -> NameView:
    found = lookup.look_up(change, name, near)
    nearest = found.defined[0] if found.defined else None
    others = [_other_definition(change, each) for each in found.defined[1:]]
    return NameView(
        name=name,
        state=("changed" if _is_changed(change, nearest) else "not changed") if nearest else "",
        definition=_definition(change, highlighter, nearest) if nearest else None,
        other_definitions=Occurrences(others, len(others), found.may_be_defined_elsewhere),
        uses=_places(change, found),
        reach=change.contents.reach,
    )


def text_view(change: Change, query: str) -> TextSearchView:
    found = lookup.find_text(change, query)
    files = [peek_link(path) for path in change.contents.files_called(query)[: lookup.PLACES]]
    return TextSearchView(query, files, _places(change, found), change.contents.reach)


def file_view(page: PageState, path: str, line: int | None, drawn: Collection[int]) -> PeekedFile:
    """Return a whole file, rendering the 100-line chunks in `drawn`, or else those near `line`."""
    change = page.change
    text = change.contents.peek(path)
    if text is None:
        raise BadInput(
            "That file cannot be shown. Only text files of the change and those that git tracks "
            "can, and none that is ignored or likely to hold secrets."
        )
    line = line and min(line, len(text.lines))
    drawn = drawn or {((line or 1) - 1 + step) // _PART_LINES for step in (-40, 0, 60)}
    cards = [card for card in page.placement.cards.values() if _is_at_lines_of(card, path)]
    renderer = RowRenderer(page.highlighter, path, {"new": text}, cards, numbered=("new",))
    parts = []
    for index, first in enumerate(range(1, len(text.lines) + 1, _PART_LINES)):
        numbers = range(first, min(first + _PART_LINES, len(text.lines) + 1))
        passages = list(_passages(page, renderer, text, numbers)) if index in drawn else None
        parts.append(PeekedPart(index, len(numbers), passages))
    folder, _, name = path.rpartition("/")
    file = change.by_path.get(path)
    in_diff = place_link(change, path, "new", line) if file else None
    version = file.version if file else text.digest
    return PeekedFile(file_id(path), path, name, folder, version, line, in_diff, parts)


def _is_at_lines_of(card: Card, path: str) -> bool:
    at = card.position
    is_there = at.grounding == "ok" and at.freshness != "outdated"
    return is_there and (at.file, at.side) == (path, "new") and bool(at.to_line)


def _passages(
    page: PageState, renderer: RowRenderer, text: Text, numbers: range
) -> Iterator[RowsWithCards]:
    """Yield the rows for the line `numbers` in groups, ending a group at each commented line."""
    added, rows = _added_lines(page.change, renderer.path), list[Row | GapView]()
    for is_unknown, run in groupby(numbers, lambda number: text.lines[number - 1] == UNKNOWN_LINE):
        if is_unknown:
            rows.append(GapView(len(list(run)), "", None, None, None))
            continue
        for row in renderer.unified([_line(text, number, added) for number in run]):
            rows.append(row)
            number = row.new if isinstance(row, Row) else None
            if here := [card for card in renderer.cards if card.position.to_line == number]:
                yield RowsWithCards(
                    rows, [(card_link(page, card), _last_reply(card)) for card in here]
                )
                rows = []
    yield RowsWithCards(rows, [])


def _last_reply(card: Card) -> str:
    thread = readable_thread(card.item)
    return thread[-1].body if thread and thread[-1].author != "reviewer" else ""


def _line(text: Text, number: int, added: Collection[int]) -> Line:
    return Line("added" if number in added else "context", None, number, text.lines[number - 1])


def _added_lines(change: Change, path: str) -> set[int]:
    hunks = change.by_path[path].hunks if path in change.by_path else ()
    return {line.new or 0 for hunk in hunks for line in hunk.lines if line.kind == "added"}


def _is_changed(change: Change, defined: lookup.Defined) -> bool:
    """Return whether the change added or edited this definition, counting its decorators."""
    if (file := change.by_path.get(defined.path)) is None:
        return False
    name, now = defined.definition.name, defined.text.lines
    own = (x for x in _declared(file.path, now) if x.header.start == defined.definition.line)
    lines = next((x.lines for x in own if x.name == name), range(0))
    if not _added_lines(change, file.path).isdisjoint(lines):
        return True
    old = change.text(file, "old") if file.removed else None
    return old is not None and not any(
        old.lines[x.lines.start - 1 : x.lines.stop - 1] == now[lines.start - 1 : lines.stop - 1]
        for x in _declared(file.path, old.lines)
        if x.name == name
    )


@lru_cache(maxsize=4)
def _declared(path: str, lines: tuple[str, ...]) -> list[Declaration]:
    tree = parse(path, "\n".join(lines))
    return list(declarations(tree, bool)) if tree else []


def _definition(change: Change, highlighter: Highlighter, each: lookup.Defined) -> DefinitionView:
    path, definition = each.path, each.definition
    first = max(definition.first_line, definition.line - _DEFINITION_LINES // 2)
    last = min(definition.last_line, first + _DEFINITION_LINES - 1, len(each.text.lines))
    # Replace the lines before the definition with blanks, so that highlighting stays fast.
    alone = Text(("",) * (first - 1) + each.text.lines[first - 1 : last], each.text.complete)
    added = _added_lines(change, path)
    lines = [_line(alone, number, added) for number in range(first, last + 1)]
    renderer = RowRenderer(highlighter, path, {"new": alone}, numbered=("new",))
    rows = renderer.unified([line for line in lines if line.text != UNKNOWN_LINE])
    folder, _, name = path.rpartition("/")
    link, more = peek_link(path, definition.line), definition.last_line - last
    return DefinitionView(path, name, folder, definition.enclosing, link, rows, more)


def _other_definition(change: Change, each: lookup.Defined) -> Occurrence:
    line, owner = each.definition.line, each.definition.enclosing
    label = f"{each.path}:{line}" + (f" · {owner}" if owner else "")
    code = Markup.escape(each.text.lines[line - 1].strip()[:200])
    tag = "changed" if _is_changed(change, each) else ""
    return Occurrence(peek_link(each.path, line), label, code, tag)


def _places(change: Change, found: lookup.SearchResult) -> Occurrences:
    added = {path: _added_lines(change, path) for path in {place.path for place in found.places}}
    places = [
        Occurrence(
            link=place_link(change, each.path, "new", each.line),
            label=f"{each.path}:{each.line}" + (" · comment or string" if each.is_prose else ""),
            code=excerpt(each.code, each.start, each.end),
            tag="changed" if each.line in added[each.path] else "",
        )
        for each in found.places
    ]
    return Occurrences(places, len(places), found.has_more_places)
