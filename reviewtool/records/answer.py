"""The reviewer's answers to quiz questions, and the grades of written answers."""

from typing import Annotated, Literal

from pydantic import Field

from reviewtool.anchors.anchor import Stamp
from reviewtool.base import limits
from reviewtool.base.fields import AtMost, Model
from reviewtool.records.fields import Code, Record

Confidence = Literal["guessing", "fairly-sure", "certain"]
Result = Literal["unanswered", "pending", "right", "partial", "wrong"]
GradeVerdict = Literal["pass", "partial", "fail"]

AttemptNumber = Annotated[int, Field(ge=1, le=10_000)]


class Answer(Record):
    quiz_id: str
    question_id: str
    revision: int = 1
    attempt: AttemptNumber = 1
    choice: int | None = Field(default=None, ge=0)  # the picked option's index, before shuffling
    choices: tuple[int, ...] | None = None  # the ticked options' indexes, for a `multi` question
    text: Code | None = None
    line: Stamp | None = None  # the line that the reviewer picked in a find-the-line question
    hit: bool | None = None  # whether the picked line was right, as judged at the time of answering
    confidence: Confidence | None = None
    exam: bool = False  # True if the result is hidden until the whole quiz is handed in

    @property
    def picked(self) -> frozenset[int]:
        return frozenset(self.choices or () if self.choice is None else [self.choice])


class Grade(Model):
    met: tuple[bool, ...] = Field(description="One flag for each rubric point, in order")
    feedback: Annotated[str, AtMost(limits.PROSE_CHARS)] = ""

    @property
    def verdict(self) -> GradeVerdict:
        return "pass" if all(self.met) else "partial" if any(self.met) else "fail"

    @property
    def result(self) -> Result:
        return "right" if all(self.met) else "partial" if any(self.met) else "wrong"
