from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import ClassVar

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base import limits
from reviewtool.diff.change import Line, Side, Text
from reviewtool.diff.moves.folds import Fold, Folded, MovedRow
from reviewtool.diff.moves.move import Move
from reviewtool.diff.outline import Gap, Range
from reviewtool.diff.words import changed_words
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.highlight import Highlighter
from reviewtool.web.views.diff.code import Mark, Piece, cut_html, hang, line_html
from reviewtool.web.views.diff.moved import MOST_OPENED, MovedView, move_heading, moved_view
from reviewtool.web.views.leads import LeadView
from reviewtool.web.views.runs import NotRun

SIDES: tuple[Side, ...] = ("old", "new")
_STEP = 20
_WORTH_STEPS = 30
_HEADING = 80


class GapView(Struct, frozen=True):
    """A collapsed run of unchanged lines in a diff.

    `whole`, `top` and `bottom` are the line ranges, such as "3-22", that its buttons expand.
    """

    shape: ClassVar[str] = "gap"

    size: int
    heading: str
    whole: str | None
    top: str | None
    bottom: str | None


def gap_view(gap: Gap) -> GapView:
    first, last, in_steps = gap.first, gap.last, gap.size > _WORTH_STEPS
    return GapView(
        size=gap.size,
        heading=gap.heading[:_HEADING],
        whole=f"{first}-{min(last, first + MOST_OPENED - 1)}" if gap.can_open else None,
        top=f"{first}-{first + _STEP - 1}" if in_steps and not gap.is_top else None,
        bottom=f"{last - _STEP + 1}-{last}" if in_steps and not gap.is_end else None,
    )


class Row(Struct, frozen=True):
    shape: ClassVar[str] = "row"

    kind: str
    old: int | None
    new: int | None
    html: Markup
    hang: int = 0
    ending: str = ""  # The line-ending label, if that changed: "CRLF", "LF" or "no newline".
    cited: str = ""  # The kind of item attached to this row, such as "comment", for its colour.
    stack: object = None
    leads: Sequence[LeadView] = ()
    is_moved: bool = False
    is_not_run: bool = False
    # The "No test ran these lines" note, set on the last of the rows that it covers.
    not_run: NotRun | None = None


class SplitRow(Struct, frozen=True):
    shape: ClassVar[str] = "pair"

    left: Row | None
    right: Row | None


class _Code(Struct, frozen=True):
    """A line of code to render, with the path, diff side and line number of its text."""

    line: Line
    path: str
    side: Side
    number: int
    # For moved code: the `Move`, and whether this line is its origin ("old") or target ("new").
    end: tuple[Move, Side] | None = None
    spans: Sequence[Mark] = ()
    ending: str = ""


