"""Weighs the findings that nearly any change has, and keeps the best few that differ."""

import re
from collections import Counter
from functools import lru_cache
from math import sqrt

from msgspec import Struct

from reviewtool.leads.lead import Lead
from reviewtool.leads.lexer import words_of
from reviewtool.leads.summaries import Finding

# What each trait of a finding adds to its rule's weight.
_TRAITS = {
    "case": 1.0,
    "handler": 1.0,
    "fails": 0.5,
    "explained": 0.5,  # its author thought that it needed a comment
    "sprawling": -1.5,  # markup or a table, which one line cannot sum up
    "loop": -0.5,
    "unindented": -1.5,  # mostly wiring, or a choice of what to import
}
# What the code that it quotes adds.
_CUES = (
    (r"&&|\|\||\?\?| (?:and|or) ", 0.5),
    (r" [<>]=? ", 0.5),
    (r"^(?:assert|Validate\.|Preconditions\.|ensure!)", 1.5),
    (r"""["'`]\S+["'`]|\b[A-Z][A-Z_]{3,}\b|\b(?:[2-9]|\d\d+)\b""", 0.5),
    (r'len\(|[eE]mpty|length|= ""|\b(?:nil|null|None|undefined)\b', -0.5),
    (
        r"(?i)time|sleep|retry|cache|lock|sort|trunc|delete|remove|clear|destroy|close|cancel"
        r"|abort|kill|header|cookie|token|secret|passw|auth|allow|[ed][ne]code|fallback|limit"
        r"|\b(?:max|min)\b|trim|strip|lower|replace|starts_?with|prefix",
        0.5,
    ),
)
_LITERAL = re.compile(r"[\"`\d]|(?:[Tt]rue|[Ff]alse|None|nil|null)$")
_OPERATOR = re.compile(r"[^\w\"`*]|(?:not|and|or|await)$")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_LEAST = 2.0
# What one loses beside another lead, which it is then likely to repeat.
_SAME_WORDS, _SAME_PLACE, _SAME_FUNCTION, _SAME_HEADING = 3.0, 1.0, 0.5, 0.5
_NEAR = 12  # lines within which two leads are likely to be about one choice


class Candidate(Struct, frozen=True):
    lead: Lead
    weight: float | None = None  # None if it is a lead whatever else there is
    function: str = ""


def candidate(lead: Lead, base: float | None, found: Finding) -> Candidate:
    fact, code, weight = found.fact, found.fact.code or found.text, base
    if weight is not None:
        if found.before and found.after:
            was, now = Counter(words_of(found.before.code)), Counter(words_of(found.after.code))
            code = " ".join((was - now) + (now - was))
            weight += _edit_weight(was - now, now - was)
        weight += sum(_TRAITS[trait] for trait in fact.traits)
        weight += sum(cue for pattern, cue in _CUES if re.search(pattern, code))
    return Candidate(lead, weight, fact.function)


def _edit_weight(lost: Counter[str], gained: Counter[str]) -> float:
    """Another order, operator or literal is seldom tidying. Another name often is."""
    if lost.total() > 3 < gained.total():
        return 0
    if not (lost or gained) or any(map(_OPERATOR.match, (*lost, *gained))):
        return 1
    if lost and gained and all(map(_LITERAL.match, (*lost, *gained))):
        return 1.5
    if not gained or any(map(_LITERAL.match, gained)):
        return 0.5
    return 0 if lost else -1  # mostly, a new value is only passed along


def best(found: list[Candidate], changed_lines: int) -> list[Lead]:
    """All that are certain, and of the rest those that still weigh enough beside them."""
    chosen = [each for each in found if each.weight is None]
    room, ranked = max(4, sqrt(changed_lines) / 3), 0
    certain = min(len(chosen), room)
    weighed = ((each.weight, each) for each in found if each.weight is not None)
    for weight, each in sorted(weighed, key=lambda pair: -pair[0]):
        spare = weight - _LEAST - (certain + ranked) / room
        # Where nothing else is said, a little less will do.
        if spare < (0 if chosen else -0.5) or ranked >= room:
            break
        if all(_overlap(each, other) <= spare for other in chosen):
            chosen.append(each)
            ranked += 1
    return [each.lead for each in chosen]


def _overlap(new: Candidate, old: Candidate) -> float:
    """How much weight `new` loses for being likely to repeat `old`."""
    (heading, words), (old_heading, old_words) = _said(new.lead.summary), _said(old.lead.summary)
    overlap = _SAME_WORDS * len(words & old_words) / max(1, len(words))
    if new.lead.file == old.lead.file and new.lead.line and old.lead.line:
        overlap += _SAME_FUNCTION * (new.function == old.function)
        overlap += _SAME_HEADING * (heading == old_heading)
        overlap += _SAME_PLACE * (abs(new.lead.line - old.lead.line) <= _NEAR)
    return overlap


@lru_cache(1_024)
def _said(summary: str) -> tuple[str, frozenset[str]]:
    heading, _, text = summary.partition(": ")
    return heading, frozenset(map(str.lower, _PART.findall(text))) - {"gains", "loses", "places"}
