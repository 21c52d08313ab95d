"""Formats a quiz question and the reviewer's answers as text, JSON and Markdown."""

from collections.abc import Iterator
from typing import Self

from reviewtool.anchors.anchor import Anchor, Stamp
from reviewtool.records.answer import Answer
from reviewtool.records.question import choices_of, rubric_of, spellings_of
from reviewtool.review.output.escapes import fenced, quoted, span
from reviewtool.review.output.presenters.base import (
    Json,
    Presenter,
    QuestionJson,
    StatusChange,
    said,
)
from reviewtool.review.output.spoilers import readable
from reviewtool.review.output.terms import RESULTS, caveats, outcome, place_text
from reviewtool.review.state.items import Need
from reviewtool.review.state.questions import Attempt, QuestionItem


class QuestionPresenter(Presenter[QuestionItem]):
    family = "question"

    @property
    def text(self) -> str:
        return self.item.question.prompt

    @property
    def state(self) -> str:
        return next(iter(caveats(self.position)), self.item.result)

    def _status(self) -> str:
        return RESULTS[self.state]

    def table_row(self) -> tuple[list[str], str]:
        return outcome(self.item, self.position), self.text

    def status_change(self, before: Self) -> StatusChange | None:
        attempt = self.item.attempt
        if attempt is None or before.item.result == attempt.result:
            return None
        if self.state == "outdated":
            return StatusChange(RESULTS[self.state], True)
        by_grader = attempt.grade is not None and not attempt.self_graded
        return StatusChange(RESULTS[attempt.result], not by_grader)

    def item_json(self) -> Json:
        answers = [_attempt_json(attempt) for attempt in self.item.attempts]
        question = question_with_key(self.item, self.number)
        return {**question, "result": self.item.result, "answers": answers}

    def entry_json(self, need: Need, question_json: QuestionJson) -> Json:
        attempts = self.item.attempts
        return {
            "body": self._last_message() if need == "reply" else attempts[-1].answer.text or "",
            "number": self.number,
            "question": question_with_key(self.item, self.number),
            "answer": _attempt_json(attempts[-1]) if attempts else None,
            **({"rubric": list(rubric_of(self.item.question))} if need == "grade" else {}),
        }

    def markdown(self) -> Iterator[str]:
        item = self.item
        yield self._heading(item.question.probe, *outcome(item, self.position))
        yield from self._cited()
        yield from said(f"Question {self.number}", self.text)
        if attempt := item.attempt:
            yield "**Reviewer's answer**"
            yield from self._given(attempt.answer)
            if attempt.has_verdict:
                yield from self._verdict(attempt)

    def _given(self, answer: Answer) -> Iterator[str]:
        question = self.item.question
        yield from self._options(answer.picked)
        if answer.line:
            yield _line(answer.line)
        elif answer.text:  # a typed answer is fenced, so that it is not rendered as Markdown
            yield fenced(answer.text, getattr(question, "language", None) or "text")

    def _key(self) -> Iterator[str]:
        question = self.item.question
        if choices := choices_of(question):
            yield from self._options(choices.right)
        yield from map(span, spellings_of(question)[:1])
        yield from map(_line, self.item.targets)

    def _options(self, indexes: frozenset[int]) -> Iterator[str]:
        question = self.item.question
        if choices := choices_of(question):
            for option in (choices.options[index] for index in sorted(indexes)):
                yield fenced(option, "text") if question.type == "diagram" else quoted(option)

    def _verdict(self, attempt: Attempt) -> Iterator[str]:
        item, question = self.item, self.item.question
        if attempt.marked != "right" and (key := list(self._key())):
            is_outdated = self.state == "outdated"
            yield "**Right before the code changed**" if is_outdated else "**Right answer**"
            yield from key
        if grade := attempt.grade:
            rubric = [readable(item, point) for point in rubric_of(question)]
            for point, met in zip(rubric, grade.met, strict=True):
                yield from said("Met" if met else "Missed", point)
            if attempt.feedback:
                yield from said("Feedback", readable(item, attempt.feedback))
        yield from said("Why", readable(item, question.why))


def question_with_key(item: QuestionItem, number: int | None) -> Json:
    left_out = {"id", "see", *Anchor.model_fields} | (set() if item.question.run else {"run"})
    fields = item.question.model_dump(mode="json", exclude=left_out)
    fields |= {"explain_back": True} if item.explains else {}
    return {"id": item.id, "number": number, "revision": item.revision, **fields}


def _line(stamp: Stamp) -> str:
    return span(place_text(stamp.file or "", stamp.from_line, stamp.to_line, stamp.side))


def _attempt_json(attempt: Attempt) -> Json:
    fields = attempt.answer.model_dump(include={"attempt", "choice", "text", "confidence", "at"})
    described = {**fields, "result": attempt.result}
    if attempt.answer.choices:
        described["choices"] = list(attempt.answer.choices)
    if line := attempt.answer.line:
        described["line"] = {"file": line.file, "side": line.side, "line": line.from_line}
    if attempt.grade and not attempt.held:
        described |= {
            "met": list(attempt.grade.met),
            "feedback": attempt.feedback,
            "self_graded": attempt.self_graded,
        }
    return described
