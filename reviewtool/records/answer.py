"""The reviewer's answers, and the grades of written ones."""

import re
from typing import Annotated, Literal

from pydantic import Field

from reviewtool.base import limits
from reviewtool.base.fields import AtMost, Model
from reviewtool.records.fields import Code, Record

Confidence = Literal["guessing", "fairly-sure", "certain"]
Result = Literal["unanswered", "pending", "right", "partial", "wrong"]
GradeVerdict = Literal["pass", "partial", "fail"]

AttemptNumber = Annotated[int, Field(ge=1, le=10_000)]

LEAK_CHARS = 30


class Answer(Record):
    quiz_id: str
    question_id: str
    revision: int = 1
    attempt: AttemptNumber = 1
    choice: int | None = Field(default=None, ge=0)  # an index into the author's options
    text: Code | None = None
    confidence: Confidence | None = None
    exam: bool = False  # its verdict is held until the quiz is handed in


class Grade(Model):
    met: tuple[bool, ...] = Field(description="One flag for each rubric point, in order")
    feedback: Annotated[str, AtMost(limits.PROSE_CHARS)] = ""

    @property
    def verdict(self) -> GradeVerdict:
        return "pass" if all(self.met) else "partial" if any(self.met) else "fail"


def without_reference(text: str, reference: str | None) -> str:
    """Removes every run of LEAK_CHARS or more characters that the reference also holds.

    Runs of white space count as one, so that re-indenting the reference does not let it through.
    """
    if not reference:
        return text
    leaked = [False] * len(text)
    for unit in (r"(?s).", r"\s+|\S"):
        known = {run for run, _, _ in _runs(reference, unit)}
        for run, start, end in _runs(text, unit):
            if run in known:
                leaked[start:end] = [True] * (end - start)
    return "".join(
        character if not leaked[index] else "" if index and leaked[index - 1] else "[…]"
        for index, character in enumerate(text)
    )


def _runs(text: str, unit: str) -> list[tuple[str, int, int]]:
    units = list(re.finditer(unit, text))
    flat = "".join(" " if match[0].isspace() else match[0] for match in units)
    return [
        (
            flat[index : index + LEAK_CHARS],
            units[index].start(),
            units[index + LEAK_CHARS - 1].end(),
        )
        for index in range(len(units) - LEAK_CHARS + 1)
    ]
