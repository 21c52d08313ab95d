"""Defines `State`: a review's comments, quizzes, verdicts and settings at one moment."""

from difflib import get_close_matches
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from reviewtool.base.errors import BadInput
from reviewtool.records.marks import AfterApproval, AgentMark, ReviewerMark, ReviewVerdict
from reviewtool.records.tour import TourRecord
from reviewtool.review.state.items import Item, RequestItem
from reviewtool.review.state.questions import QuestionItem, QuizItem
from reviewtool.review.state.rounds import Round
from reviewtool.store.log import BadLine

T = TypeVar("T", bound=Item)


class State(Struct, frozen=True, dict=True):
    seq: int  # the sequence number of the newest record in any of the review's logs
    items: dict[str, Item]
    quizzes: dict[str, QuizItem]
    tour: TourRecord | None
    viewed: dict[str, ReviewerMark]  # the files ticked as Viewed, by path, even if edited since
    dismissed_leads: frozenset[str]  # hashes of the risky-edit warnings that the reviewer dismissed
    rounds: tuple[Round, ...]
    moved_to: str | None  # if the reviewed commit was amended, the id of its replacement
    paused: bool
    exam: bool
    by_path: bool  # true if the page sorts files by path, not in the suggested reading order
    cited: dict[str, tuple[AgentMark, ...]]  # the code locations of `path:line` links in messages
    send_keys: dict[str, str]  # idempotency key -> id of the comment or thread that was posted to
    named_ids: frozenset[str]  # every item id used so far, so that no id is reused
    bad_lines: tuple[BadLine, ...]
    # The last log sequence number imported from agent-writable files. Such entries may be forged.
    imported_through: int

    def all(self, kind: type[T]) -> list[T]:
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
    def then(self) -> AfterApproval | None:
        """The reviewer's order to commit or open a PR on approval. None if it could be forged."""
        given = self.rounds[-1].given
        is_approved = self.verdict == "approved" and not self.verdict_is_imported
        return given.then if given and is_approved else None

    @property
    def last_judged(self) -> Round | None:
        return next((each for each in reversed(self.rounds) if each.given), None)

    @property
    def holds_verdicts(self) -> bool:
        """Whether quiz results are hidden until the reviewer submits all their answers."""
        attempts = (question.attempt for question in self.all(QuestionItem))
        return self.exam and not self.verdict and any(not each or each.held for each in attempts)

    @cached_property
    def requests(self) -> list[RequestItem]:
        return [item for item in self.all(RequestItem) if item.asks]

    def pending(self, topic: str) -> RequestItem | None:
        return next((request for request in self.requests if request.topic == topic), None)
