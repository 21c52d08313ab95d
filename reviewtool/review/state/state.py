"""Everything that has been said in a review."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TypeVar

from reviewtool.base.errors import BadInput
from reviewtool.records.marks import ReviewerMark, ReviewVerdict
from reviewtool.records.tour import TourRecord
from reviewtool.review.state.items import Item, RequestItem
from reviewtool.review.state.questions import QuestionItem, QuizItem
from reviewtool.review.state.rounds import Round
from reviewtool.store.log import BadLine

T = TypeVar("T", bound=Item)


@dataclass(frozen=True)
class State:
    seq: int  # of the latest record
    items: dict[str, Item]
    quizzes: dict[str, QuizItem]
    tour: TourRecord | None
    viewed: dict[str, ReviewerMark]  # by path; the file may have changed since
    dismissed_leads: frozenset[str]  # their keys
    rounds: tuple[Round, ...]
    moved_to: str | None  # the amended commit that a review of one commit has gone on to
    paused: bool
    exam: bool
    by_path: bool  # the order of the files, and so of the question numbers
    published: str | None
    send_keys: dict[str, str]  # the item that each send from the page went to
    named_ids: frozenset[str]  # every id that any record names, so that none is given twice
    bad_lines: tuple[BadLine, ...]
    imported_through: int  # seq of the last reviewer's record that came from a worktree; else -1

    def all(self, kind: type[T]) -> list[T]:
        """The items of a kind that are not removed."""
        return [item for item in self.items.values() if isinstance(item, kind) and not item.removed]

    def find(self, id: str | None, kind: type[T]) -> T | None:
        item = self.items.get(id or "")
        return item if isinstance(item, kind) else None

    def get(self, id: str, kind: type[T]) -> T:
        if found := self.find(id, kind):
            return found
        item = self.items.get(id)
        wanted = getattr(kind, "kind", "comment, suggestion or question")
        if item is not None:
            raise BadInput(f"{id} is a {item.kind}, not a {wanted}. `reply` answers any item.")
        if id in self.quizzes:
            raise BadInput(f"{id} is a quiz, not a {wanted}. Name a question as {id}:q1.")
        known = [item.id for item in self.all(kind)]
        near = [other for other in known if other.endswith(f":{id}")] or get_close_matches(
            id, known
        )
        way_out = f"Did you mean {', '.join(near)}?" if near else "`reviewtool status` lists them."
        raise BadInput(f"This review has no {wanted} {id!r:.80}. {way_out}")

    @property
    def round(self) -> int:
        return len(self.rounds)

    @property
    def verdict(self) -> ReviewVerdict | None:
        return self.rounds[-1].verdict

    @property
    def verdict_is_imported(self) -> bool:
        given = self.rounds[-1].given
        return bool(self.verdict and given and given.seq <= self.imported_through)

    @property
    def last_judged(self) -> Round | None:
        """The latest round in which a verdict was given."""
        return next((each for each in reversed(self.rounds) if each.given), None)

    @property
    def holds_verdicts(self) -> bool:
        """An exam is on, and is not handed in."""
        attempts = (question.attempt for question in self.all(QuestionItem))
        return self.exam and not self.verdict and any(not each or each.held for each in attempts)

    @cached_property
    def requests(self) -> list[RequestItem]:
        """The pending ones, oldest first."""
        return [item for item in self.all(RequestItem) if item.asks]

    def pending(self, topic: str) -> RequestItem | None:
        return next((request for request in self.requests if request.topic == topic), None)
