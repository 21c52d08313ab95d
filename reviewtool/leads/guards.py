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
    r"|admin\b|is_?(?:staff|superuser|owner)|has_?role|\brole\b|logged_?in|csrf)"
)
# What an access check can ask for, from least to most.
_RANKS = (
    r"except:|optional|jwt\.decode",
    r"(?i)auth|login|jwt|user",
    r"(?i)role|perm(?!ission_classes)|owner",
    r"(?i)admin|staff|superuser",
)
_PROTECTS = re.compile(r"(?i)dry_?run|confirm|allowed|valid(?!at)")
_GIVES_UP = re.compile(
    r"continue|next|break|return(?:,? (?:None|nil|null|undefined|[Ff]alse|\[\]|\"\"|Ok\(.*\)))*"
)
_REFUSES = re.compile(
    r"\b4\d\d\b|(?i:forbidden|unauthorized|bad_?request|not_?found)|\berr!|\.Error\("
    r"|errors\.(?:append|add)\b|Err(?:or)?\(|\bfail!|\.destroy\("
)
# A statement that is only there to fail on bad input.
_VALIDATOR = re.compile(
    r"(?:await |if err :?= )?(?:[\w.]+\.)?_?(?:[vV]alidate|is_valid\(raise"
    r"|errors\.add|(?:debug_)?[aA]ssert(?!.*(?:None|isinstance))"
    r"|ensure|requireNonNull|(?:check|verify)(?:_\w+[!(]|[A-Z]\w*\(|\()|invariant)"
)
_SETS = re.compile(r"(?!.*(?i:err|fail|valid|status))[\w.@]+ = [\w.]+")
_BRANCHES = re.compile(r"\b(?:if|unless|match|switch|for|while)\b")
_OR, _AND = re.compile(r" (?:\|\||or) "), re.compile(r" (?:&&|and) ")
_NEVER = re.compile(r"(?i)^(?:false|0)(?:$| and | && )|(?: and | && )false$")
_NAME = re.compile(
    r"\b(?!(?:self|this|not|and|or|is|in|let|Some|None|nil|null|len|err)\b)[^\W\d]\w*"
)
_LINES = 12


class _Branch(NamedTuple):
    condition: str
    outcome: str  # "fails", "leaves", "nothing" if it at most logs, or "other"
    is_negated: bool
    only_sets: bool  # a variable, as when a value is clamped
    opposite_words: set[str]


