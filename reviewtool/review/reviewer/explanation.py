"""Stores the reviewer's own explanation of the change as a quiz answer, for the agent to grade."""

from reviewtool.anchors.anchor import Stamp
from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Answer
from reviewtool.records.fields import fresh_ids
from reviewtool.records.payload import validate
from reviewtool.records.question import OpenQuestion
from reviewtool.records.quiz import QuizRecord
from reviewtool.review.review import Review
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State

PROMPT = (
    "In your own words: what does this change do, is it what you asked for, and what could go "
    "wrong?"
)
_QUESTION = {
    "id": "q1",
    "type": "open",
    "kind": "file",
    "probe": "change-type",
    "prompt": PROMPT,
    "rubric": [
        "It says what the change does, with any way in which that differs from what was asked for",
        "It names something that could really go wrong in this code",
        "Nothing in it is contradicted by the code",
    ],
    "why": "There is no key: this is marked against the code, and what was asked for.",
}


def explanation(state: State) -> QuestionItem | None:
    items = (item for item in state.items.values() if isinstance(item, QuestionItem))
    return next((item for item in items if item.explains and not item.withdrawn), None)


def explain(review: Review, text: str) -> str:
    """Stores the reviewer's account of the change as a quiz answer. Returns the question's id.

    An earlier account is replaced if it has not been graded yet.
    """
    if not text.strip():
        raise BadInput("Write what the change does first.")
    with review.writing() as writer:
        item = explanation(writer.state)
        quiz_id = item.quiz_id if item else next(fresh_ids("e", writer.state.named_ids))
        is_graded = bool(item and item.attempt and item.attempt.grade)
        fields = {
            "quiz_id": quiz_id,
            "question_id": "q1",
            "revision": item.revision if item else 1,
            "attempt": item.attempt_number + is_graded if item else 1,
            "text": text,
            "exam": writer.state.exam,
        }
        answer = validate(Answer, fields, "answer")
        if item is None:
            question = OpenQuestion.model_validate(_QUESTION)
            stamp = Stamp(grounding="absent", kind="file")
            quiz = QuizRecord(
                id=quiz_id, questions=(question,), stamps={"q1": stamp}, explains=True
            )
            writer.add(review.store.quizzes, quiz)
        if not (item and item.attempt and item.attempt.answer.text == answer.text):
            writer.add(review.store.answers, answer)
        return f"{quiz_id}:q1"
