"""Tells a question that was only reworded from one whose correct answer was changed."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.answer import Answer
from reviewtool.records.marking import is_key
from reviewtool.records.question import Question, choices_of, rubric_of, spellings_of, targets_of

_COMPARED_CHARS = 1_000
# An edited question counts as only reworded if its similarity (0 to 1) is at least this.
_MIN_SIMILARITY = 0.7


class Wording(Struct, frozen=True):
    question: Question
    targets: tuple[Stamp, ...]


def asks_something_else(before: Question, after: Question) -> bool:
    if before.type != after.type or before.prompt == after.prompt:
        return before.type != after.type
    old, new = (each.prompt[:_COMPARED_CHARS].split() for each in (before, after))
    return SequenceMatcher(None, old, new).ratio() < _MIN_SIMILARITY


def earlier_answers_stand(
    before: Wording, after: Wording, answers: Sequence[tuple[Answer, Question]]
) -> bool:
    """Whether the `answers`, each with the question as it was asked, still count as attempts.

    Keys are not compared loosely, as one word can reverse them. If the key's words changed, each
    answer must get the same mark as before.
    """
    old, new = before.question, after.question
    if old.type != new.type:
        return False
    if old.type != "true-false" and _key(old) == _key(new):
        return True
    if asks_something_else(old, new):
        return False
    if before.targets:
        return _lines(before) == _lines(after)
    if spellings := spellings_of(old):
        typed = ((answer.text or "", asked) for answer, asked in answers)
        return any(is_key(each, new) for each in spellings) and all(
            is_key(text, asked) == is_key(text, new) for text, asked in typed
        )
    was, now = _is_right_by_option(old), _is_right_by_option(new)
    if not now or sum(was.values()) != sum(now.values()):
        return False
    missed = (text for answer, asked in answers for text in _wrong_picks(answer, asked))
    return all(now.get(text, right) == right for text, right in was.items()) and all(
        now.get(text) is False for text in missed
    )


def _key(question: Question) -> object:
    if options := _is_right_by_option(question):
        return {text for text, right in options.items() if right}
    quotes = [each.quote for each in targets_of(question)]
    return rubric_of(question), quotes, getattr(question, "exact", None)


def _lines(wording: Wording) -> set[object]:
    return {(x.file, x.side, x.snapshot, x.from_line, x.to_line) for x in wording.targets}


def _is_right_by_option(question: Question) -> dict[str, bool]:
    choices = choices_of(question)
    return {text: n in choices.right for n, text in enumerate(choices.options)} if choices else {}


def _wrong_picks(answer: Answer, question: Question) -> list[str]:
    if (choices := choices_of(question)) is None:
        return []
    return [text for n, text in enumerate(choices.options) if n in answer.picked - choices.right]