class RowRenderer(Struct, frozen=True):
    highlighter: Highlighter
    path: str
    texts: dict[Side, Text | None]
    cards: Sequence[Card] = ()
    # The sides of the diff ("old", "new") whose line numbers are shown and take comments.
    numbered: tuple[Side, ...] = SIDES
    stack_of: Callable[[list[Card]], object] = lambda _: None
    leads: Sequence[LeadView] = ()
    old_text_of: Callable[[str], Text | None] = lambda _: None
    # The very long lines that the reviewer expanded. With None, long lines cannot be expanded.
    uncut: Sequence[Range] | None = None
    not_run: Sequence[NotRun] = ()
    _tokens: dict[tuple[str, Side], dict[int, Sequence[Piece]]] = {}

    def unified(self, part: list[Line | Gap]) -> list[Row | GapView]:
        """Return the unified diff rows for lines among which there is no moved code."""
        return [each for each in self.folded(part) if not isinstance(each, MovedView)]

    def folded(self, part: Sequence[Folded | Gap]) -> list[Row | GapView | MovedView]:
        return [
            self._row(each, self.numbered) if isinstance(each, _Code) else each
            for each in self._marked(part)
        ]

    def split(self, part: Sequence[Folded | Gap]) -> list[SplitRow | GapView | MovedView]:
        pairs: list[SplitRow | GapView | MovedView] = []
        old: tuple[Side, ...] = ("old",) if "old" in self.numbered else ()
        for changed, run in groupby(self._marked(part), _change_of):
            left, right = [], []
            for each in run:
                if not isinstance(each, _Code):
                    pairs.append(each)
                elif not changed:
                    was = self._row(each, old) if each.line.old else None
                    pairs.append(
                        SplitRow(was, self._row(each, ("new",)) if each.line.new else None)
                    )
                elif each.line.kind == "removed":
                    left.append(self._row(each, old))
                else:
                    right.append(self._row(each, ("new",)))
            pairs += [SplitRow(*rows) for rows in zip_longest(left, right)]
        return pairs

    def _marked(self, part: Sequence[Folded | Gap]) -> Iterator[_Code | GapView | MovedView]:
        codes = {
            index: self._code(each)
            for index, each in enumerate(part)
            if isinstance(each, Line | MovedRow)
        }
        self._highlight(list(codes.values()))
        words = _changed_words(codes)
        endings = {code.line.ending for code in codes.values() if code.line.kind != "context"}
        named = {(each.move, each.side) for each in part if isinstance(each, Fold)}
        for index, each in enumerate(part):
            if isinstance(each, Gap):
                yield gap_view(each)
            elif isinstance(each, Fold):
                yield moved_view(each)
            else:
                code = codes[index]
                if code.end and code.end not in named:
                    named.add(code.end)
                    yield move_heading(*code.end)
                ending = _ending(code.line, mixed={"\n", "\r\n"} <= endings)
                yield replace(code, spans=words.get(index, ()), ending=ending)

    def _code(self, each: Line | MovedRow) -> _Code:
        if isinstance(each, MovedRow):
            end: Side = "new" if each.is_origin else each.side
            return _Code(each.line, each.file, each.side, each.number, (each.move, end))
        side: Side = "old" if each.kind == "removed" else "new"
        return _Code(each, self.path, side, each.number(side) or 0)

    def _highlight(self, codes: list[_Code]) -> None:
        wanted = defaultdict(list)
        for code in codes:
            wanted[code.path, code.side].append(code.number)
        for (path, side), numbers in wanted.items():
            is_given = path == self.path and side in self.texts
            if text := self.texts[side] if is_given else self.old_text_of(path):
                self._tokens[path, side] = self.highlighter.lines(path, text, numbers)

    def _row(self, code: _Code, sides: tuple[Side, ...]) -> Row:
        line, spans = code.line, list(code.spans)
        numbers = {side: line.number(side) if side in sides else None for side in SIDES}
        cited, under = "", []
        for card in self.cards:
            if (number := numbers[card.position.side]) and number in card.lines:
                if card.position.is_inline:
                    cited = presenter(card).family
                    spans += _cited_text(card, number, line.text)
                under += [card] if number == card.slot.line else []
        new = numbers["new"]
        missed = next((each for each in self.not_run if new and each.has(new)), None)
        return Row(
            kind=line.kind,
            old=numbers["old"],
            new=numbers["new"],
            html=self._html(code, spans),
            hang=hang(line.text),
            ending=code.ending,
            cited=cited,
            stack=self.stack_of(under),
            leads=[lead for lead in self.leads if lead.line == numbers[lead.side]],
            is_moved=code.end is not None,
            is_not_run=missed is not None,
            not_run=missed if missed and missed.last == new else None,
        )

    def _html(self, code: _Code, spans: list[Mark]) -> Markup:
        text, side, number = code.line.text, code.side, code.number
        if len(text) <= limits.SHOWN_LINE_CHARS:
            return line_html(text, self._tokens.get((code.path, side), {}).get(number), spans)
        if self.uncut is None or code.path != self.path:
            return cut_html(text, spans, None)
        is_open = (side, number, number) in self.uncut
        return line_html(text, None, spans) if is_open else cut_html(text, spans, (side, number))


def _changed_words(codes: dict[int, _Code]) -> dict[int, list[Mark]]:
    """Return the changed words of each line, by index. Moved code is compared with its source."""
    groups = defaultdict(list)
    for index, code in codes.items():
        groups[code.end].append(index)
    return {
        indexes[at]: [(start, end, "word") for start, end in spans]
        for indexes in groups.values()
        for at, spans in changed_words([codes[index].line for index in indexes]).items()
    }


def _change_of(each: _Code | GapView | MovedView) -> object:
    """Key changed lines by their move, if any, for `groupby`. Other rows get None."""
    if isinstance(each, _Code) and each.line.kind != "context":
        return each.end or "unmoved"
    return None


def _ending(line: Line, *, mixed: bool) -> str:
    if line.kind == "context":
        return ""
    if not line.ending:
        return "no newline"
    return ("CRLF" if line.ending == "\r\n" else "LF") if mixed else ""


def _cited_text(card: Card, number: int, text: str) -> list[Mark]:
    position, stamp = card.position, card.position.stamp
    if stamp.kind != "text" or stamp.from_col is None or stamp.to_col is None:
        return []
    start = stamp.from_col if number == position.from_line else 0
    return [(start, stamp.to_col if number == position.to_line else len(text), "quoted")]
