"""The results that reviewtool works out by itself, with no grader."""

import re
import unicodedata
from decimal import Decimal

from reviewtool.records.answer import Answer, Result
from reviewtool.records.question import (
    BaseQuestion,
    LocateQuestion,
    MultiQuestion,
    PredictQuestion,
    choices_of,
)

# What a phone's keyboard puts in place of the character that was typed.
_AS_TYPED = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "−": "-", "–": "-", "—": "--"})
_QUOTED = re.compile(r"""(["'`])(.*)\1""", re.S)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[-+]?\d{1,4})?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def fits(answer: Answer, question: BaseQuestion) -> bool:
    """Whether it is the sort of answer that the question takes."""
    if choices := choices_of(question):
        most = len(choices.options) if isinstance(question, MultiQuestion) else 1
        return 0 < len(answer.picked) <= most and answer.picked <= {*range(len(choices.options))}
    if isinstance(question, LocateQuestion):
        return answer.line is not None and answer.hit is not None
    return not answer.picked and bool(answer.text)


def mark(answer: Answer, question: BaseQuestion) -> Result | None:
    """None if it takes a grader."""
    if choices := choices_of(question):
        if answer.picked == choices.right:
            return "right"
        return "partial" if answer.picked & choices.right else "wrong"
    if isinstance(question, LocateQuestion):
        return "right" if answer.hit else "wrong"
    if isinstance(question, PredictQuestion):
        typed = answer.text or ""
        is_right = any(_matches(typed, key, question.exact) for key in question.answer)
        return "right" if is_right else "wrong"
    return None


def _matches(typed: str, key: str | float, exact: bool) -> bool:
    if exact and isinstance(key, str):
        # A keyboard adds a space after a word, which only a key that has one can mean.
        given = typed.strip() if key == key.strip() else typed
        return _as_typed(given) == _as_typed(key)
    given, wanted = _plain(typed), _plain(str(key))
    if (value := _number(wanted)) is not None:
        return value == _number(given.replace(",", "") if _GROUPED.fullmatch(given) else given)
    return given == wanted


def _as_typed(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_AS_TYPED)


def _plain(text: str) -> str:
    text = "".join(unicodedata.normalize("NFKC", _as_typed(text)).casefold().split())
    while quoted := _QUOTED.fullmatch(text):
        text = quoted[2]
    return text


def _number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None
