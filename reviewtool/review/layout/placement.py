"""The one place that decides where each card goes, in what order, and with what number."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.scores import Score, score
from reviewtool.review.layout.sections import Section, sections_of
from reviewtool.review.layout.successor import line_in_its_place
from reviewtool.review.state.items import Item
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State


class Slot(NamedTuple):
    """Under a line, under an image, at the head of a file, or at the head of the review."""

    file: str | None = None
    side: Side | None = None
    line: int | None = None

    @property
    def is_head(self) -> bool:
        return self.side is None


@dataclass(frozen=True)
class Card:
    item: Item
    position: Position
    slot: Slot
    number: int | None = None  # of a question in the navigator
    rank: tuple[int, ...] = field(default=(), compare=False)  # orders the cards of one file

    @property
    def lines(self) -> range:
        """Those of today's lines that it is shown with, on the side of its slot."""
        if not (last := self.slot.line):
            return range(0)
        return range((self.position.is_inline and self.position.from_line) or last, last + 1)

    @property
    def counts(self) -> bool:
        return self.item.counts(self.position)

    @property
    def needs_reviewer(self) -> bool:
        item = self.item
        return bool(item.unread) or (not item.withdrawn and item.needs_reviewer(self.position))


@dataclass(frozen=True)
class Placement:
    state: State
    locator: Locator
    cards: dict[str, Card]  # by id, in page order
    sections: list[Section]

    @property
    def change(self) -> Change:
        return self.locator.change

    @cached_property
    def files(self) -> list[FileDiff]:
        """In page order."""
        return [file for section in self.sections for file in section.files]

    @cached_property
    def by_file(self) -> dict[str | None, list[Card]]:
        grouped = defaultdict(list)
        for card in self.cards.values():
            grouped[card.slot.file].append(card)
        return dict(grouped)

    @cached_property
    def questions(self) -> list[Card]:
        return [card for card in self.cards.values() if card.number is not None]

    @cached_property
    def counted(self) -> list[QuestionItem]:
        ids = (card.item.id for card in self.questions if card.counts)
        return [self.state.get(id, QuestionItem) for id in ids]

    @cached_property
    def score(self) -> Score:
        return score(self.counted)

    @cached_property
    def taken_questions(self) -> list[QuestionItem]:
        """With the quizzes that were taken and then put away."""
        put_away = (quiz for quiz in self.state.quizzes.values() if quiz.put_away and quiz.taken)
        questions = [question for quiz in put_away for question in quiz.questions]
        return [*self.counted, *(q for q in questions if q.counts(self.locator.locate(q)))]

    @cached_property
    def taken(self) -> Score:
        return score(self.taken_questions)

    @property
    def outdated(self) -> int:
        return sum(card.position.freshness == "outdated" for card in self.questions)


def place(state: State, locator: Locator, earlier: Placement | None = None) -> Placement:
    """A card of `earlier` that is still right stays the same object."""
    sections = sections_of(state, locator.change, locator.store)
    files = (file for section in sections for file in section.files)
    file_order = {None: -1} | {file.path: index for index, file in enumerate(files)}
    known = earlier.cards if earlier and earlier.locator is locator else {}
    unordered = [
        card if (card := known.get(id)) and card.item is item else _card(item, locator)
        for id, item in state.items.items()
        if item.has_card
    ]
    cards, count = {}, 0
    # The sort is stable, so cards in one slot stay in the order in which they were made.
    for card in sorted(unordered, key=lambda card: (file_order[card.slot.file], card.rank)):
        item = card.item
        if item.is_numbered and not item.withdrawn:
            count += 1
            cards[item.id] = card if card.number == count else replace(card, number=count)
        else:
            cards[item.id] = card
    return Placement(state, locator, cards, sections)


def place_in_span(whole: Placement, locator: Locator, since: int | None) -> Placement:
    """Carries the cards of the whole change into a span, which is `locator`'s change.

    With `since`, a seq, the span ends today. It takes the cards that are still in hand, and the
    comments and suggestions in its files: old notes and answered questions would bury its edits.
    One that ends earlier has the comments that it can show.
    """
    change, state = locator.change, whole.state
    if since is None:
        comments = {id: item for id, item in state.items.items() if item.kind == "comment"}
        placed = place(replace(state, items=comments), locator).cards
        cards = {
            id: card
            for id, card in placed.items()
            if (card.slot.file or not card.position.file) and card.position.freshness != "outdated"
        }
    else:
        moved = (_in_span(card, locator) for card in whole.cards.values())
        cards = {
            card.item.id: card
            for card in moved
            if (card.slot.file in change.by_path and card.item.kind not in ("note", "question"))
            or card.needs_reviewer
            or card.item.asks
            or max(card.item.last_active, card.item.attended) > since
        }
    return Placement(
        state, locator, cards, sections_of(replace(state, tour=None), change, locator.store)
    )


def _in_span(card: Card, locator: Locator) -> Card:
    """A span that ends today has today's new lines, but old lines and deleted files of its own."""
    if card.position.file is None or (card.position.is_inline and card.position.side == "new"):
        return card
    if card.slot.file in locator.change.by_path and card.position.side == "new":
        return card
    own = _card(card.item, locator)
    if own.slot.file is None:
        return card
    if own.position.freshness == "outdated" and card.position.freshness != "outdated":
        return replace(card, slot=Slot(own.slot.file))  # its lines are only in the whole change
    return replace(own, number=card.number)


def question_numbers(state: State, locator: Locator) -> dict[str, int]:
    """By id, as the page shows them. It spares locating the other cards."""
    questions: dict[str, Item] = {item.id: item for item in state.all(QuestionItem)}
    cards = place(replace(state, items=questions), locator).cards if questions else {}
    return {id: card.number for id, card in cards.items() if card.number}


def _card(item: Item, locator: Locator) -> Card:
    position = locator.locate(item)
    slot = _slot(position, locator)
    if slot.file is None or slot.side is None or slot.line is None:
        row = (-2 if slot.is_head else -1, 0)
    else:
        row = _row_order(locator.change.by_path[slot.file], slot.side, slot.line)
    return Card(item, position, slot, rank=(*row, _former_line(position)))


def _slot(position: Position, locator: Locator) -> Slot:
    stamp, file = position.stamp, locator.change.by_path.get(position.file or "")
    if file is None or stamp.kind == "region":
        return Slot()
    if stamp.grounding != "ok" or stamp.kind == "file" or not file.has_side(stamp.side):
        return Slot(file.path)
    if stamp.kind == "area":
        return Slot(file.path, stamp.side if file.image_type else None)
    line = position.to_line if position.is_inline else line_in_its_place(stamp, file, locator)
    return Slot(file.path, stamp.side, line) if line else Slot(file.path)


def _former_line(position: Position) -> int:
    """Keeps the order of cards that an edit has brought to one row."""
    return (position.to_line or 0) if position.freshness == "outdated" else 0


def _row_order(file: FileDiff, side: Side, line: int) -> tuple[int, int]:
    """The last new line at or above the row, then the old number if the row is a removed line."""
    if side == "new":
        return line, 0
    shift = 0
    for hunk in file.hunks:
        if line < hunk.old_start + (hunk.old_count == 0):
            break
        above = hunk.new_start - (hunk.new_count > 0)
        for row in hunk.lines:
            above = row.new or above
            if row.old == line:
                return above, line if row.new is None else 0
        shift += hunk.new_count - hunk.old_count
    return line + shift, 0
