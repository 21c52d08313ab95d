"""Runs the lint rules on a quiz, skipping those that a question's `allow` waives."""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from types import UnionType
from typing import Any

from msgspec import Struct

from reviewtool.records.lint import leaks, phrases, references, sizes
from reviewtool.records.question import (
    BaseQuestion,
    ChoiceQuestion,
    DiagramQuestion,
    MultiQuestion,
    OptionsQuestion,
)


class LintWarning(Struct, frozen=True):
    question: str | None  # the question's id; None for a warning about the whole quiz
    rule: str
    message: str


def _unknown_rule(question: BaseQuestion) -> str | None:
    name = next((name[:64] for name in question.allow if name not in RULE_NAMES), None)
    if name is None:
        return None
    nearest = get_close_matches(name, RULE_NAMES, n=1, cutoff=0)[0]
    return (
        f'`allow` names "{name}", which is not a rule. Did you mean "{nearest}"? '
        f"The rules are {', '.join(RULE_NAMES)}."
    )


_QUESTION_RULES: dict[str, tuple[type | UnionType, Callable[[Any], str | None]]] = {
    "longest-option": (ChoiceQuestion, sizes.longest_option),
    "all-or-none": (ChoiceQuestion | MultiQuestion, references.all_or_none),
    "near-duplicate": (OptionsQuestion, phrases.near_duplicate),
    "echoed-words": (ChoiceQuestion, phrases.echoed_words),
    "absolutes": (ChoiceQuestion, phrases.absolutes),
    "option-position": (OptionsQuestion, references.option_position),
    "unlike-diagrams": (DiagramQuestion, sizes.unlike_diagrams),
    "unknown-rule": (BaseQuestion, _unknown_rule),
}
RULE_NAMES: tuple[str, ...] = (*_QUESTION_RULES, "key-in-question", "key-in-tour", "length-pattern")


def lint(
    questions: Sequence[BaseQuestion], beside: Sequence[BaseQuestion] = (), tour: str = ""
) -> list[LintWarning]:
    """Return lint warnings for new quiz `questions`, such as an answer that is given away.

    `beside` is the questions already stored, and `tour` the agent's summary of the change.
    """
    warnings = [warning for question in questions for warning in _warnings_of(question)]
    warnings += _leaks_between(questions, beside)
    warnings += keys_in_tour(questions, tour)
    if message := sizes.length_pattern([q for q in questions if "length-pattern" not in q.allow]):
        warnings.append(LintWarning(None, "length-pattern", message))
    return warnings


def keys_in_tour(questions: Sequence[BaseQuestion], tour: str) -> Iterator[LintWarning]:
    places = {"the tour": leaks.words_of(tour)}
    for question in questions:
        yield from _leak("key-in-tour", question, places)


def _leaks_between(
    questions: Sequence[BaseQuestion], beside: Sequence[BaseQuestion]
) -> Iterator[LintWarning]:
    shown = [(each, leaks.shown_words(each)) for each in [*questions, *beside]]
    for question in questions:
        places = {f"question {each.id}": words for each, words in shown if each is not question}
        yield from _leak("key-in-question", question, places)
    new = {f"question {each.id}": words for each, words in shown[: len(questions)]}
    for question in beside:
        yield from _leak("key-in-question", question, new)


def _leak(rule: str, question: BaseQuestion, places: dict[str, str]) -> Iterator[LintWarning]:
    if rule not in question.allow and (message := leaks.leak(question, places)):
        yield LintWarning(question.id, rule, message)


def _warnings_of(question: BaseQuestion) -> Iterator[LintWarning]:
    for rule, (kind, check) in _QUESTION_RULES.items():
        applies = isinstance(question, kind) and rule not in question.allow
        if applies and (message := check(question)):
            yield LintWarning(question.id, rule, message)
