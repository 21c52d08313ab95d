"""Helpers that extract the text of a quiz question for the lint rules."""

import re

from reviewtool.records.question import PickQuestion

# The quiz lint rules read only this many characters of each text, to stay fast.
READ_CHARS = 2_000

CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.S)
CODE = re.compile(rf"{CODE_BLOCK.pattern}|`[^`]*`", re.S)


def without_code(text: str) -> str:
    return CODE.sub("…", text)


def key_and_wrong(question: PickQuestion) -> tuple[str, list[str]]:
    wrong = [option.strip() for option in question.options]
    return wrong.pop(question.answer), wrong


def quoted(words: list[str]) -> str:
    return ", ".join(f'"{word[:40]}"' for word in list(dict.fromkeys(words))[:5])
