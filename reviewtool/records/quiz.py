"""A quiz as it is sent, and as it is stored."""

from typing import Any

from pydantic import Field, ValidationInfo, field_validator, model_validator

from reviewtool.anchors.anchor import Path, Stamp
from reviewtool.base import limits
from reviewtool.base.fields import Model, is_stored
from reviewtool.records.fields import Id, Record
from reviewtool.records.question import Question, in_file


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
    """A line of quiz.jsonl. The mappings are by question id; a line written by hand has none."""

    id: Id
    stamps: dict[str, Stamp] = Field(default_factory=dict)
    targets: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)  # of `locate` questions
    see_stamps: dict[str, tuple[Stamp, ...]] = Field(default_factory=dict)
    revisions: dict[str, int] = Field(default_factory=dict)
    # The passages of each code question's reference that the reviewer can read in the change.
    public: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # The questions that this submission gave, when it was a merge into the others.
    merged: tuple[str, ...] | None = None
    closes: int | None = None  # seq of the last ask of `request` that it handles
    model: str | None = None  # the outside model that wrote it, if one did
    note: str | None = None  # what that model was not shown, or what was dropped
    checked: tuple[str, ...] = ()  # the questions that a guesser without the code got wrong
    explains: bool = False  # its one question is the reviewer's "Explain it back"
    lint: tuple[str, ...] = ()  # the rules that warned

    @field_validator("questions")
    @classmethod
    def _distinct_ids(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        ids = [question.id for question in questions if question.id]
        if len(ids) != len(set(ids)):
            raise ValueError("two questions have the same id")
        return questions
