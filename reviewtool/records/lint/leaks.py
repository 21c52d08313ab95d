"""Lint rules for a quiz answer that is given away by another question or the agent's summary."""

import re
from collections.abc import Iterator, Mapping

from reviewtool.records.lint.question_text import READ_CHARS
from reviewtool.records.question import (
    BaseQuestion,
    ChoiceQuestion,
    MultiQuestion,
    choices_of,
    spellings_of,
    targets_of,
)

# An answer of fewer words, such as "It fails", could appear in another text by chance.
PHRASE_WORDS = 4
NAME_CHARS = 12
_WORD = re.compile(r"\w+(?:\.\d+)?")
_DISTINCTIVE_NUMBER = re.compile(r"(?!10+$)\d{2,}|\d+\.\d+")


def words_of(text: str) -> str:
    """Normalise text to lower-case words with spaces around them, for whole-word matching."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def shown_words(question: BaseQuestion) -> str:
    """The normalised words of the prompt and options, which are visible before answering."""
    choices = choices_of(question)
    texts = [question.prompt, *(choices.options if choices else ())]
    return "|".join(words_of(text[:READ_CHARS]) for text in texts)


def leak(question: BaseQuestion, places: Mapping[str, str]) -> str | None:
    """Return a warning if a text in `places` (name: text) gives away the right answer verbatim."""
    own = words_of(question.prompt[:READ_CHARS])
    wrong = list(map(words_of, _options(question, right=False)))
    for key in _keys(question):
        words = words_of(key)
        if (
            not _is_distinctive(words.split(), is_value=key in spellings_of(question))
            or words in own
        ):
            continue
        for name, text in places.items():
            # A text that quotes a wrong option as well as the right one gives nothing away.
            if words in text and not any(each in text for each in wrong):
                return (
                    f'The key "{key[:60]}" stands word for word in {name}, so it can be given '
                    "without reading the code. Ask something else, or reword that text."
                )
    return None


def _keys(question: BaseQuestion) -> Iterator[str]:
    yield from spellings_of(question)
    yield from (target.quote[:READ_CHARS] for target in targets_of(question))
    yield from _options(question, right=True)


def _options(question: BaseQuestion, *, right: bool) -> list[str]:
    choices = choices_of(question)
    if not (choices and isinstance(question, ChoiceQuestion | MultiQuestion)):
        return []
    numbered = enumerate(choices.options)
    return [text[:READ_CHARS] for index, text in numbered if (index in choices.right) == right]


def _is_distinctive(words: list[str], *, is_value: bool) -> bool:
    if len(words) >= PHRASE_WORDS:
        return True
    has_number = any(map(_DISTINCTIVE_NUMBER.fullmatch, words))
    return is_value and (has_number or len("".join(words)) >= NAME_CHARS)
