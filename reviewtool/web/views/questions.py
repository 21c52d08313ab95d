"""A question as the browser may know it. Until there is a verdict, no field holds the key."""

from dataclasses import dataclass

from reviewtool.records.answer import Confidence, Result
from reviewtool.records.question import choices_of, rubric_of
from reviewtool.review.output.spoilers import readable
from reviewtool.review.output.terms import RESULTS
from reviewtool.review.reviewer.answers import shown_order
from reviewtool.review.state.questions import Attempt, QuestionItem

_CONFIDENCE = {"guessing": "Guessing", "fairly-sure": "Fairly sure", "certain": "Certain"}
_GRADES = {"right": "Pass", "partial": "Partial", "wrong": "Fail"}


@dataclass(frozen=True)
class Given:
    position: int | None
    text: str | None
    confidence: Confidence | None
    held: bool
    rubric: tuple[str, ...]  # to mark oneself against

    @property
    def label(self) -> str:
        how_sure = self.confidence and _CONFIDENCE[self.confidence].lower()
        return f"Your answer · you were {how_sure}" if how_sure else "Your answer"


@dataclass(frozen=True)
class Revealed:
    result: Result
    position: int | None  # of the right option
    why: str
    met: tuple[bool, ...]
    feedback: str
    self_graded: bool
    certain_but_wrong: bool


@dataclass(frozen=True)
class QuestionView:
    type: str
    probe: str
    prompt: str
    options: tuple[str, ...]  # in the order shown
    language: str | None
    hints: tuple[str, ...]
    revision: int
    attempt: int
    answered_before: bool
    model: str | None
    last_text: str  # of the attempt before, to start the next one from
    given: Given | None
    revealed: Revealed | None
    exam: bool
    confidences: tuple[tuple[str, str], ...] = tuple(_CONFIDENCE.items())

    @property
    def result(self) -> Result:
        return self.revealed.result if self.revealed else "pending" if self.given else "unanswered"

    @property
    def verdict(self) -> str:
        revealed = self.revealed
        if revealed is None:
            held = self.given and self.given.held
            return "Saved. The verdict comes when you hand in." if held else "Waiting for a grade."
        words = RESULTS[revealed.result]
        if revealed.met:
            words = f"{_GRADES[revealed.result]}: {sum(revealed.met)} of {len(revealed.met)} points"
        if revealed.certain_but_wrong:
            words = f"{words} · certain but wrong" if revealed.met else "Certain but wrong"
        return f"{words} · self-graded" if revealed.self_graded else words


def question_view(item: QuestionItem, *, exam: bool) -> QuestionView:
    question, attempt, order = item.question, item.attempt, shown_order(item)
    choices = choices_of(question)
    return QuestionView(
        type=question.type,
        probe=question.probe,
        prompt=question.prompt,
        options=tuple(choices[0][index] for index in order) if choices else (),
        language=getattr(question, "language", None),
        hints=tuple(readable(item, hint) for hint in getattr(question, "hints", ())),
        revision=item.revision,
        attempt=item.attempt_number,
        answered_before=item.answered_before,
        model=item.model,
        last_text=(item.attempts[-1].answer.text or "") if item.attempts else "",
        given=_given(item, attempt, order) if attempt else None,
        revealed=_revealed(item, attempt, order)
        if attempt and attempt.result != "pending"
        else None,
        exam=exam,
    )


def _given(item: QuestionItem, attempt: Attempt, order: list[int]) -> Given:
    answer = attempt.answer
    rubric = () if attempt.held else rubric_of(item.question)
    return Given(
        position=None if answer.choice is None else order.index(answer.choice),
        text=answer.text,
        confidence=answer.confidence,
        held=attempt.held,
        rubric=tuple(readable(item, point) for point in rubric),
    )


def _revealed(item: QuestionItem, attempt: Attempt, order: list[int]) -> Revealed:
    choices, grade = choices_of(item.question), attempt.grade
    return Revealed(
        result=attempt.result,
        position=order.index(choices[1]) if choices else None,
        why=readable(item, item.question.why),
        met=grade.met if grade else (),
        feedback=readable(item, grade.feedback) if grade else "",
        self_graded=attempt.self_graded,
        certain_but_wrong=item.certain_but_wrong,
    )