def guards(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for branch in passage.constructs("branch"):
        condition, body = branch.parts["condition"], branch.parts["body"].strip("{}; ")
        is_negated, function = "negated" in branch.parts, side.function_at(branch.head.start)
        outcome = _outcome(condition, body, is_negated) if passage.holds(branch.lines) else "other"
        plain = squeezed(re.sub("[()]", "", condition))
        is_access = _ACCESS.search(f"{condition} {without_strings(body)}")
        start = branch.head.start
        put, near = side.opposite(start), side.changed_in(range(start - 1, start))
        if outcome == "fails":
            # What took its place may make the same check in another way.
            names = _names(condition)
            is_passed_on = side.swaps_in(branch.head) and names <= side.opposite_words
            is_akin = names & words_in(put) or put.count("\n") > 1 or is_passed_on
            is_lost = not (is_akin or FAILS.search(put) or _BRANCHES.search(put))
        elif outcome == "other":  # what it protected now always runs
            inner = squeezed(passage.code(branch.lines[1:])).removesuffix("}")
            protects = _PROTECTS.search(condition) or _ACCESS.search(condition)
            is_lost = bool(protects) and squeezed(put) == inner
        else:
            # Most early exits are only a short cut, so one counts when nothing near it changed.
            is_alone = not (side.swaps_in(branch.head) or passage.code(near))
            is_lost = outcome == "leaves" and is_alone and len(branch.lines) <= 4
        stays = side.is_on_both_sides(function) if function else not passage.code(near)
        is_lost = is_lost and stays and not _subject_is_gone(passage, branch.lines, condition)
        message, only_sets = re.search(STRING, body), bool(_SETS.fullmatch(body))
        yield fact(
            passage,
            branch.lines[:_LINES],
            shortened(condition),
            kind=("permissions/guard" if is_access else "guard") if is_lost else "",
            identity=(function and function.name, plain, is_negated, outcome),
            likeness=(plain, is_negated, outcome),
            trace=message[0] if message and len(message[0]) > 12 else passage.code(branch.head[:1]),
            detail=_Branch(condition, outcome, is_negated, only_sets, side.opposite_words),
        )
    for span, line in passage.changed_lines():
        if _VALIDATOR.match(line):
            function = side.function_at(span.start)
            is_lost = side.is_on_both_sides(function) and not side.opposite(span.start)
            is_header = function and span.start in function.header
            is_lost = is_lost and not (is_header or _subject_is_gone(passage, span, line))
            is_access = _ACCESS.search(line) or re.search("(?i)access|signature|token|auth", line)
            kind = ("permissions/guard" if is_access else "guard") if is_lost else ""
            same = (function and function.name, squeezed(line))
            yield fact(passage, span, shortened(line), kind=kind, identity=same, trace=line)


def _subject_is_gone(passage: Passage, span: range, condition: str) -> bool:
    """Whether a name that it tests is on other removed lines, and on none that stay."""
    side = passage.side
    if not (function := side.function_at(span.start)):
        return False
    near = nearby(function.lines, span.start)
    changed, rest = set(side.changed_in(near)), [number for number in near if number not in span]
    code = passage.code(changed.intersection(rest))
    # A variable that was set only to be tested goes with its guard.
    gone = words_in(code if side.swaps_in(span) else re.sub(r"(?m)^[\w ]+ :?= ", "", code))
    kept = words_in(passage.code(set(rest) - changed))
    return bool(_names(condition) & gone - kept - side.opposite_words)


def contrast(old: Fact, new: Fact) -> str | None:
    if not (old.detail and new.detail):
        return "" if new.detail is None else None  # a call to a validator in the place of a guard
    was, now = old.detail, new.detail
    if was.outcome == now.outcome == "fails" and is_demotion(was.condition, now.condition):
        return "permissions/guard"
    if not _names(was.condition) & _names(now.condition) and not _NEVER.search(now.condition):
        return None
    if was.outcome not in ("fails", "leaves"):
        return ""
    stops_less = was.outcome == "fails" and (now.outcome in ("nothing", "leaves") or now.only_sets)
    if _NEVER.search(now.condition) or (was.condition == now.condition and stops_less):
        return "guard/disarmed"
    if not was.outcome == now.outcome == "fails":
        return ""
    # Under `unless`, it is `and` that adds a case to refuse.
    either, both = (_OR, _AND)[:: -1 if was.is_negated else 1]
    before, after = (set(either.split(each.condition)) for each in (was, now))
    had, has = (set(both.split(each.condition)) for each in (was, now))
    strict = re.sub("([<>])=", r"\1", was.condition)
    # A clause may only have gone to a branch of its own.
    is_narrower = (
        (after < before and words_in(" ".join(before - after)) - was.opposite_words)
        or (had < has and not re.search("instance|typeof", " ".join(has - had)))
        or re.fullmatch(rf"(?=.*>){re.escape(was.condition)} ?[*+] ?\d+", now.condition)
        or (not was.is_negated and now.condition == strict != was.condition)
    )
    kind = "permissions/guard" if _ACCESS.search(" ".join(before - after)) else "guard/narrowed"
    return kind if is_narrower else ""


def is_demotion(before: str, after: str) -> bool:
    """Whether an access check made way for one that more people pass."""
    texts = [re.sub(r"""["']/[^"']*""", "", each) for each in (before, after)]  # less their routes
    was, now = ([n for n, x in enumerate(_RANKS) if re.search(x, text)] for text in texts)
    is_like_for_like = bool(was and now) and "\n" not in after
    return is_like_for_like and (max(now) < max(was) > 1 or min(now) == 0 < min(was))


def _names(condition: str) -> set[str]:
    return set(_NAME.findall(without_strings(condition)))


def _outcome(condition: str, body: str, is_negated: bool) -> str:
    acts = without_logging(body)
    if acts in ("", "pass"):
        return "nothing"
    if _BRANCHES.search(acts):
        return "other"
    is_denial = is_negated or re.search(r"\bnot |!", condition)
    is_checked = is_denial and (
        _ACCESS.search(condition) or re.search(r"(?i)valid|allowed|\bcan_", condition)
    )
    refuses = (
        is_checked or _REFUSES.search(acts) or re.search(r"""[{/] ?["']?(?:error|login)""", body)
    )
    if FAILS.search(acts) or (refuses and (LEAVES.search(acts) or acts.startswith("redirect"))):
        return "fails"
    is_null_check = re.search(r"(?:is None|==? ?(?:nil|null|undefined)|\.nil\?)$", condition)
    leaves = _GIVES_UP.fullmatch(acts) or (is_null_check and LEAVES.match(acts))
    return "leaves" if leaves else "other"
