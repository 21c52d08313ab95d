"""The reviewer's quiz operations: answering, disputing, retaking and self-grading."""

from collections.abc import Collection, Sequence
from typing import Any

from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Answer, Confidence
from reviewtool.records.marks import ReviewerMark
from reviewtool.records.payload import validate
from reviewtool.records.question import choices_of, rubric_of
from reviewtool.records.shuffle import option_order
from reviewtool.review.review import Review
from reviewtool.review.reviewer.rows import PickedRow
from reviewtool.review.state.questions import Attempt, QuestionItem


def shown_order(item: QuestionItem) -> list[int]:
    """Returns a quiz question's option indexes, in the shuffled order that the page shows."""
    return option_order(item.question, item.id, item.revision, item.attempt_number)


def answer(
    review: Review,
    id: str,
    *,
    revision: int,
    attempt: int,
    positions: Collection[int] = (),
    text: str | None = None,
    row: PickedRow | None = None,
    confidence: Confidence | None = None,
) -> None:
    """Stores a quiz answer, which is final. `positions` index the options in the order shown."""
    with review.writing() as writer:
        item = writer.state.get(id, QuestionItem)
        if item.withdrawn:
            raise BadInput("The agent has withdrawn this question.")
        if (revision, attempt) != (item.revision, item.attempt_number):
            raise BadInput("This question has changed since it was shown. Read it again.")
        fields = {"quiz_id": item.quiz_id, "question_id": item.question.id}
        fields |= _given(item, positions, text, row)
        extras = {"revision": revision, "attempt": attempt, "confidence": confidence}
        record = validate(Answer, {**fields, **extras, "exam": writer.state.exam}, "answer")
        if item.attempt is None:
            writer.keep(row.grounded.snapshot if row else None)
            writer.add(review.store.answers, record)
        elif _substance(item.attempt.answer) != _substance(record):
            raise BadInput("This question was already answered, and that answer stands.")


def dispute(review: Review, id: str, *, revision: int, attempt: int) -> None:
    """Asks the agent or a model to grade a typed quiz answer that was auto-marked wrong."""
    with review.writing() as writer:
        item = writer.state.get(id, QuestionItem)
        given = _judged(item, revision, attempt)
        if given.marked != "wrong" or not rubric_of(item.question):
            raise BadInput("Only a typed value that missed can be sent for a grade.")
        if given.result == "wrong" and given.grade is None:
            mark = ReviewerMark(mark="disputed", item=id, revision=revision, attempt=attempt)
            writer.add(review.store.marks, mark)


def retake(review: Review, ids: Sequence[str]) -> None:
    """Lets the reviewer answer these questions again, skipping any that have no result yet."""
    with review.writing() as writer:
        items = [writer.state.get(id, QuestionItem) for id in ids]
        marks = [
            ReviewerMark(
                mark="retake", item=item.id, revision=item.revision, attempt=item.attempt_number + 1
            )
            for item in items
            if item.result not in ("unanswered", "pending")
        ]
        writer.add(review.store.marks, *marks)


def self_grade(review: Review, id: str, *, revision: int, attempt: int, met: list[bool]) -> None:
    with review.writing() as writer:
        item = writer.state.get(id, QuestionItem)
        _judged(item, revision, attempt)
        grade = item.checked_grade({"met": met})
        mark = ReviewerMark(
            mark="self-graded", item=id, revision=revision, attempt=attempt, grade=grade
        )
        writer.add(review.store.marks, mark)


def set_exam(review: Review, on: bool) -> None:
    with review.writing() as writer:
        marks = [ReviewerMark(mark="exam", on=on)]
        writer.add(review.store.marks, *marks, *([] if on else [ReviewerMark(mark="handed-in")]))


def hand_in(review: Review) -> None:
    with review.writing() as writer:
        writer.add(review.store.marks, ReviewerMark(mark="handed-in"))


def put_away(review: Review, quiz_id: str, on: bool) -> None:
    with review.writing() as writer:
        if quiz_id not in writer.state.quizzes:
            raise BadInput(f"This review has no quiz {quiz_id!r:.80}.")
        writer.add(review.store.marks, ReviewerMark(mark="put-away", item=quiz_id, on=on))


def _judged(item: QuestionItem, revision: int, attempt: int) -> Attempt:
    current = (revision, attempt) == (item.revision, item.attempt_number)
    if not current or item.attempt is None or item.attempt.held:
        raise BadInput("That answer cannot be marked now. Look at the question again.")
    return item.attempt


def _given(
    item: QuestionItem, positions: Collection[int], text: str | None, row: PickedRow | None
) -> dict[str, Any]:
    if item.question.type == "locate":
        if row is None:
            raise BadInput("Pick a line first.")
        return {"line": row.grounded.stamp, "hit": row.is_in_target(item)}
    if choices_of(item.question) is None:
        if not text or not text.strip():
            raise BadInput("Write an answer first.")
        return {"text": text}
    order, is_multi = shown_order(item), item.question.type == "multi"
    if not positions or not {*positions} <= {*range(len(order))}:
        raise BadInput("Tick at least one option first." if is_multi else "Pick an option first.")
    picked = sorted({order[position] for position in positions})
    if len(picked) > 1 and not is_multi:
        raise BadInput("Pick just one option.")
    return {"choices": picked} if is_multi else {"choice": picked[0]}


def _substance(answer: Answer) -> object:
    line = answer.line
    return answer.picked, answer.text, line and (line.file, line.side, line.from_line)
