"""The base class for formatting a comment, suggestion or question as text, JSON and Markdown."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any, ClassVar, Generic, Self, TypeVar

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.review.output.escapes import fenced, quoted, span
from reviewtool.review.output.terms import caveats, one_line, place_of
from reviewtool.review.state.items import Item, Need

Json = dict[str, Any]
# A function that takes a quiz question's id, and returns the question's full JSON.
QuestionJson = Callable[[str | None], Json | None]
T = TypeVar("T", bound=Item)


class StatusChange(Struct, frozen=True):
    """A status change of a comment, suggestion or question, for the web page to announce."""

    words: str
    expected: bool  # true if the change needs no alert, such as when the reviewer caused it


class Presenter(ABC, Generic[T]):
    family: ClassVar[str]  # the name of this kind of item in output, such as "comment"

    def __init__(self, item: T, position: Position, number: int | None) -> None:
        self.item, self.position, self.number = item, position, number

    @property
    def name(self) -> str:
        return f"{self.family.capitalize()} {self.number or ''}".strip()

    @property
    @abstractmethod
    def text(self) -> str:
        """The comment's or question's text, for showing in a list. It never reveals an answer."""

    @property
    @abstractmethod
    def state(self) -> str:
        """The status of the comment, suggestion or question as one word, such as "resolved"."""

    @property
    def status(self) -> str:
        return "Withdrawn" if self.item.withdrawn else self._status()

    def _status(self) -> str:
        return self.state.capitalize()

    def table_row(self) -> tuple[list[str], str]:
        """Returns the status labels and the text for the item's row in `reviewtool status`."""
        return [self.state], self.text

    def status_change(self, before: Self) -> StatusChange | None:
        return StatusChange(self.state, True) if before.state != self.state else None

    def item_json(self) -> Json:
        """The fields that this kind of item adds to the `show` and `status` commands' JSON."""
        return {}

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        """The fields, including `body`, that this kind of item adds to `watch` output."""
        return {}

    def markdown(self) -> Iterator[str]:
        """Yields the item's Markdown paragraphs for the export, without any unrevealed answer."""
        yield from ()

    def _last_message(self) -> str:
        return [each.body for each in self.item.thread if each.author == "reviewer"][-1]

    def _heading(self, *facts: str) -> str:
        place = place_of(self.position)
        where = span(place) if place else "the whole change"
        told = ", ".join([*facts, *caveats(self.position)])
        return f"### {span(self.item.id)} on {where} ({told})"

    def _cited(self) -> Iterator[str]:
        position, stamp = self.position, self.position.stamp
        if position.code:
            yield fenced("\n".join(position.code), PurePosixPath(position.file or "").suffix[1:])
        if stamp.kind == "text" and stamp.from_col is not None:
            yield f"From character {stamp.from_col} to {stamp.to_col}, counted from 0."
        if element := [span(one_line(each)) for each in (stamp.selector, stamp.text) if each]:
            window = f", in a window {stamp.viewport.width} wide" if stamp.viewport else ""
            yield f"The element {', which read '.join(element)}{window}."
        if box := stamp.area:
            yield (
                f"A box {box.w:.0%} wide and {box.h:.0%} high, "
                f"{box.x:.0%} from the left and {box.y:.0%} from the top."
            )


def said(label: str, prose: str) -> tuple[str, str]:
    return f"**{label}**", quoted(prose)
