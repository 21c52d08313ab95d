"""How the reviewer takes a quiz."""

from collections.abc import Sequence

from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Answer, Confidence
from reviewtool.records.marks import ReviewerMark
from reviewtool.records.payload import validate
from reviewtool.records.question import choices_of
from reviewtool.records.shuffle import option_order
from reviewtool.review.review import Review
from reviewtool.review.state.questions import QuestionItem


def shown_order(item: QuestionItem) -> list[int]:
    """The author's index of each option, in the order that the page shows them."""
    return option_order(item.question, item.id, item.revision, item.attempt_number)


def answer(
    review: Review,
    id: str,
    *,
    revision: int,
    attempt: int,
    position: int | None = None,
    text: str | None = None,
    confidence: Confidence | None = None,
) -> None:
    """`position` counts the options as shown. Sending the same answer again changes nothing."""
    with review.writing() as writer:
        item = writer.state.get(id, QuestionItem)
        if item.withdrawn:
            raise BadInput("The agent has withdrawn this question.")
        if (revision, attempt) != (item.revision, item.attempt_number):
            raise BadInput("This question has changed since it was shown. Read it again.")
        given = _given(item, position, text)
        if item.attempt:
            if item.attempt.answer.model_dump(include=set(given)) != given:
                raise BadInput("This question was already answered, and that answer stands.")
            return
        fields = {"quiz_id": item.quiz_id, "question_id": item.question.id, **given}
        fields |= {"revision": revision, "attempt": attempt, "confidence": confidence}
        record = validate(Answer, {**fields, "exam": writer.state.exam}, "answer")
        writer.add(review.store.answers, record)


def retake(review: Review, ids: Sequence[str]) -> None:
    """Opens a new attempt at each question that has its verdict."""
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
        current = (revision, attempt) == (item.revision, item.attempt_number)
        if not current or item.attempt is None or item.attempt.held:
            raise BadInput("That answer cannot be marked now. Look at the question again.")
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


def _given(item: QuestionItem, position: int | None, text: str | None) -> dict[str, object]:
    if choices_of(item.question) is None:
        if not text or not text.strip():
            raise BadInput("Write an answer first.")
        return {"text": text.replace("\r\n", "\n")}
    order = shown_order(item)
    if position not in range(len(order)):
        raise BadInput("Pick an option first.")
    return {"choice": order[position or 0]}
