"""Decides where each comment, suggestion and question goes on the page, and numbers questions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec import Struct, structs

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.outdated import line_in_its_place
from reviewtool.review.layout.scores import Score, score
from reviewtool.review.layout.sections import FileSection, sections_of
from reviewtool.review.state.items import Item
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State


class Slot(Struct, frozen=True):
    """Where an item is shown: under a line or image, above a file, or at the page's top or end."""

    file: str | None = None
    side: Side | None = None
    line: int | None = None
    is_foot: bool = False

    @property
    def is_head(self) -> bool:
        return self.side is None


@dataclass(frozen=True)
class Card:
    item: Item
    position: Position
    slot: Slot
    number: int | None = None  # the number shown on a quiz question; None for other items
    is_last: bool = False  # true for the last quiz question on the page
    rank: tuple[int, ...] = field(default=(), compare=False)  # the card's sort key within its file

    @property
    def lines(self) -> range:
        """The old or new line numbers that this comment, suggestion or question is attached to."""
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


class Placement(Struct, frozen=True, dict=True):
    state: State
    locator: Locator
    cards: dict[str, Card]  # every item on the page with its position, by id, in page order
    sections: list[FileSection]

    @property
    def change(self) -> Change:
        return self.locator.change

    @cached_property
    def files(self) -> list[FileDiff]:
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
        """The questions to score: those on the page, and answered ones that the reviewer hid."""
        items = (card.item for card in self.cards.values())
        put_away = (quiz for quiz in self.state.quizzes.values() if quiz.put_away)
        questions = [
            *(item for item in items if isinstance(item, QuestionItem)),
            *(item for quiz in put_away for item in quiz.questions if item.attempt),
        ]
        return [item for item in questions if item.counts(self.locator.locate(item))]

    @cached_property
    def score(self) -> Score:
        counted = {item.id for item in self.counted}
        lapsed = (
            item.answered_old_key or item.id not in counted
            for quiz in self.state.quizzes.values()
            for item in quiz.questions
            if item.attempts or item.answered_before
        )
        return score(self.counted, sum(lapsed))

    @property
    def outdated(self) -> int:
        return sum(card.position.freshness == "outdated" for card in self.questions)


def place(
    state: State,
    locator: Locator,
    earlier: Placement | None = None,
    threads: Mapping[str, Item] | None = None,
) -> Placement:
    """Decides where on the page each comment, suggestion and question goes.

    Unchanged `Card` objects are reused from `earlier`, so two results are cheap to compare.
    `threads` are the GitHub pull request's threads, to be placed too.
    """
    sections = sections_of(state, locator.change, locator.store)
    files = (file for section in sections for file in section.files)
    file_order = {None: -1} | {file.path: index for index, file in enumerate(files)}
    known = earlier.cards if earlier and earlier.locator is locator else {}
    unordered = [
        card if (card := known.get(id)) and card.item is item else _card(item, locator)
        for id, item in {**(threads or {}), **state.items}.items()
        if item.has_card
    ]
    cards, count = {}, 0
    total = sum(card.item.is_numbered and not card.item.withdrawn for card in unordered)
    # The sort is stable, so items on the same line stay in the order in which they were created.
    for card in sorted(unordered, key=lambda c: (c.slot.is_foot, file_order[c.slot.file], c.rank)):
        item = card.item
        if item.is_numbered and not item.withdrawn:
            count += 1
            if (card.number, card.is_last) != (count, count == total):
                card = replace(card, number=count, is_last=count == total)
        cards[item.id] = card
    return Placement(state, locator, cards, sections)


def place_in_span(whole: Placement, locator: Locator, since: int | None) -> Placement:
    """Places the items of `whole` on a partial diff, such as one commit. `locator` has that diff.

    If the partial diff ends at the current code, `since` is the log sequence number at which it
    starts. It then shows the items that are open or were active since, and the comments and
    suggestions on its files. Otherwise `since` is None, and it shows only comments on its lines.
    """
    change, state = locator.change, whole.state
    if since is None:
        comments = {id: item for id, item in state.items.items() if item.kind == "comment"}
        placed = place(structs.replace(state, items=comments), locator).cards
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
        state, locator, cards, sections_of(structs.replace(state, tour=None), change, locator.store)
    )


def _in_span(card: Card, locator: Locator) -> Card:
    """Repositions a comment or question, `card`, for the partial diff that `locator` holds."""
    if card.position.file is None or (card.position.is_inline and card.position.side == "new"):
        return card
    if card.slot.file in locator.change.by_path and card.position.side == "new":
        return card
    own = _card(card.item, locator)
    if own.slot.file is None:
        return card
    if own.position.freshness == "outdated" and card.position.freshness != "outdated":
        return replace(card, slot=Slot(own.slot.file))  # the partial diff lacks the item's lines
    return replace(own, number=card.number, is_last=card.is_last)


def question_numbers(state: State, locator: Locator) -> dict[str, int]:
    questions: dict[str, Item] = {item.id: item for item in state.all(QuestionItem)}
    cards = place(structs.replace(state, items=questions), locator).cards if questions else {}
    return {id: card.number for id, card in cards.items() if card.number}


def _card(item: Item, locator: Locator) -> Card:
    position = locator.locate(item)
    if item.follows_code:  # a question about the whole change goes below the last file
        return Card(item, position, Slot(is_foot=True), rank=(item.author == "reviewer",))
    slot = _slot(position, locator)
    if item.kind == "remote" and slot.file is None:  # a GitHub thread on no file goes last
        return Card(item, position, Slot(is_foot=True), rank=(2,))
    if slot.file is None or slot.side is None or slot.line is None:
        row = (-2 if slot.is_head else -1, 0)
    else:
        row = _row_order(locator.change.by_path[slot.file], slot.side, slot.line)
    # Items whose lines were rewritten can land on one diff row, so sort them by their former line.
    former_line = (position.to_line or 0) if position.freshness == "outdated" else 0
    return Card(item, position, slot, rank=(*row, former_line))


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


def _row_order(file: FileDiff, side: Side, line: int) -> tuple[int, int]:
    """Returns a key that sorts old and new line numbers in the order of the diff's rows."""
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
