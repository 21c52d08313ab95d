"""The state of a quiz, of its questions, and of the reviewer's attempts to answer them."""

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
    result: Result  # "pending" while the answer awaits a grade, or its result is hidden
    held: bool  # true while the result is hidden, until the reviewer submits the whole quiz
    # the result of automatic marking against the answer key; None if a grader must decide
    marked: Result | None = None
    waiting_since: int | None = None  # the log sequence number at which grading was requested
    grade: Grade | None = None
    self_graded: bool = False
    graders: Grade | None = None  # the agent's or model's grade, even if a self-grade overrides it
    graded_at: int = 0  # the sequence number of the log record with the agent's or model's grade
    first_sent: int = 0  # the log sequence number of an ungraded answer's first version

    @property
    def has_verdict(self) -> bool:
        """Whether the answer's result is known and visible, so the correct answer may be shown."""
        return not self.held and (self.marked is not None or self.grade is not None)

    @property
    def feedback(self) -> str:
        return self.graders.feedback if self.graders else ""

    @property
    def unaided_result(self) -> Result:
        """The result that the agent or model gave, even if a self-grade overruled it."""
        return self.graders.result if self.graders and not self.held else self.result


class QuestionItem(Item, frozen=True, kw_only=True):
    kind = "question"
    is_numbered = True

    quiz_id: str
    question: Question
    asked_since: int  # the number of the last revision that did more than reword the question
    attempts: tuple[Attempt, ...]  # the attempts at the question's current revision, oldest first
    first_result: Result  # the first attempt's result, even if the question was reworded since
    attempt_number: int  # the number of the current attempt, from 1, which may still be unanswered
    answered_before: bool  # true if an earlier revision of the question was answered
    answered_old_key: bool  # true if it was answered before the agent changed its correct answer
    request: str | None  # the id of the reviewer's request that the question was written for
    model: str | None
    targets: tuple[Stamp, ...]  # for a find-the-line question, the lines that are correct answers
    checked: bool  # true if a model tried to guess the answer without seeing the code, and failed
    guesser: str | None  # the name of the model that tried to guess the answer without the code
    explains: bool  # true for the question that asks the reviewer to explain the whole change
    public: tuple[str, ...]  # reference solution passages that are in the code, so not redacted

    @property
    def has_card(self) -> bool:
        # A withdrawn question stays on the page if it was answered, so the answer does not vanish.
        return super().has_card or (not self.dismissed and bool(self.attempts))

    @property
    def follows_code(self) -> bool:
        return self.explains or (self.question.type, self.question.kind) == ("locate", "file")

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
    questions: tuple[QuestionItem, ...]  # all the quiz's questions, including withdrawn ones
    scope: str | None  # the path of the file that the quiz is about; None if it covers several
    withdrawn: bool
    put_away: bool
    taken: bool
    touched: int  # the sequence number of the last log record that affects the quiz's results

    @property
    def id(self) -> str:
        return self.record.id
