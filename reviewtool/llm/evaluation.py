"""Measures how well a model grades quiz answers, against answers whose grade is known."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Annotated, get_args

from msgspec import Struct
from pydantic import Field

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.fields import AnySpelling, Model
from reviewtool.llm.backends.backend import ModelFailure, total
from reviewtool.llm.backends.registry import Agent
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.tasks.grade import ask_for_grade
from reviewtool.records.answer import GradeVerdict
from reviewtool.records.fields import Code, Id, Prose
from reviewtool.records.payload import read_payload, validate_each
from reviewtool.review.output.item_json import Json
from reviewtool.store.model_calls import ModelCall

SAMPLE = Path(__file__).with_name("sample-answers.jsonl")
FIT_PERCENT, UNFIT_PERCENT = 80, 60
NO_GRADE = "no grade"
# Failures that count as a wrong grade. Any other, such as a bad login, stops the evaluation.
_MODELS_OWN = ("declined", "rejected", "nonsense", "cut-off", "timeout")


class LabelledAnswer(Model):
    id: Id | None = None
    prompt: Prose
    code: Code = ""
    rubric: tuple[Prose, ...] = Field(min_length=1, max_length=limits.RUBRIC_POINTS)
    reference: Code | None = None
    answer: Prose
    label: Annotated[GradeVerdict, AnySpelling]


class GradingTrial(Struct, frozen=True):
    id: str
    label: GradeVerdict
    verdict: str  # the model's grade: "pass", "partial", "fail" or NO_GRADE
    feedback: str  # the model's feedback, or the error if it gave no grade
    calls: Sequence[ModelCall]

    @property
    def agrees(self) -> bool:
        return self.verdict != NO_GRADE and (self.verdict == "pass") == (self.label == "pass")


def read_answers(data: bytes) -> list[LabelledAnswer]:
    valid, problems = validate_each(LabelledAnswer, read_payload(data), "answer")
    if problems:
        raise BadInput("The labelled answers need mending, and no model was called:", problems)
    return list(valid.values())


def run_trial(agent: Agent, given: LabelledAnswer, number: int) -> GradingTrial:
    id, calls = given.id or str(number), dict[str, ModelCall]()
    try:
        grade = ask_for_grade(
            ModelConversation(agent, id, "grade", lambda call: calls.update({call.id: call})),
            **given.model_dump(exclude={"id", "label"}),
        )
    except ModelFailure as failure:
        if failure.outcome not in _MODELS_OWN:
            raise
        return GradingTrial(id, given.label, NO_GRADE, str(failure), list(calls.values()))
    return GradingTrial(id, given.label, grade.verdict, grade.feedback, list(calls.values()))


def measure(trials: Sequence[GradingTrial]) -> Json:
    agreed, answers = sum(trial.agrees for trial in trials), len(trials)
    seconds = [sum(call.seconds or 0 for call in trial.calls) for trial in trials]
    calls = [call for trial in trials for call in trial.calls]
    fitness = "not fit" if agreed * 100 < UNFIT_PERCENT * answers else "borderline"
    return {
        "answers": answers,
        "agreed": agreed,
        "agreement": agreed / answers,
        "fitness": "fit" if agreed * 100 >= FIT_PERCENT * answers else fitness,
        "confusion": {
            label: {
                verdict: sum((each.label, each.verdict) == (label, verdict) for each in trials)
                for verdict in (*get_args(GradeVerdict), NO_GRADE)
            }
            for label in get_args(GradeVerdict)
        },
        "seconds": {"median": round(median(seconds), 3), "max": round(max(seconds), 3)},
        "calls": len(calls),
        "tokens": {
            "input": total(call.input_tokens for call in calls),
            "output": total(call.output_tokens for call in calls),
        },
        "disagreements": [
            {"id": each.id, "label": each.label, "verdict": each.verdict, "feedback": each.feedback}
            for each in trials
            if not each.agrees
        ],
    }
