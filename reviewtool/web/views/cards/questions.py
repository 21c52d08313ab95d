"""Template data for a quiz question. No field holds the correct answer until it is graded."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from reviewtool.anchors.anchor import Position
from reviewtool.records.question import choices_of, rubric_of, spellings_of
from reviewtool.review.output.spoilers import readable
from reviewtool.review.output.terms import RESULTS
from reviewtool.review.reviewer.answers import shown_order
from reviewtool.review.state.questions import Attempt, QuestionItem
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.views.cards.context import CardContext
from reviewtool.web.views.diff.rows import GapView, Row

_CONFIDENCE = {"guessing": "Guessing", "fairly-sure": "Fairly sure", "certain": "Certain"}
_GRADES = {"right": "Pass", "partial": "Partial", "wrong": "Fail"}
_TASKS = {"predict": "work it out", "multi": "pick all that apply", "locate": "find the line"}


class CitedLines(Struct, frozen=True):
    label: str
    file_id: str
    target: str | None  # The HTML id of the first cited line, or None if it left the diff.
    rows: Sequence[Row | GapView]


class ShownAnswer(Struct, frozen=True):
    """One entry under an answered question: an option, a typed text or picked lines."""

    look: str  # The answer's styling: "right", "wrong", "missed", "picked" or "other".
    mark: str = ""
    option: str | None = None
    text: str | None = None
    lines: CitedLines | None = None

    @property
    def icon(self) -> str:
        return {"right": "right", "wrong": "wrong", "missed": "warning"}.get(self.look, "")


class RubricPoint(Struct, frozen=True):
    text: str
    met: bool


class AttemptView(Struct, frozen=True):
    settled: list[ShownAnswer]
    result: str
    verdict: str
    # The points for self-grading an answer. Empty if the answer is right or its result is hidden.
    rubric: tuple[str, ...]
    can_dispute: bool


class Explanation(Struct, frozen=True):
    why: str
    run: str | None  # The id of the recorded command run whose output proves the answer.
    points: list[RubricPoint]
    feedback: str
    can_retake: bool


class QuestionView(Struct, frozen=True):
    type: str
    task: str
    prompt: str
    options: tuple[str, ...]
    language: str | None
    hints: tuple[str, ...]
    revision: int
    attempt: int
    asked_since: int
    was_revised: bool  # True if the agent revised the question after the reviewer answered it.
    # For a question on a design decision, the model that wrote it, if not the coding agent.
    outsider: str | None
    explains: bool
    ends_quiz: bool
    last_text: str  # The text of the previous attempt, which prefills the answer box.
    given: AttemptView | None
    revealed: Explanation | None
    exam: bool
    confidences: tuple[tuple[str, str], ...] = tuple(_CONFIDENCE.items())

    @property
    def result(self) -> str:
        return self.given.result if self.given else "unanswered"


def question_view(item: QuestionItem, context: CardContext) -> QuestionView:
    question, attempt, choices = item.question, item.attempt, choices_of(item.question)
    earlier = item.attempts[-1] if item.attempts and not item.attempts[-1].marked else None
    return QuestionView(
        type=question.type,
        task=_task(item),
        prompt=question.prompt,
        options=tuple(choices.options[index] for index in shown_order(item)) if choices else (),
        language=getattr(question, "language", None),
        hints=tuple(readable(item, hint) for hint in getattr(question, "hints", ())),
        revision=item.revision,
        attempt=item.attempt_number,
        asked_since=item.asked_since,
        was_revised=item.answered_before and not item.attempts,
        outsider=item.model if question.probe == "decision" else None,
        explains=item.explains,
        ends_quiz=context.card.is_last and not item.explains,
        last_text=(earlier.answer.text or "") if earlier else "",
        given=_Answered(item, attempt, context).given() if attempt else None,
        revealed=_revealed(item, attempt) if attempt and attempt.has_verdict else None,
        exam=context.page.state.exam,
    )


def _task(item: QuestionItem) -> str:
    question = item.question
    if item.explains:
        return "explain it back"
    task = _TASKS.get(question.type, question.probe)
    return f"decision · {task}" if question.probe == "decision" != task else task


def _revealed(item: QuestionItem, attempt: Attempt) -> Explanation:
    met = attempt.grade.met if attempt.grade and not attempt.marked else ()
    points = zip(rubric_of(item.question), met, strict=False)
    return Explanation(
        why="" if item.explains else readable(item, item.question.why),
        run=item.question.run,
        points=[RubricPoint(readable(item, text), is_met) for text, is_met in points],
        feedback=readable(item, attempt.feedback),
        can_retake=attempt.result != "pending",
    )


class _Answered(Struct, frozen=True, dict=True):
    item: QuestionItem
    attempt: Attempt
    context: CardContext

    def given(self) -> AttemptView:
        item, attempt = self.item, self.attempt
        can_mark = not attempt.held and attempt.result != "right"
        rubric = rubric_of(item.question) if can_mark else ()
        is_moot = self._is_outdated and attempt.has_verdict
        return AttemptView(
            settled=self._options() or [self._own(), *self._keys()],
            result="outdated" if is_moot else attempt.result,
            verdict="Not counted: the code has changed." if is_moot else self._verdict(),
            rubric=tuple(readable(item, point) for point in rubric),
            can_dispute=bool(rubric) and attempt.result == "wrong" and not attempt.grade,
        )

    @property
    def _is_outdated(self) -> bool:
        return self.context.card.position.freshness == "outdated"

    @cached_property
    def _picked(self) -> Position | None:
        line = self.attempt.answer.line
        return self.context.page.locator.follow(line) if line else None

    @property
    def _yours(self) -> str:
        confidence = self.attempt.answer.confidence
        return (
            f"Your answer · you were {_CONFIDENCE[confidence].lower()}"
            if confidence
            else "Your answer"
        )

    def _key(
        self, *, option: str | None = None, text: str | None = None, lines: CitedLines | None = None
    ) -> ShownAnswer:
        if self._is_outdated:
            return ShownAnswer("other", "Correct for the earlier code", option, text, lines)
        return ShownAnswer("right", "Correct answer", option, text, lines)

    def _look(self, is_right: bool) -> str:
        if self._is_outdated or not self.attempt.has_verdict:
            return "picked"
        return "right" if is_right else "wrong"

    def _options(self) -> list[ShownAnswer]:
        choices = choices_of(self.item.question)
        if choices is None:
            return []
        picked = self.attempt.answer.picked
        return [
            self._option(choices.options[index], index in picked, index in choices.right)
            for index in shown_order(self.item)
        ]

    def _option(self, text: str, is_picked: bool, is_right: bool) -> ShownAnswer:
        is_judged = self.attempt.has_verdict and not self._is_outdated
        if is_judged and self.item.question.type == "multi":
            look = self._look(is_right) if is_picked else "missed" if is_right else "other"
            truth, tick = "True" if is_right else "False", "ticked" if is_picked else "left"
            return ShownAnswer(look, f"{truth} · you {tick} it", text)
        if is_picked:
            return ShownAnswer(self._look(is_right), self._yours, text)
        if is_right and self.attempt.has_verdict:
            return self._key(option=text)
        return ShownAnswer("other", option=text)

    def _own(self) -> ShownAnswer:
        answer, result = self.attempt.answer, self.attempt.result
        is_marked = self.attempt.marked and result != "pending"
        look = self._look(result == "right") if is_marked else "picked"
        lines = self._lines(self._picked) if self._picked else None
        return ShownAnswer(look, self._yours, text=answer.text, lines=lines)

    def _keys(self) -> list[ShownAnswer]:
        if not self.attempt.has_verdict:
            return []
        spellings = () if self.attempt.marked == "right" else spellings_of(self.item.question)
        own = self._picked
        targets = [
            target
            for target in self.context.page.locator.targets(self.item)
            if target.grounding == "ok" and not (own and _where(own) == _where(target))
        ]
        return [
            *(self._key(text=text) for text in spellings[:1]),
            *(self._key(lines=self._lines(target)) for target in targets),
        ]

    def _lines(self, position: Position) -> CitedLines:
        path, first, last = position.file or "", position.from_line, position.to_line
        numbers = f"{first}–{last}" if first != last else first
        return CitedLines(
            label=f"{path}:{numbers}{' (old)' if position.side == 'old' else ''}",
            file_id=file_id(path),
            target=line_id(path, position.side, first) if position.is_inline else None,
            rows=self.context.quoted(position),
        )

    def _verdict(self) -> str:
        attempt = self.attempt
        if attempt.result == "pending":
            held = "Saved. The verdict comes when you hand in."
            return held if attempt.held else "Waiting for a grade."
        words, met = RESULTS[attempt.result], attempt.grade.met if attempt.grade else ()
        by_points = bool(met) and not attempt.marked
        if by_points:
            words = f"{_GRADES[attempt.result]}: {sum(met)} of {len(met)} points"
        if self.item.certain_but_wrong:
            words = f"{words} · certain but wrong" if by_points else "Certain but wrong"
        if attempt.self_graded:
            return f"{words} · self-graded"
        return f"{words} · self-graded before" if self.item.self_graded else words


def _where(position: Position) -> object:
    return position.file, position.side, position.from_line, position.to_line
