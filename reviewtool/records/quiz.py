"""The models of a quiz as it is submitted, and as it is stored."""

from typing import Any

from pydantic import Field, ValidationInfo, field_validator, model_validator

from reviewtool.anchors.anchor import Path, Stamp
from reviewtool.base import limits
from reviewtool.base.fields import Model, is_stored
from reviewtool.records.fields import Id, Record
from reviewtool.records.question import Question, in_file

# How the agent's reply starts when it was asked for a quiz but found nothing worth asking.
NO_SURPRISES = "Nothing here would surprise you"


class Quiz(Model):
    id: Id | None = Field(
        default=None, description="Leave out for a new quiz; repeat one to revise it"
    )
    file: Path | None = Field(default=None, description="The file of each question that names none")
    request: Id | None = Field(default=None, description="The id of the request that this answers")
    questions: tuple[Question, ...]

    @model_validator(mode="before")
    @classmethod
    def _hand_down_file(cls, quiz: Any, info: ValidationInfo) -> Any:
        if not isinstance(quiz, dict) or not isinstance(quiz.get("questions"), list):
            return quiz
        if not (is_stored(info) or 1 <= len(quiz["questions"]) <= limits.QUESTIONS_PER_QUIZ):
            raise ValueError(
                f"give 1 to {limits.QUESTIONS_PER_QUIZ} questions, not {len(quiz['questions'])}"
            )
        questions = [
            in_file(question, quiz.get("file")) if isinstance(question, dict) else question
            for question in quiz["questions"]
        ]
        return {**quiz, "questions": questions}


class QuizRecord(Quiz, Record):
    """A stored quiz: one line of quiz.jsonl. Its dictionaries are keyed by question id."""

    id: Id
    stamps: dict[str, Stamp] = Field(default_factory=dict)
    # For each find-the-line (`locate`) question, the lines that count as a right answer.
    targets: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)
    see_stamps: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)
    revisions: dict[str, int] = Field(default_factory=dict)
    # For each coding question, the parts of its solution that are in the diff, so need no hiding.
    public: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # The ids of the questions just submitted, if they were merged into an existing quiz.
    merged: tuple[str, ...] | None = None
    # If the reviewer requested this quiz, the sequence number of the last message that it answers.
    closes: int | None = None
    model: str | None = None  # the model that wrote the quiz, if reviewtool called one
    # A notice for the reviewer: files that the quiz's model did not see, or questions dropped.
    note: str | None = None
    # The ids of the questions that proved hard to guess: a model without the code got them wrong.
    checked: tuple[str, ...] = ()
    guesser: str | None = None  # the model that tried to guess the answers without seeing the code
    explains: bool = False  # True if the quiz just asks the reviewer to explain the change
    lint: tuple[str, ...] = ()  # the names of the lint rules that warned about this quiz

    @field_validator("questions")
    @classmethod
    def _distinct_ids(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        ids = [question.id for question in questions if question.id]
        if len(ids) != len(set(ids)):
            raise ValueError("two questions have the same id")
        return questions
