"""What a presenter gives, and the pieces of Markdown that every kind uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from reviewtool.anchors.anchor import Position
from reviewtool.review.output.escapes import fenced, quoted, span
from reviewtool.review.output.terms import caveats, place_of
from reviewtool.review.state.items import Item, Need

Json = dict[str, Any]
# Gives a question in full, by its id.
QuestionJson = Callable[[str | None], Json | None]
T = TypeVar("T", bound=Item)


class Development(NamedTuple):
    """Something that has happened to an item, worded to follow its name."""

    words: str
    expected: bool  # the reviewer did it, or will not mind missing it


@dataclass(frozen=True)
class Presenter(ABC, Generic[T]):
    family: ClassVar[str]  # what the JSON, the page's hooks and the lists call this kind

    item: T
    position: Position
    number: int | None

    @property
    def name(self) -> str:
        return f"{self.family.capitalize()} {self.number or ''}".strip()

    @property
    @abstractmethod
    def text(self) -> str:
        """The prose that stands for it in a list. It holds no key."""

    @property
    @abstractmethod
    def state(self) -> str:
        """One word, for lists and for styles."""

    @property
    def status(self) -> str:
        """The state in the page's words."""
        return "Withdrawn" if self.item.withdrawn else self._status()

    def _status(self) -> str:
        return self.state.capitalize()

    def table_row(self) -> tuple[list[str], str]:
        """Its facts and its text, for `status`."""
        return [self.state], self.text

    def development(self, before: Self) -> Development | None:
        return Development(self.state, True) if before.state != self.state else None

    @abstractmethod
    def item_json(self) -> Json:
        """Its own fields in `show` and `status`."""

    @abstractmethod
    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        """Its own fields in the queue, `body` among them."""

    @abstractmethod
    def markdown(self) -> Iterator[str]:
        """Its blocks in the export. They give away nothing that the page hides."""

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
        if box := stamp.area:
            yield (
                f"A box {box.w:.0%} wide and {box.h:.0%} high, "
                f"{box.x:.0%} from the left and {box.y:.0%} from the top."
            )


def said(label: str, prose: str) -> tuple[str, str]:
    return f"**{label}**", quoted(prose)
