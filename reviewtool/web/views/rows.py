"""The rows of a diff, with the cards that sit under them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from markupsafe import Markup
from msgspec import Struct

from reviewtool.base import limits
from reviewtool.diff.change import Line, Side, Text
from reviewtool.diff.moves import Move
from reviewtool.diff.moves.folds import Fold, Folded, MovedRow
from reviewtool.diff.outline import Gap, Part, Range
from reviewtool.diff.words import changed_words
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.highlight import Highlighter
from reviewtool.web.views.code import Piece, Span, cut_html, hang, line_html
from reviewtool.web.views.leads import LeadView
from reviewtool.web.views.moved import MOST_OPENED, MovedView, move_heading, moved_view

if TYPE_CHECKING:
    from reviewtool.web.views.cards import CardView

_SIDES: tuple[Side, Side] = ("old", "new")
_STEP = 20
_WORTH_STEPS = 30
_HEADING = 80


class Stack(Struct, frozen=True):
    """The cards of one slot, which fold together. It is named after the first of them."""

    id: str
    family: str
    count: int
    cards: "Sequence[CardView]"


def stack_of(cards: "Sequence[CardView]") -> Stack | None:
    return Stack(f"under-{cards[0].dom_id}", cards[0].family, len(cards), cards) if cards else None


class GapView(Struct, frozen=True):
    """Unchanged lines that are not shown. Each range, as in "3-22", is what a button opens."""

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
    ending: str = ""  # said only where it is news
    cited: str = ""  # the kind of a card that is about this row
    stack: Stack | None = None
    leads: Sequence[LeadView] = ()
    is_moved: bool = False


class Pair(Struct, frozen=True):
    shape: ClassVar[str] = "pair"

    left: Row | None
    right: Row | None


class _Code(NamedTuple):
    """A line to draw, and where its text stands."""

    line: Line
    path: str
    side: Side
    number: int
    end: tuple[Move, Side] | None = None  # of the move that it is shown in
    spans: Sequence[Span] = ()
    ending: str = ""


@dataclass(frozen=True)
class Painter:
    """Turns lines of one file into rows."""

    highlighter: Highlighter
    path: str
    texts: dict[Side, Text | None]
    cards: Sequence[Card] = ()
    numbered: tuple[Side, ...] = _SIDES  # the sides whose numbers are the change's own
    view_of: "Callable[[Card], CardView] | None" = None  # draws `cards`
    leads: Sequence[LeadView] = ()
    old_text_of: Callable[[str], Text | None] = lambda _: None  # where `texts` has none
    uncut: Sequence[Range] | None = None  # long lines to show whole; None if no cut can open
    _tokens: dict[tuple[str, Side], dict[int, Sequence[Piece]]] = field(default_factory=dict)

    def unified(self, part: Part) -> list[Row | GapView]:
        """For lines with no moves among them."""
        return [each for each in self.folded(part) if not isinstance(each, MovedView)]

    def folded(self, part: Sequence[Folded | Gap]) -> list[Row | GapView | MovedView]:
        return [
            self._row(each, self.numbered) if isinstance(each, _Code) else each
            for each in self._marked(part)
        ]

    def split(self, part: Sequence[Folded | Gap]) -> list[Pair | GapView | MovedView]:
        pairs: list[Pair | GapView | MovedView] = []
        old: tuple[Side, ...] = ("old",) if "old" in self.numbered else ()
        for changed, run in groupby(self._marked(part), _change_of):
            left, right = [], []
            for each in run:
                if not isinstance(each, _Code):
                    pairs.append(each)
                elif not changed:
                    was = self._row(each, old) if each.line.old else None
                    pairs.append(Pair(was, self._row(each, ("new",)) if each.line.new else None))
                elif each.line.kind == "removed":
                    left.append(self._row(each, old))
                else:
                    right.append(self._row(each, ("new",)))
            pairs += [Pair(*rows) for rows in zip_longest(left, right)]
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
                yield code._replace(spans=words.get(index, ()), ending=ending)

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
        numbers = {side: line.number(side) if side in sides else None for side in _SIDES}
        cited, under = "", []
        for card in self.cards:
            if (number := numbers[card.position.side]) and number in card.lines:
                if card.position.is_inline:
                    cited = presenter(card).family
                    spans += _cited_text(card, number, line.text)
                under += [card] if number == card.slot.line else []
        return Row(
            kind=line.kind,
            old=numbers["old"],
            new=numbers["new"],
            html=self._html(code, spans),
            hang=hang(line.text),
            ending=code.ending,
            cited=cited,
            stack=stack_of([self.view_of(card) for card in under]) if self.view_of else None,
            leads=[lead for lead in self.leads if lead.line == numbers[lead.side]],
            is_moved=code.end is not None,
        )

    def _html(self, code: _Code, spans: list[Span]) -> Markup:
        text, side, number = code.line.text, code.side, code.number
        if len(text) <= limits.SHOWN_LINE_CHARS:
            return line_html(text, self._tokens.get((code.path, side), {}).get(number), spans)
        if self.uncut is None or code.path != self.path:
            return cut_html(text, spans, None)
        is_open = (side, number, number) in self.uncut
        return line_html(text, None, spans) if is_open else cut_html(text, spans, (side, number))


def _changed_words(codes: dict[int, _Code]) -> dict[int, list[Span]]:
    """An edit in moved code is compared with where it came from, and not with its neighbours."""
    groups = defaultdict(list)
    for index, code in codes.items():
        groups[code.end].append(index)
    return {
        indexes[at]: [(start, end, "word") for start, end in spans]
        for indexes in groups.values()
        for at, spans in changed_words([codes[index].line for index in indexes]).items()
    }


def _change_of(each: _Code | GapView | MovedView) -> object:
    """The same for the lines that are set side by side, and None for what did not change."""
    if isinstance(each, _Code) and each.line.kind != "context":
        return each.end or "unmoved"
    return None


def _ending(line: Line, *, mixed: bool) -> str:
    if line.kind == "context":
        return ""
    if not line.ending:
        return "no newline"
    return ("CRLF" if line.ending == "\r\n" else "LF") if mixed else ""


def _cited_text(card: Card, number: int, text: str) -> list[Span]:
    position, stamp = card.position, card.position.stamp
    if stamp.kind != "text" or stamp.from_col is None or stamp.to_col is None:
        return []
    start = stamp.from_col if number == position.from_line else 0
    return [(start, stamp.to_col if number == position.to_line else len(text), "quoted")]
