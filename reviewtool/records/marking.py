"""Scores the quiz answers that need no grader: chosen options, typed values and picked lines."""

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

# Undoes the smart quotes and dashes that a phone's keyboard inserts.
_AS_TYPED = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "−": "-", "–": "-", "—": "--"})
_QUOTED = re.compile(r"""(["'`])(.*)\1""", re.S)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[-+]?\d{1,4})?")
_UNIT = re.compile(r"how many (\w+?)s?\b", re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def fits(answer: Answer, question: BaseQuestion) -> bool:
    if choices := choices_of(question):
        most = len(choices.options) if isinstance(question, MultiQuestion) else 1
        return 0 < len(answer.picked) <= most and answer.picked <= {*range(len(choices.options))}
    if isinstance(question, LocateQuestion):
        return answer.line is not None and answer.hit is not None
    return not answer.picked and bool(answer.text)


def mark(answer: Answer, question: BaseQuestion) -> Result | None:
    """Score the answer as right, partial or wrong. Return None if it needs a grader."""
    if choices := choices_of(question):
        if answer.picked == choices.right:
            return "right"
        return "partial" if answer.picked & choices.right else "wrong"
    if isinstance(question, LocateQuestion):
        return "right" if answer.hit else "wrong"
    if isinstance(question, PredictQuestion):
        return "right" if is_key(answer.text or "", question) else "wrong"
    return None


def is_key(text: str, question: BaseQuestion) -> bool:
    """Whether the text matches the question's right answer."""
    if isinstance(question, PredictQuestion):
        spellings = {text, _without_unit(text, question.prompt)}
        keys = list(question.answer)
        if not question.exact:
            keys += [_without_unit(str(key), question.prompt) for key in keys]
        return any(_matches(s, key, question.exact) for key in keys for s in spellings)
    choices = None if isinstance(question, MultiQuestion) else choices_of(question)
    return bool(choices and _matches(text, choices.options[min(choices.right)].strip(), False))


def _without_unit(text: str, prompt: str) -> str:
    """Strip the unit that the prompt names: for "how many seconds", "7 seconds" becomes "7"."""
    unit = _UNIT.search(prompt)
    return re.sub(rf"(?i)(?<=\d) ?{unit[1]}s?[. ]*$", "", text) if unit else text


def _matches(typed: str, key: str | float, exact: bool) -> bool:
    if exact and isinstance(key, str):
        # Phone keyboards append a space, so trim the input, unless the answer itself is padded.
        given = typed.strip() if key == key.strip() else typed
        return _as_typed(given) == _as_typed(key)
    given, wanted = _plain(typed), _plain(str(key))
    # A comma and a space separate the items of a list, so "100, 200" is not one number.
    if ", " not in str(key) and (value := _number(wanted)) is not None:
        return value == _number(given)
    return given == wanted


def _as_typed(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_AS_TYPED)


def _plain(text: str) -> str:
    text = "".join(unicodedata.normalize("NFKC", _as_typed(text)).casefold().split())
    while quoted := _QUOTED.fullmatch(text):
        text = quoted[2]
    return text


def _number(text: str) -> Decimal | None:
    text = text.replace(",", "") if _GROUPED.fullmatch(text) else text
    return Decimal(text) if _NUMBER.fullmatch(text) else None
