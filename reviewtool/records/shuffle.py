"""Shuffles a quiz question's options, in a way that never depends on which one is right."""

import json
from hashlib import sha256

from reviewtool.records.question import BaseQuestion, OptionsQuestion, choices_of


def option_order(question: BaseQuestion, id: str, revision: int, attempt: int) -> list[int]:
    """Return the options' indexes in display order. The same attempt always gets the same order."""
    if not isinstance(question, OptionsQuestion):
        choices = choices_of(question)
        return list(range(len(choices.options))) if choices else []

    def draw(round: int) -> list[int]:
        def rank(index: int) -> bytes:
            seed = [id, revision, round, question.prompt, question.options[index]]
            return sha256(json.dumps(seed).encode()).digest()

        return sorted(range(len(question.options)), key=rank)

    order = draw(1)
    for round in range(2, attempt + 1):
        drawn = draw(round)
        order = drawn if drawn != order else drawn[1:] + drawn[:1]
    return order
