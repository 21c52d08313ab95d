"""Reads guards: the branches and calls that refuse bad input, or a user who has no access."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewtool.leads.excerpts import Passage, nearby
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.handlers import FAILS, LEAVES, without_logging
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed, without_strings, words_in

_ACCESS = re.compile(
    r"\b40[13]\b|(?i:forbidden|unauthori[sz]ed|denied|permission|authenticated|authori[sz]ed"
    r"|admin\b|is_?(?:staff|superuser|owner)|has_?role|logged_?in|csrf)"
)
_PROTECTS = re.compile(r"(?i)dry_?run|confirm|allowed|valid(?!at)")
_GIVES_UP = re.compile(
    r"continue|next|break|return(?:,? (?:None|nil|null|undefined|[Ff]alse|\[\]|\"\"))*"
)
_REFUSES = re.compile(r"\b4\d\d\b|(?i:forbidden|unauthorized|bad_?request|not_?found)|\berr!")
# A statement that is only there to fail on bad input.
_VALIDATOR = re.compile(
    r"(?:await |if err :?= )?(?:[\w.]+\.)?_?(?:[vV]alidate|is_valid\(raise"
    r"|[aA]ssert(?!.*(?:None|isinstance))"
    r"|ensure|requireNonNull|check(?:Argument|NotNull|State)|invariant)"
)
_BRANCHES = re.compile(r"\b(?:if|unless|match|switch|for|while)\b")
_OR, _AND = re.compile(r" (?:\|\||or) "), re.compile(r" (?:&&|and) ")
_NEVER = re.compile(r"(?i)^(?:false|0)(?:$| and | && )|(?: and | && )false$")
_NAME = re.compile(r"\b(?!(?:self|this|not|and|or|is|in|let|Some|None|nil|null|len)\b)[^\W\d]\w*")
_LINES = 12


class _Branch(NamedTuple):
    condition: str
    outcome: str  # "fails", "leaves", "nothing" if it at most logs, or "other"
    is_negated: bool
    opposite_words: set[str]


def guards(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for branch in passage.constructs("branch"):
        condition, body = branch.parts["condition"], branch.parts["body"].strip("{}; ")
        outcome = _outcome(condition, body) if passage.holds(branch.lines) else "other"
        is_negated, function = "negated" in branch.parts, side.function_at(branch.head.start)
        plain = squeezed(re.sub("[()]", "", condition))
        is_access = _ACCESS.search(f"{condition} {without_strings(body)}")
        put, above = (
            side.opposite(branch.head.start),
            range(branch.head.start - 1, branch.head.start),
        )
        if outcome == "fails":
            # What took its place may make the same check in another way.
            is_lost = not (
                _names(condition) & words_in(put) or FAILS.search(put) or _BRANCHES.search(put)
            )
        elif outcome == "other":  # what it protected now always runs
            is_unwrapped = squeezed(put) == squeezed(passage.code(branch.lines[1:])).removesuffix(
                "}"
            )
            is_lost = bool(
                is_unwrapped and (_PROTECTS.search(condition) or _ACCESS.search(condition))
            )
        else:
            # Most early exits are only a short cut, so one counts when nothing near it changed.
            is_alone = not (side.swaps_in(branch.head) or passage.code(side.changed_in(above)))
            is_lost = outcome == "leaves" and is_alone and len(branch.lines) <= 4
        is_lost = (
            is_lost
            and side.is_on_both_sides(function)
            and bool(function or not passage.code(side.changed_in(above)))
            and not _subject_is_gone(passage, branch.lines, condition)
        )
        message = re.search(STRING, body)
        yield fact(
            passage,
            branch.lines[:_LINES],
            shortened(condition),
            kind=("permissions/guard" if is_access else "guard") if is_lost else "",
            identity=(function and function.name, plain, is_negated, outcome),
            likeness=(plain, is_negated, outcome),
            trace=message[0] if message and len(message[0]) > 12 else passage.code(branch.head[:1]),
            detail=_Branch(condition, outcome, is_negated, side.opposite_words),
        )
    for span, line in passage.changed_lines():
        if _VALIDATOR.match(line):
            function = side.function_at(span.start)
            is_lost = side.is_on_both_sides(function) and not side.opposite(span.start)
            is_header = function and span.start in function.header
            is_lost = is_lost and not (is_header or _subject_is_gone(passage, span, line))
            kind, same = "guard" if is_lost else "", (function and function.name, squeezed(line))
            yield fact(passage, span, shortened(line), kind=kind, identity=same, trace=line)


def _subject_is_gone(passage: Passage, span: range, condition: str) -> bool:
    """Whether a name that it tests is on other removed lines, and on none that stay."""
    side = passage.side
    if not (function := side.function_at(span.start)):
        return False
    near = nearby(function.lines, span.start)
    changed, rest = set(side.changed_in(near)), [number for number in near if number not in span]
    gone, kept = (
        words_in(passage.code(n for n in rest if (n in changed) == x)) for x in (True, False)
    )
    return bool(_names(condition) & gone - kept - side.opposite_words)


def contrast(old: Fact, new: Fact) -> str | None:
    if not (old.detail and new.detail):
        return "" if new.detail is None else None  # a call to a validator in the place of a guard
    was, now = old.detail, new.detail
    if not _names(was.condition) & _names(now.condition) and not _NEVER.search(now.condition):
        return None
    if was.outcome not in ("fails", "leaves"):
        return ""
    stops_less = was.outcome == "fails" and now.outcome in ("nothing", "leaves")
    if _NEVER.search(now.condition) or (was.condition == now.condition and stops_less):
        return "guard/disarmed"
    if not was.outcome == now.outcome == "fails":
        return ""
    # Under `unless`, it is `and` that adds a case to refuse.
    either, both = (_OR, _AND)[:: -1 if was.is_negated else 1]
    before, after = (set(either.split(each.condition)) for each in (was, now))
    # A clause may only have gone to a branch of its own.
    is_narrower = (
        (after < before and words_in(" ".join(before - after)) - was.opposite_words)
        or set(both.split(was.condition)) < set(both.split(now.condition))
        or (
            not was.is_negated
            and now.condition == re.sub("([<>])=", r"\1", was.condition) != was.condition
        )
    )
    kind = "permissions/guard" if _ACCESS.search(" ".join(before - after)) else "guard/narrowed"
    return kind if is_narrower else ""


def _names(condition: str) -> set[str]:
    return set(_NAME.findall(without_strings(condition)))


def _outcome(condition: str, body: str) -> str:
    acts = without_logging(body)
    if acts in ("", "pass"):
        return "nothing"
    if _BRANCHES.search(acts):
        return "other"
    if (
        FAILS.search(acts)
        or re.match(r"redirect\w*\(.*login", body)
        or (LEAVES.search(acts) and _REFUSES.search(acts))
    ):
        return "fails"
    is_null_check = re.search(r"(?:is None|==? ?(?:nil|null|undefined)|\.nil\?)$", condition)
    return (
        "leaves" if _GIVES_UP.fullmatch(acts) or (is_null_check and LEAVES.match(acts)) else "other"
    )
