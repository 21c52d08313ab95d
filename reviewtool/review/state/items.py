"""What the logs add up to. None of it is stored, and none of it needs the diff."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import ClassVar, Literal, TypeVar

from reviewtool.anchors.anchor import Anchor, Stamp
from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Answer, Grade, Result
from reviewtool.records.comment import CommentRecord, Request
from reviewtool.records.fields import Author
from reviewtool.records.marks import ReviewerMark, ReviewVerdict
from reviewtool.records.payload import refusal, validate
from reviewtool.records.question import Question, QuizRecord, rubric_of
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Message
from reviewtool.store.log import BadLine

Need = Literal["comment", "quiz", "suggest", "reply", "apply", "revert", "grade"]
ItemKind = Literal["comment", "suggestion", "question"]
SuggestionStatus = Literal["open", "accepted", "rejected", "applied", "undoing"]


@dataclass(frozen=True)
class Ask:
    """Something that the reviewer has asked of the agent, and that is not yet handled."""

    need: Need
    seq: int
    held: bool = False  # by the paused queue


@dataclass(frozen=True, kw_only=True)
class Item:
    """An annotation of any kind."""

    kind: ClassVar[ItemKind]

    id: str
    anchor: Anchor
    stamp: Stamp | None  # None for a record appended by hand
    order: int  # when it first appeared
    withdrawn: bool  # by the agent
    dismissed: bool  # deleted or put away by the reviewer
    thread: tuple[Message, ...]
    asks: tuple[Ask, ...]
    shown: int | None  # seq of the last ask that the agent was shown

    @property
    def removed(self) -> bool:
        return self.withdrawn or self.dismissed

    @property
    def is_request(self) -> bool:
        return isinstance(self.anchor, CommentRecord) and self.anchor.request is not None

    def needs(self, *needs: Need) -> bool:
        return any(ask.need in needs for ask in self.asks)

    @property
    def handled_through(self) -> int | None:
        """The last ask that handling it now would clear: only what the agent was shown.

        An agent that was never shown it has learnt of it some other way, and clears one ask.
        """
        if self.shown is not None:
            return self.shown
        return min(
            (ask.seq for ask in self.asks if not ask.held and ask.need != "grade"), default=None
        )


@dataclass(frozen=True, kw_only=True)
class CommentItem(Item):
    kind = "comment"

    record: CommentRecord
    author: Author
    resolved: bool
    edited: bool
    fulfilled: bool  # a request that got its quiz or suggestions

    @property
    def request(self) -> Request | None:
        return self.record.request

    @property
    def status(self) -> Literal["resolved", "held", "queued", "done", "open"]:
        if self.resolved:
            return "resolved"
        if self.asks:
            return "held" if all(ask.held for ask in self.asks) else "queued"
        return "done" if self.author == "reviewer" else "open"


@dataclass(frozen=True, kw_only=True)
class SuggestionItem(Item):
    kind = "suggestion"

    record: SuggestionRecord
    revision: int
    status: SuggestionStatus
    displaced_by: str | None

    @property
    def in_file(self) -> bool:
        """Whether the proposed text is what the file holds."""
        return self.status in ("applied", "undoing")


@dataclass(frozen=True)
class Attempt:
    answer: Answer
    result: Result  # "pending" while it waits for a grade or is held
    held: bool  # until the exam is handed in
    grade: Grade | None = None
    self_graded: bool = False


@dataclass(frozen=True, kw_only=True)
class QuestionItem(Item):
    kind = "question"

    quiz_id: str
    question: Question
    revision: int
    attempts: tuple[Attempt, ...]  # at this revision, in order
    attempt_number: int  # the one in hand, answered or not
    answered_before: bool  # at an earlier revision
    request: str | None  # the last that it was written or rewritten for
    model: str | None

    @property
    def attempt(self) -> Attempt | None:
        last = self.attempts[-1] if self.attempts else None
        return last if last and last.answer.attempt == self.attempt_number else None

    @property
    def result(self) -> Result:
        return self.attempt.result if self.attempt else "unanswered"

    @property
    def certain_but_wrong(self) -> bool:
        attempt = self.attempt
        return bool(
            attempt and attempt.result == "wrong" and attempt.answer.confidence == "certain"
        )

    def checked_grade(self, payload: object) -> Grade:
        rubric = rubric_of(self.question)
        if not rubric:
            raise BadInput(f"{self.id} is a {self.question.type} question, which needs no grade.")
        grade = validate(Grade, payload, "grade")
        if len(grade.met) != len(rubric):
            wanted = f"{len(rubric)} flags, one for each rubric point"
            raise refusal("grade", [f"met: give {wanted}, not {len(grade.met)}"])
        return grade


@dataclass(frozen=True)
class QuizItem:
    record: QuizRecord
    questions: tuple[QuestionItem, ...]  # withdrawn ones too
    withdrawn: bool
    put_away: bool
    taken: bool

    @property
    def id(self) -> str:
        return self.record.id


T = TypeVar("T", bound=Item)


@dataclass(frozen=True)
class State:
    seq: int  # of the latest record
    items: dict[str, Item]
    quizzes: dict[str, QuizItem]
    viewed: dict[str, ReviewerMark]  # by path; the file may have changed since
    verdict: ReviewVerdict | None
    paused: bool
    exam: bool
    published: str | None
    send_keys: dict[str, str]  # the item that each send from the page went to
    named_ids: frozenset[str]  # every id that any record names, so that none is given twice
    bad_lines: tuple[BadLine, ...]

    def all(self, kind: type[T]) -> list[T]:
        """The items of a kind that are not removed."""
        return [item for item in self.items.values() if isinstance(item, kind) and not item.removed]

    def get(self, id: str, kind: type[T]) -> T:
        item = self.items.get(id)
        if isinstance(item, kind):
            return item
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

    @cached_property
    def requests(self) -> list[CommentItem]:
        """The pending ones, oldest first."""
        return [item for item in self.all(CommentItem) if item.needs("quiz", "suggest")]
