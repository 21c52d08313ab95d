"""The models of quiz questions, with one class for each type of question."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Struct
from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    field_validator,
    model_validator,
)

from reviewtool.anchors.anchor import Anchor
from reviewtool.base import limits
from reviewtool.base.fields import AnySpelling, AtMost, is_stored, keyword
from reviewtool.records.citation import Citation, See, as_list, with_file
from reviewtool.records.diagram import diagram_problem
from reviewtool.records.fields import Code, Id, Prose, fresh_ids

Probe = Literal["change-type", "localization", "consequence", "rationale", "decision"]


class BaseQuestion(Anchor):
    id: Id | None = Field(default=None, description="Left out, the next free one of q1, q2, ...")
    probe: Annotated[Probe, AnySpelling]
    prompt: Prose
    why: Prose = Field(description="The explanation, shown after the answer")
    see: See = ()
    run: Id | None = Field(default=None, description="A probe whose last line of output is the key")
    allow: tuple[Annotated[str, AnySpelling], ...] = Field(
        default=(), description="Lint rules to waive"
    )

    def substance(self) -> dict[str, Any]:
        """Return the fields whose change makes earlier answers to the question out of date."""
        names = ("prompt", "options", "answer", "rubric", "exact")
        return {name: getattr(self, name, None) for name in names}


class OptionsQuestion(BaseQuestion):
    least_options: ClassVar[int] = 2

    options: tuple[Prose, ...] = Field(json_schema_extra={"minItems": 2, "maxItems": 8})

    @model_validator(mode="before")
    @classmethod
    def _index_or_value(cls, given: Any, info: ValidationInfo) -> Any:
        options = given.get("options") if isinstance(given, dict) else None
        if isinstance(options, list) and not is_stored(info):
            for answer in as_list(given.get("answer")):
                if type(answer) is int and answer in options and options.index(answer) != answer:
                    raise ValueError(
                        f"answer: {answer} could be an index or the option {answer}; put the "
                        "options and the answer in quotes"
                    )
        return given

    @field_validator("options")
    @classmethod
    def _distinct(cls, options: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if is_stored(info):
            return options
        if not cls.least_options <= len(options) <= 8:
            raise ValueError(f"give {cls.least_options} to 8 options, not {len(options)}")
        plain = [option.strip() for option in options]
        for index, option in enumerate(plain):
            if option in plain[:index]:
                raise ValueError(f"options {plain.index(option)} and {index} are the same")
        return options


def _index_of(answer: Any, options: Sequence[str]) -> int:
    options = [option.strip() for option in options]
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


class PickQuestion(OptionsQuestion):
    answer: int = Field(description="The right option: its index from 0, or its exact text")

    @field_validator("answer", mode="plain", json_schema_input_type=int | str)
    @classmethod
    def _as_index(cls, answer: Any, info: ValidationInfo) -> int:
        return _index_of(answer, info.data["options"]) if "options" in info.data else 0


class MultiQuestion(OptionsQuestion):
    """The reviewer ticks all that apply."""

    least_options = 3

    type: Annotated[Literal["multi"], AnySpelling]
    options: tuple[Prose, ...] = Field(json_schema_extra={"minItems": 3, "maxItems": 8})
    answer: tuple[int, ...] = Field(description="The right options: their texts or indexes from 0")

    @field_validator("answer", mode="before", json_schema_input_type=list[int | str])
    @classmethod
    def _as_indexes(cls, answer: Any, info: ValidationInfo) -> list[int]:
        if not isinstance(answer, list | tuple) or not answer:
            raise ValueError("must be a list of the right options, with at least one in it")
        options = info.data.get("options")
        return sorted({_index_of(each, options) for each in answer}) if options else [0]


class PredictQuestion(BaseQuestion):
    """The reviewer types a value."""

    type: Annotated[Literal["predict"], AnySpelling]
    answer: tuple[str | int | float, ...] = Field(
        description="A short text or a number, or a list of accepted spellings"
    )
    exact: bool = Field(default=False, description="Case, white space and quotes must match too")

    @field_validator(
        "answer", mode="before", json_schema_input_type=str | float | list[str | float]
    )
    @classmethod
    def _as_spellings(cls, answer: Any, info: ValidationInfo) -> list[Any]:
        spellings = [str(e).lower() if isinstance(e, bool) else e for e in as_list(answer)]
        if not spellings or not all(isinstance(each, str | int | float) for each in spellings):
            raise ValueError("must be a short text or a number, or a list of them")
        if not is_stored(info):
            if len(spellings) > limits.SPELLINGS:
                raise ValueError(f"give at most {limits.SPELLINGS} spellings")
            for text in map(str, spellings):
                if not text.strip() or len(text) > limits.TYPED_CHARS or "\n" in text:
                    raise ValueError(
                        f"must be one line of 1 to {limits.TYPED_CHARS} characters; write an empty "
                        "text as '', and ask for a longer answer with type open"
                    )
        return spellings


class LocateQuestion(BaseQuestion):
    """The reviewer finds a line in the diff. Its own anchor defaults to the whole change."""

    type: Annotated[Literal["locate"], AnySpelling]
    target: tuple[Citation, ...] = Field(description="The right lines, in one place or several")

    @field_validator("target", mode="before", json_schema_input_type=Citation | list[Citation])
    @classmethod
    def _as_citations(cls, target: Any, info: ValidationInfo) -> Any:
        targets = as_list(target)
        if not targets or (len(targets) > limits.TARGETS and not is_stored(info)):
            raise ValueError(f"give 1 to {limits.TARGETS} places, not {len(targets)}")
        return targets

    def substance(self) -> dict[str, Any]:
        return {**super().substance(), "target": [(e.file, e.quote) for e in self.target]}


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
    # Numbers are refused as ambiguous: 0 could mean false, or the first option, which is "True".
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
    "predict": PredictQuestion,
    "multi": MultiQuestion,
    "locate": LocateQuestion,
    "open": OpenQuestion,
    "code": CodeQuestion,
}
Question = Annotated[
    Annotated[ChoiceQuestion, Tag("choice")]
    | Annotated[TrueFalseQuestion, Tag("true-false")]
    | Annotated[DiagramQuestion, Tag("diagram")]
    | Annotated[PredictQuestion, Tag("predict")]
    | Annotated[MultiQuestion, Tag("multi")]
    | Annotated[LocateQuestion, Tag("locate")]
    | Annotated[OpenQuestion, Tag("open")]
    | Annotated[CodeQuestion, Tag("code")],
    Discriminator(
        _type_of,
        custom_error_type="question_type",
        custom_error_message=f"type must be one of {', '.join(QUESTION_TYPES)}",
    ),
]


def in_file(question: dict[str, Any], file: Any) -> dict[str, Any]:
    """Return a submitted question with `file` filled in from the quiz, unless it has its own."""
    if _type_of(question) != "locate":
        return {"file": file, **question}
    # Naming the file would hint at a find-the-line answer, so do so only if lines are cited.
    cites_lines = "from_line" in question or "quote" in question
    own = {"file": file} if cites_lines else {"kind": "file"}
    targets = (
        {"target": with_file(question["target"], question.get("file") or file)}
        if "target" in question
        else {}
    )
    return {**own, **question, **targets}


class Choices(Struct, frozen=True):
    options: tuple[str, ...]
    right: frozenset[int]


def choices_of(question: BaseQuestion) -> Choices | None:
    if isinstance(question, PickQuestion | MultiQuestion):
        return Choices(question.options, frozenset(as_list(question.answer)))
    if isinstance(question, TrueFalseQuestion):
        return Choices(("True", "False"), frozenset([0 if question.answer else 1]))
    return None


def spellings_of(question: BaseQuestion) -> tuple[str, ...]:
    return tuple(map(str, question.answer)) if isinstance(question, PredictQuestion) else ()


def targets_of(question: BaseQuestion) -> tuple[Citation, ...]:
    return question.target if isinstance(question, LocateQuestion) else ()


def rubric_of(question: BaseQuestion) -> tuple[str, ...]:
    """The points that a grader checks. Empty if this type of question is never graded."""
    if spellings := spellings_of(question):
        return (f"It means the same as the key: {' or '.join(spellings)}",)
    return question.rubric if isinstance(question, WrittenQuestion) else ()


def with_ids(questions: Sequence[Question], taken: Iterable[str] = ()) -> dict[str, Question]:
    """Return the questions keyed by id, giving those without one a free id: q1, q2, ..."""
    fresh = fresh_ids("q", {*taken, *(question.id for question in questions if question.id)})
    named = [q if q.id else q.model_copy(update={"id": next(fresh)}) for q in questions]
    return {str(question.id): question for question in named}
