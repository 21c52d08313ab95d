"""Builds a quiz's log record from what the agent sent and any stored version of that quiz."""

from typing import get_args

from reviewtool.anchors.anchor import Stamp
from reviewtool.base import limits
from reviewtool.diff.change import Change, Side
from reviewtool.records.payload import refusal
from reviewtool.records.question import Question, targets_of
from reviewtool.records.quiz import QuizRecord
from reviewtool.records.reference import public_passages
from reviewtool.review.agent.claims import Claims
from reviewtool.review.state.questions import QuestionItem, QuizItem


def quiz_record(
    id: str,
    file: str | None,
    given: dict[str, tuple[Question, Claims]],
    stored: QuizItem | None,
    merge: bool,
    change: Change,
) -> QuizRecord:
    before = {str(item.question.id): item for item in stored.questions} if stored else {}
    kept = {key: item for key, item in before.items() if merge and not item.withdrawn}
    new = {key: question for key, (question, _) in given.items()}
    questions = {key: item.question for key, item in kept.items()} | new
    if len(questions) > limits.QUESTIONS_PER_QUIZ:
        raise refusal("quiz", [f"a quiz holds at most {limits.QUESTIONS_PER_QUIZ} questions"])
    stamps = {key: item.stamp for key, item in kept.items() if item.stamp}
    targets = {key: item.targets for key, item in kept.items()}
    see = {key: item.see for key, item in kept.items()}
    revisions = {key: item.revision for key, item in kept.items()}
    for key, (question, claims) in given.items():
        stamps[key] = _stamp(question, claims.own.stamp, before.get(key))
        targets[key], see[key] = tuple(each.stamp for each in claims.targets), claims.see_stamps
        if (old := before.get(key)) and targets_of(old.question) == targets_of(question):
            targets[key] = _earlier_if_unmatched(targets[key], old.targets)
        if old and old.question.see == question.see:
            see[key] = _earlier_if_unmatched(see[key], old.see)
        revisions[key] = _revision(question, before.get(key))
    return QuizRecord(
        id=id,
        file=stored.record.file if stored and merge else file,
        questions=tuple(questions.values()),
        stamps=stamps,
        revisions=revisions,
        merged=tuple(given) if merge else None,
        targets={key: each for key, each in targets.items() if each},
        see_stamps={key: each for key, each in see.items() if each},
        public=_public(new, change),
    )


def _earlier_if_unmatched(fresh: tuple[Stamp, ...], before: tuple[Stamp, ...]) -> tuple[Stamp, ...]:
    """Returns the new code locations, `fresh`, or the stored ones if any new one is invalid."""
    return before if before and any(stamp.grounding != "ok" for stamp in fresh) else fresh


def _public(questions: dict[str, Question], change: Change) -> dict[str, tuple[str, ...]]:
    references = {id: getattr(question, "reference", None) for id, question in questions.items()}
    if not any(references.values()):
        return {}
    texts = (change.text(file, side) for file in change.files for side in get_args(Side))
    code = ["\n".join(text.lines) for text in texts if text]
    return {id: public_passages(each, code) for id, each in references.items() if each}


def _revision(question: Question, before: QuestionItem | None) -> int:
    if before is None:
        return 1
    return before.revision + (before.question.substance() != question.substance())


def _stamp(question: Question, fresh: Stamp, before: QuestionItem | None) -> Stamp:
    """Returns where a question points: `fresh`, or its stored location if that is more reliable.

    A resent question may repeat line numbers that edits to the file have since made stale.
    """
    if before is None or before.stamp is None or before.stamp.grounding != "ok":
        return fresh
    if before.question.anchor_fields() != question.anchor_fields():
        return fresh
    revised = before.question.substance() != question.substance()
    return fresh if fresh.grounding == "ok" and (question.quote or revised) else before.stamp
