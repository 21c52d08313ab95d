"""Questions, one class to a type, and the quiz that holds them."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    field_validator,
    model_validator,
)

from reviewtool.anchors.anchor import Anchor, Path, Stamp
from reviewtool.base import limits
from reviewtool.base.fields import AnySpelling, AtMost, Model, is_stored, keyword
from reviewtool.records.diagram import diagram_problem
from reviewtool.records.fields import Code, Id, Prose, Record, fresh_ids

Probe = Literal["change-type", "localization", "consequence", "rationale", "decision"]


class BaseQuestion(Anchor):
    id: Id | None = Field(default=None, description="Left out, the next free one of q1, q2, ...")
    probe: Annotated[Probe, AnySpelling]
    prompt: Prose
    why: Prose = Field(description="The explanation, shown after the answer")
    allow: tuple[Annotated[str, AnySpelling], ...] = Field(
        default=(), description="Lint rules to waive"
    )

    def substance(self) -> dict[str, Any]:
        """What an answer rests on. A change to it makes a new revision."""
        return {
            name: getattr(self, name, None) for name in ("prompt", "options", "answer", "rubric")
        }


class PickQuestion(BaseQuestion):
    options: tuple[Prose, ...] = Field(json_schema_extra={"minItems": 2, "maxItems": 8})
    answer: int = Field(description="The right option: its index from 0, or its exact text")

    @model_validator(mode="before")
    @classmethod
    def _index_or_value(cls, given: Any, info: ValidationInfo) -> Any:
        if is_stored(info):
            return given
        if isinstance(given, dict) and isinstance(options := given.get("options"), list):
            answer = given.get("answer")
            if type(answer) is int and answer in options and options.index(answer) != answer:
                raise ValueError(
                    f"answer: {answer} could be an index or the option {answer}; put the options "
                    "and the answer in quotes"
                )
        return given

    @field_validator("options")
    @classmethod
    def _distinct(cls, options: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if is_stored(info):
            return options
        if not 2 <= len(options) <= 8:
            raise ValueError(f"give 2 to 8 options, not {len(options)}")
        plain = [option.strip() for option in options]
        for index, option in enumerate(plain):
            if option in plain[:index]:
                raise ValueError(f"options {plain.index(option)} and {index} are the same")
        return options

    @field_validator("answer", mode="plain", json_schema_input_type=int | str)
    @classmethod
    def _as_index(cls, answer: Any, info: ValidationInfo) -> int:
        if "options" not in info.data:
            return 0
        options = [option.strip() for option in info.data["options"]]
        if isinstance(answer, str):
            text = answer.replace("\r\n", "\n").strip()
            if text in options:
                return options.index(text)
            answer = int(text) if text.isdecimal() and len(text) < 9 else None
        if isinstance(answer, bool) or answer not in range(len(options)):
            raise ValueError(
                f"must be an index from 0 to {len(options) - 1}, or one option's exact text"
            )
        return int(answer)


class ChoiceQuestion(PickQuestion):
    type: Annotated[Literal["choice"], AnySpelling] = "choice"


class DiagramQuestion(PickQuestion):
    """Each option is the source of a Mermaid diagram."""

    type: Annotated[Literal["diagram"], AnySpelling]

    @field_validator("options")
    @classmethod
    def _drawable(cls, options: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if is_stored(info):
            return options
        problems = [
            f"option {index} {problem}"
            for index, option in enumerate(options)
            if (problem := diagram_problem(option))
        ]
        if problems:
            raise ValueError("; ".join(problems))
        return options


def _not_a_number(answer: Any) -> Any:
    # 0 could mean false, or the first option, which is True.
    if not isinstance(answer, bool) and str(answer).strip().lower() not in ("true", "false"):
        raise ValueError("must be true or false")
    return str(answer).strip().lower() == "true"


class TrueFalseQuestion(BaseQuestion):
    type: Annotated[Literal["true-false"], AnySpelling]
    answer: Annotated[bool, BeforeValidator(_not_a_number)]


class WrittenQuestion(BaseQuestion):
    rubric: tuple[Prose, ...] = Field(description="The claims that a full answer makes")

    @field_validator("rubric")
    @classmethod
    def _sized(cls, rubric: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if not rubric or (len(rubric) > limits.RUBRIC_POINTS and not is_stored(info)):
            raise ValueError(f"give 1 to {limits.RUBRIC_POINTS} points, not {len(rubric)}")
        return rubric


class OpenQuestion(WrittenQuestion):
    type: Annotated[Literal["open"], AnySpelling]


class CodeQuestion(WrittenQuestion):
    type: Annotated[Literal["code"], AnySpelling]
    language: Annotated[str, AtMost(limits.ID_CHARS)] | None = None
    hints: tuple[Prose, ...] = ()
    reference: Code | None = Field(default=None, description="A solution, for the grader alone")


def _type_of(question: Any) -> Any:
    if isinstance(question, dict):
        return str(keyword(question.get("type", "choice")))
    return getattr(question, "type", "choice")


QUESTION_TYPES: dict[str, type[BaseQuestion]] = {
    "choice": ChoiceQuestion,
    "true-false": TrueFalseQuestion,
    "diagram": DiagramQuestion,
    "open": OpenQuestion,
    "code": CodeQuestion,
}
Question = Annotated[
    Annotated[ChoiceQuestion, Tag("choice")]
    | Annotated[TrueFalseQuestion, Tag("true-false")]
    | Annotated[DiagramQuestion, Tag("diagram")]
    | Annotated[OpenQuestion, Tag("open")]
    | Annotated[CodeQuestion, Tag("code")],
    Discriminator(
        _type_of,
        custom_error_type="question_type",
        custom_error_message=f"type must be one of {', '.join(QUESTION_TYPES)}",
    ),
]


def choices_of(question: BaseQuestion) -> tuple[tuple[str, ...], int] | None:
    """The options and the index of the right one, or None if the answer is written."""
    if isinstance(question, PickQuestion):
        return question.options, question.answer
    if isinstance(question, TrueFalseQuestion):
        return ("True", "False"), 0 if question.answer else 1
    return None


def rubric_of(question: BaseQuestion) -> tuple[str, ...]:
    """Empty if the answer is picked."""
    return question.rubric if isinstance(question, WrittenQuestion) else ()


def with_ids(questions: Sequence[Question], taken: Iterable[str] = ()) -> dict[str, Question]:
    """By id. One that has none gets the next free one of q1, q2, ..."""
    fresh = fresh_ids("q", {*taken, *(question.id for question in questions if question.id)})
    named = [q if q.id else q.model_copy(update={"id": next(fresh)}) for q in questions]
    return {str(question.id): question for question in named}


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
            {"file": quiz.get("file"), **question} if isinstance(question, dict) else question
            for question in quiz["questions"]
        ]
        return {**quiz, "questions": questions}


class QuizRecord(Quiz, Record):
    """A line of quiz.jsonl. The mappings are by question id; a line written by hand has none."""

    id: Id
    stamps: dict[str, Stamp] = Field(default_factory=dict)
    revisions: dict[str, int] = Field(default_factory=dict)
    # The passages of each code question's reference that the reviewer can read in the change.
    public: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # The questions that this submission gave, when it was a merge into the others.
    merged: tuple[str, ...] | None = None
    closes: int | None = None  # seq of the last ask of `request` that it handles
    model: str | None = None  # the outside model that wrote it, if one did
    note: str | None = None  # what that model was not shown, or what was dropped
    lint: tuple[str, ...] = ()  # the rules that warned

    @field_validator("questions")
    @classmethod
    def _distinct_ids(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        ids = [question.id for question in questions if question.id]
        if len(ids) != len(set(ids)):
            raise ValueError("two questions have the same id")
        return questions
