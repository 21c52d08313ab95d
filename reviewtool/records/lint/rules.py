"""The table of rules, and the waiving of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from reviewtool.records.lint import phrases, references, sizes
from reviewtool.records.question import BaseQuestion, ChoiceQuestion, DiagramQuestion, PickQuestion


@dataclass(frozen=True)
class LintWarning:
    question: str | None  # None for the quiz as a whole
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


# By name: the questions that a rule reads, and its check, which returns a message or None.
_QUESTION_RULES: dict[str, tuple[type[BaseQuestion], Callable[[Any], str | None]]] = {
    "longest-option": (ChoiceQuestion, sizes.longest_option),
    "all-or-none": (ChoiceQuestion, references.all_or_none),
    "near-duplicate": (PickQuestion, phrases.near_duplicate),
    "echoed-words": (ChoiceQuestion, phrases.echoed_words),
    "absolutes": (ChoiceQuestion, phrases.absolutes),
    "option-position": (PickQuestion, references.option_position),
    "unlike-diagrams": (DiagramQuestion, sizes.unlike_diagrams),
    "unknown-rule": (BaseQuestion, _unknown_rule),
}
_QUIZ_RULES: dict[str, Callable[[Sequence[BaseQuestion]], str | None]] = {
    "length-pattern": sizes.length_pattern,
}
RULE_NAMES: tuple[str, ...] = (*_QUESTION_RULES, *_QUIZ_RULES)


def lint(questions: Sequence[BaseQuestion]) -> list[LintWarning]:
    """Each question's warnings in turn, then those of the quiz as a whole."""
    warnings = [warning for question in questions for warning in _warnings_of(question)]
    for rule, check in _QUIZ_RULES.items():
        if message := check([question for question in questions if rule not in question.allow]):
            warnings.append(LintWarning(None, rule, message))
    return warnings


def _warnings_of(question: BaseQuestion) -> Iterator[LintWarning]:
    for rule, (kind, check) in _QUESTION_RULES.items():
        applies = isinstance(question, kind) and rule not in question.allow
        if applies and (message := check(question)):
            yield LintWarning(question.id, rule, message)
