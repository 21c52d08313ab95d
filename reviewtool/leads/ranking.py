"""Weighs the findings that nearly any change has, and keeps the best few that differ.

A weight is the log-odds that a reviewer wants the finding pointed out. docs/accuracy.md says how
the numbers were fitted.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import log2, sqrt

from msgspec import Struct

from reviewtool.leads.lead import Lead
from reviewtool.leads.lexer import words_of
from reviewtool.leads.summaries import Finding
from reviewtool.leads.vocabulary import Vocabulary

# What each sign adds to its rule's weight.
_SIGNS = {
    "explained": 1.1,  # its author thought that it needed a comment
    "slight edit": 1.6,  # set by hand: rare in people's commits, and easily overlooked
    "several clauses": 0.8,
    "asks": 0.7,  # a condition that calls something
    "constant": 0.7,
    "handler": 0.5,
    "echoed": 0.4,
    "long block": 0.4,
    "fails": 0.3,
    "literal": 0.3,
    "many new words": 0.3,
    "risky word": 0.3,
    "bound": 0.2,
    "local": -0.3,  # it only sets a variable
    "case": -0.4,
    "type test": -0.6,
    "unindented": -0.6,  # mostly wiring, or a choice of what to import
    "emptiness": -0.7,
    "old words": -0.7,  # so it is likely to be a rewrite
    "sprawling": -0.8,  # markup or a table, which one line cannot sum up
    "loop": -0.9,
    "in a new function": -1.0,
    "passed along": -1.2,  # set by hand: a statement only gains a name
}
_CUES = {
    "several clauses": r"&&|\|\||\?\?| (?:and|or) ",
    "bound": r" [<>]=? ",
    "literal": r"""["'`]\S+["'`]|\b(?:[2-9]|\d\d+)\b""",
    "constant": r"\b(?:[A-Z][A-Z_]{3,}|\d\d+)\b",
    "emptiness": r'len\(|[eE]mpty|length|= ""|\b(?:nil|null|None|undefined)\b',
    "type test": r"isinstance|typeof|instanceof|is_a\?|let (?:Some|Ok)",
    "risky word": (
        r"(?i)time|sleep|retry|cache|lock|sort|trunc|delete|remove|clear|destroy|close|cancel"
        r"|abort|kill|header|cookie|token|secret|passw|auth|allow|[ed][ne]code|fallback|limit"
        r"|\b(?:max|min)\b|trim|strip|lower|replace|starts_?with|prefix|regex|re\.compile"
        r"|config|opts|option|setting"
    ),
}
_LITERAL = re.compile(r"[\"`\d]|(?:[Tt]rue|[Ff]alse|None|nil|null)$")
_OPERATOR = re.compile(r"[^\w\"`*]|(?:not|and|or|await)$")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
# Of a few findings, any may be what the change is for. Of many, most are its mechanics.
_LOST_PER_DOUBLING, _CROWD = 0.35, 64
_LEAST, _LEAST_ALONE = -0.6, -1.0
_FULL = 0.5  # what `_LEAST` rises by as the places fill
_SAME_WORDS = 0.6  # of its words, past which a finding repeats a lead
# Lines within which it is likely to be about the same choice as a ranked lead, or a certain one.
_NEAR, _BESIDE = 12, 5


class Candidate(Struct, frozen=True):
    lead: Lead
    weight: float | None = None  # None if it is a lead whatever else there is


def candidate(lead: Lead, base: float | None, found: Finding, words: Vocabulary) -> Candidate:
    if base is not None:
        base += sum(_SIGNS[sign] for sign in _signs(found, words))
    return Candidate(lead, base)


def _signs(found: Finding, words: Vocabulary) -> Iterator[str]:
    yield from found.fact.traits
    code = found.fact.code or found.text
    said = Counter(words_of(code))
    if found.before and found.after and found.before.code != found.after.code:
        was, now = Counter(words_of(found.before.code)), Counter(words_of(found.after.code))
        code, said = " ".join((was - now) + (now - was)), (now - was) or (was - now)
        if _is_slight(was - now, now - was):
            yield "slight edit"
        elif was < now and not any(_LITERAL.match(x) or _OPERATOR.match(x) for x in said):
            yield "passed along"
    yield from (sign for sign, pattern in _CUES.items() if re.search(pattern, code))
    if names := {word for word in said if len(word) > 2}:
        own = words.only_on(found.side, names)
        if not own:
            yield "old words"
        if len(own) > 2:
            yield "many new words"
        if any(map(words.is_echoed, own)):
            yield "echoed"


def _is_slight(lost: Counter[str], gained: Counter[str]) -> bool:
    """Another order, operator or literal, and little else. That is seldom tidying."""
    words = [*lost, *gained]
    is_literal = bool(lost and gained) and all(map(_LITERAL.match, words))
    return len(words) <= 2 and (is_literal or not words or any(map(_OPERATOR.match, words)))


def best(found: list[Candidate], changed_lines: int) -> list[Lead]:
    """All that are certain, and of the rest those that still weigh enough beside them."""
    chosen = [each for each in found if each.weight is None]
    room, ranked = max(4, sqrt(changed_lines) / 3), 0
    certain = min(len(chosen), room)
    loss = _LOST_PER_DOUBLING * log2(min(len(found) or 1, _CROWD))
    weighed = ((each.weight - loss, each) for each in found if each.weight is not None)
    for weight, each in sorted(weighed, key=lambda pair: -pair[0]):
        least = _LEAST + _FULL * (certain + ranked) / room if chosen else _LEAST_ALONE
        if weight < least or ranked >= room:
            break
        if not any(_repeats(each.lead, other) for other in chosen):
            chosen.append(each)
            ranked += 1
    return [each.lead for each in chosen]


def _repeats(new: Lead, chosen: Candidate) -> bool:
    old, words = chosen.lead, _said(new.summary)
    reach = _BESIDE if chosen.weight is None else _NEAR
    is_near = new.file == old.file and new.line and old.line and abs(new.line - old.line) <= reach
    return bool(is_near) or len(words & _said(old.summary)) > _SAME_WORDS * len(words)


@lru_cache(1_024)
def _said(summary: str) -> frozenset[str]:
    words = map(str.lower, _PART.findall(summary.partition(": ")[2]))
    return frozenset(words) - {"gains", "loses", "places"}
