"""Lint rules for a right answer that stands out by its length or size."""

from collections.abc import Sequence

from reviewtool.records.diagram import diagram_kind, diagram_size
from reviewtool.records.lint.question_text import key_and_wrong
from reviewtool.records.question import BaseQuestion, ChoiceQuestion, DiagramQuestion

LONG_KEY_WORDS = 4
LONG_KEY_RATIO = 1.25

# The p-value below which a quiz's longest (or shortest) options are right suspiciously often.
LUCK = 0.025
MARGIN_OVER_CHANCE = 0.2

DIAGRAM_KEY_RATIO = 1.5
DIAGRAM_SPREAD_RATIO = 2
DIAGRAM_GAP = 3


def longest_option(question: ChoiceQuestion) -> str | None:
    key, wrong = key_and_wrong(question)
    rival = max(map(len, wrong))
    if len(key) <= LONG_KEY_RATIO * rival or len(key.split()) < LONG_KEY_WORDS:
        return None
    return (
        f"The right option has {len(key)} characters and the longest wrong one {rival}. Shorten "
        "it, moving its reasons into `why`, or give the wrong options as much detail."
    )


def length_pattern(questions: Sequence[BaseQuestion]) -> str | None:
    choices = [question for question in questions if isinstance(question, ChoiceQuestion)]
    for tactic, pick, mend in (("longest", max, "longer"), ("shortest", min, "shorter")):
        chances, won = [], []
        for question in choices:
            lengths = [len(option.strip()) for option in question.options]
            picked = pick(lengths)
            if lengths.count(picked) == 1:
                chances.append(1 / len(lengths))
                if lengths[question.answer] == picked:
                    won.append(str(question.id))
        well_above = len(won) >= sum(chances) + MARGIN_OVER_CHANCE * len(choices)
        if well_above and _chance_of_at_least(len(won), chances) <= LUCK:
            return (
                f"Picking the {tactic} option wins {len(won)} of {len(choices)} questions "
                f"({', '.join(won)}). In most of them, make a wrong option {mend} than the "
                "right one."
            )
    return None


def _chance_of_at_least(wins: int, chances: list[float]) -> float:
    exactly = [1.0]  # the probability of exactly n wins, at index n
    for chance in chances:
        exactly = [
            same * (1 - chance) + fewer * chance
            for same, fewer in zip([*exactly, 0.0], [0.0, *exactly], strict=True)
        ]
    return sum(exactly[wins:])


def unlike_diagrams(question: DiagramQuestion) -> str | None:
    kinds = list(dict.fromkeys(str(diagram_kind(option)) for option in question.options))
    if len(kinds) > 1:
        return f"The diagrams are of different kinds ({', '.join(kinds)}). Draw all as one kind."
    sizes = [diagram_size(option) for option in question.options]
    wrong = list(sizes)
    key = wrong.pop(question.answer)
    if (
        _dwarfs(key, max(wrong), DIAGRAM_KEY_RATIO)
        or _dwarfs(min(wrong), key, DIAGRAM_KEY_RATIO)
        or _dwarfs(max(sizes), min(sizes), DIAGRAM_SPREAD_RATIO)
    ):
        return (
            f"The diagrams differ in size ({', '.join(map(str, sizes))} arrows and statements). "
            "Make each wrong one from the right one, by changing an arrow or the order."
        )
    return None


def _dwarfs(large: int, small: int, ratio: float) -> bool:
    return large > ratio * small and large - small >= DIAGRAM_GAP
