"""A quiz, its questions and the attempts at them."""

from dataclasses import dataclass

from msgspec import Struct

from reviewtool.anchors.anchor import Position, Stamp
from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Answer, Grade, Result
from reviewtool.records.payload import refusal, validate
from reviewtool.records.question import Question, rubric_of
from reviewtool.records.quiz import QuizRecord
from reviewtool.review.state.items import Item


class Attempt(Struct, frozen=True):
    answer: Answer
    result: Result  # "pending" while it waits for a grade or is held
    held: bool  # until the exam is handed in
    marked: Result | None = None  # by reviewtool itself, whatever a grader says later
    waiting_since: int | None = None  # seq of the ask for a grade that has not come
    grade: Grade | None = None
    self_graded: bool = False
    graders: Grade | None = None  # the agent's or model's, which a self-mark does not erase
    graded_at: int = 0  # its seq

    @property
    def has_verdict(self) -> bool:
        """Whether the key may be shown. A miss that waits for a grade has had its verdict."""
        return not self.held and (self.marked is not None or self.grade is not None)

    @property
    def feedback(self) -> str:
        return self.graders.feedback if self.graders else ""

    @property
    def unaided_result(self) -> Result:
        """As the grader had it, where a self-mark has overruled one."""
        return self.graders.result if self.graders and not self.held else self.result


@dataclass(frozen=True, kw_only=True)
class QuestionItem(Item):
    kind = "question"
    is_numbered = True

    quiz_id: str
    question: Question
    asked_since: int  # the revision since which it has only been reworded
    attempts: tuple[Attempt, ...]  # at this revision, in order
    attempt_number: int  # the one in hand, answered or not
    answered_before: bool  # at an earlier revision
    request: str | None  # the last that it was written or rewritten for
    model: str | None
    targets: tuple[Stamp, ...]  # of a `locate` question; none for one appended by hand
    checked: bool  # a guesser without the code got it wrong
    explains: bool  # it is the reviewer's "Explain it back"
    public: tuple[str, ...]  # passages of its reference that are in the change

    @property
    def has_card(self) -> bool:
        # An answer does not vanish unannounced with its question.
        return super().has_card or (not self.dismissed and bool(self.attempts))

    @property
    def secret(self) -> tuple[str | None, tuple[str, ...]]:
        answers = (attempt.answer.text or "" for attempt in self.attempts)
        return getattr(self.question, "reference", None), (*self.public, *answers)

    @property
    def last_active(self) -> int:
        seqs = (max(attempt.answer.seq, attempt.graded_at) for attempt in self.attempts)
        return max([super().last_active, *seqs])

    @property
    def self_graded(self) -> bool:
        """At any attempt, so that trying again does not take the label off."""
        return any(attempt.self_graded for attempt in self.attempts)

    def needs_reviewer(self, position: Position) -> bool:
        return self.counts(position) and self.attempt is None

    def counts(self, position: Position) -> bool:
        is_sound = position.grounding != "ungrounded" and position.freshness != "outdated"
        return is_sound and not self.withdrawn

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
        if not rubric or (self.attempt and self.attempt.marked == "right"):
            raise BadInput(
                f"{self.id} needs no grade: reviewtool marks this {self.question.type} answer."
            )
        grade = validate(Grade, payload, "grade")
        if len(grade.met) != len(rubric):
            wanted = f"{len(rubric)} flags, one for each rubric point"
            raise refusal("grade", [f"met: give {wanted}, not {len(grade.met)}"])
        return grade


class QuizItem(Struct, frozen=True):
    record: QuizRecord
    questions: tuple[QuestionItem, ...]  # withdrawn ones too
    withdrawn: bool
    put_away: bool
    taken: bool
    touched: int  # seq of the last record that bears on its results

    @property
    def id(self) -> str:
        return self.record.id
