"""The rows of a diff, with the cards that sit under them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, ClassVar

from markupsafe import Markup

from reviewtool.diff.change import Line, Side, Text
from reviewtool.diff.outline import Gap, Part
from reviewtool.diff.words import changed_words
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.highlight import Highlighter
from reviewtool.web.views.code import Piece, Span, hang, line_html

if TYPE_CHECKING:
    from reviewtool.web.views.cards import CardView

_SIDES: tuple[Side, Side] = ("old", "new")
_MOST_OPENED = 400  # lines of a gap, by one press
_STEP = 20
_WORTH_STEPS = 30
_HEADING = 80


@dataclass(frozen=True)
class Stack:
    """The cards of one slot, which fold together. It is named after the first of them."""

    id: str
    family: str
    count: int
    cards: "Sequence[CardView]"


def stack_of(cards: "Sequence[CardView]") -> Stack | None:
    return Stack(f"under-{cards[0].dom_id}", cards[0].family, len(cards), cards) if cards else None


@dataclass(frozen=True)
class GapView:
    """Unchanged lines that are not shown. Each range, as in "3-22", is what a button opens."""

    shape: ClassVar[str] = "gap"

    size: int
    heading: str
    whole: str | None
    top: str | None
    bottom: str | None


def _gap_view(gap: Gap) -> GapView:
    first, last, in_steps = gap.first, gap.last, gap.size > _WORTH_STEPS
    return GapView(
        size=gap.size,
        heading=gap.heading[:_HEADING],
        whole=f"{first}-{min(last, first + _MOST_OPENED - 1)}" if gap.can_open else None,
        top=f"{first}-{first + _STEP - 1}" if in_steps and not gap.is_top else None,
        bottom=f"{last - _STEP + 1}-{last}" if in_steps and not gap.is_end else None,
    )


@dataclass(frozen=True)
class Row:
    shape: ClassVar[str] = "row"

    kind: str
    old: int | None
    new: int | None
    html: Markup
    hang: int = 0
    ending: str = ""  # said only where it is news
    cited: str = ""  # the kind of a card that is about this row
    stack: Stack | None = None


@dataclass(frozen=True)
class Pair:
    shape: ClassVar[str] = "pair"

    left: Row | None
    right: Row | None


@dataclass(frozen=True)
class Painter:
    """Turns lines of one file into rows."""

    highlighter: Highlighter
    path: str
    texts: dict[Side, Text | None]
    cards: Sequence[Card] = ()
    numbered: tuple[Side, ...] = _SIDES  # the sides whose numbers are the change's own
    view_of: "Callable[[Card], CardView] | None" = None  # draws `cards`
    _tokens: dict[Side, dict[int, Sequence[Piece]]] = field(default_factory=dict)

    def unified(self, part: Part) -> list[Row | GapView]:
        return [
            _gap_view(each) if isinstance(each, Gap) else self._row(*each, self.numbered)
            for each in self._marked(part)
        ]

    def split(self, part: Part) -> list[Pair | GapView]:
        pairs: list[Pair | GapView] = []
        old: tuple[Side, ...] = ("old",) if "old" in self.numbered else ()
        for changed, run in groupby(self._marked(part), _is_change):
            left, right = [], []
            for each in run:
                if isinstance(each, Gap):
                    pairs.append(_gap_view(each))
                elif not changed:
                    pairs.append(Pair(self._row(*each, old), self._row(*each, ("new",))))
                elif each[0].kind == "removed":
                    left.append(self._row(*each, old))
                else:
                    right.append(self._row(*each, ("new",)))
            pairs += [Pair(*rows) for rows in zip_longest(left, right)]
        return pairs

    def _marked(self, part: Part) -> Iterator[Gap | tuple[Line, list[Span], str]]:
        lines = [each for each in part if isinstance(each, Line)]
        self._highlight(lines)
        words = changed_words(lines)
        endings = {line.ending for line in lines if line.kind != "context"}
        index = 0
        for each in part:
            if isinstance(each, Gap):
                yield each
                continue
            spans = [(start, end, "word") for start, end in words.get(index, ())]
            yield each, spans, _ending(each, mixed={"\n", "\r\n"} <= endings)
            index += 1

    def _highlight(self, lines: list[Line]) -> None:
        for side in _SIDES:
            if text := self.texts.get(side):
                numbers = (line.number(side) or 0 for line in lines if _side_of(line) == side)
                self._tokens[side] = self.highlighter.lines(self.path, text, numbers)

    def _row(self, line: Line, spans: list[Span], ending: str, sides: tuple[Side, ...]) -> Row:
        numbers = {side: line.number(side) if side in sides else None for side in _SIDES}
        cited, under = "", []
        for card in self.cards:
            if (number := numbers[card.position.side]) and number in card.lines:
                if card.position.is_inline:
                    cited = presenter(card).family
                    spans = spans + _cited_text(card, number, line.text)
                under += [card] if number == card.slot.line else []
        pieces = self._tokens.get(_side_of(line), {}).get(line.number(_side_of(line)) or 0)
        html = line_html(line.text, pieces, spans)
        stack = stack_of([self.view_of(card) for card in under]) if self.view_of else None
        return Row(
            line.kind, numbers["old"], numbers["new"], html, hang(line.text), ending, cited, stack
        )


def _is_change(each: Gap | tuple[Line, list[Span], str]) -> bool:
    return not isinstance(each, Gap) and each[0].kind != "context"


def _side_of(line: Line) -> Side:
    return "old" if line.kind == "removed" else "new"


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
