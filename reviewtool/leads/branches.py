"""Reads where code branches: the conditions that it tests, and what it does with an error."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed
from reviewtool.syntax import Construct, Declaration

_FAILS = re.compile(
    r"\b(?:raise|throw|panic|bail|unreachable|abort|[eE]xit|Fatal\w*|reject|Err(?=\())\b"
    r"|\breturn\b[^;]{0,120}(?:\berr(?:or)?\b|Err|\berrors\.)"
)
_LEAVES = re.compile(r"\b(?:return|continue|break)\b|(?:^| )next(?: |$)(?!=)")
_BRANCHES = re.compile(r"\b(?:if|unless|match|switch|for|while)\b")
_CHECKER = re.compile(r"(?i)check|valid|ensure|verify|require|assert|guard")
_LOGGING = re.compile(
    r"(?i)\b(?:\w*log\w*|console|warn\w*|debug|print\w*|zap)\b[\w.:!]*\((?:[^()]|\([^()]*\))*\)"
)
# These steer a program and report no fault.
_SIGNAL = re.compile(
    r"(?:Import|ModuleNotFound|Load|Cancelled)Error|Stop(?:Async)?Iteration|KeyboardInterrupt"
    r"|GeneratorExit"
)
_NOTHING = re.compile(r"pass|\.\.\.|nil|null|undefined|\(\)|")
_ERROR = re.compile(r"\b(?:e|ex|exc|exception|\w*[eE]rr(?:or)?\w*|[fF]ail\w*|retry)\b")
_CHECK, _EXIT, _SPECIAL_CASE = "fails if", "stops early if", "branches on"
_ONE_CALL = re.compile(r"(?:!|not )?[\w.]+\([^()]*\)")
_JOINER = r"&&|\|\||\b(?:and|or)\b"
_OPERATOR = re.compile(rf"(?<= )[<>]=?(?= )|{_JOINER}|(?<![\w.])\d+")
_PRESENCE = re.compile(
    r"!?\w+|let Some\(.*|[\w.]+ (?:[!=]==?|is not|is) (?:None|nil|null|undefined)"
)
_NAME = re.compile(r"\b(?!(?:self|this|not|and|or|is|in|let|Some|None|nil|null)\b)[^\W\d]\w*")
_NEGATION = re.compile(r"(?<!\w)!|\b(?:not|unless)\b")


def conditions(passage: Passage) -> Iterator[Fact]:
    for branch in passage.constructs("branch"):
        condition, body = branch.parts["condition"], branch.parts.get("body", "")
        function, is_negated = _outermost_function(branch), "negated" in branch.parts
        outcome = _outcome(body) if passage.holds(branch.lines) else _SPECIAL_CASE
        message = re.search(r"""["'`][^"'`]{12,}""", body) if outcome == _CHECK else None
        yield fact(
            passage,
            branch.head,
            shortened(condition),
            identity=(squeezed(re.sub("[()]", "", condition)), is_negated),
            # The same check under other names, as in a helper.
            likeness=(message[0], _logic(condition)) if message else None,
            sort=outcome.replace(" if", " unless") if is_negated else outcome,
            is_quiet=not _is_telling(passage, branch, outcome),
            within=f"{function.owner_name}.{function.name}"
            if function and outcome != _CHECK
            else "",
            detail=condition,
        )
    for call in passage.constructs("call"):
        is_argument = call.outer and call.outer.kind == "call"
        if _CHECKER.search(name := call.parts["name"]) and not is_argument:
            yield fact(passage, call.head, name, identity=name, is_quiet=True)


def _is_telling(passage: Passage, branch: Construct, outcome: str) -> bool:
    """New code is all new conditions, so only those in a function that stays are leads."""
    side, function, outer = passage.side, _outermost_function(branch), branch.outer
    # Outside any function, a branch mostly chooses what to import.
    if not (side.is_on_both_sides(function) and (function or passage.heading is not None)):
        return False
    if outcome != _SPECIAL_CASE:
        return bool(outcome) and branch.parts["condition"] not in ("ok", "!ok")
    is_nested = outer and outer.kind in ("branch", "handler") and side.changed_in(outer.head)
    return side.name == "new" and not (is_nested or _PRESENCE.fullmatch(branch.parts["condition"]))


def contrast(old: Fact, new: Fact) -> str | None:
    if not (old.detail and new.detail):
        # A call to a helper in the place of a check is that check.
        return "" if old.sort.startswith("fails") and not new.detail else None
    before, after = _names(old.detail), _names(new.detail)
    is_like = old.sort == new.sort and _logic(old.detail) == _logic(new.detail)
    if 2 * len(before & after) < max(1, min(len(before), len(after))):
        return "" if is_like else None
    negations = {len(_NEGATION.findall(f"{x.sort} {x.detail}")) % 2 for x in (old, new)}
    is_flipped = (
        before == after and old.sort.split()[:1] == new.sort.split()[:1] and len(negations) > 1
    )
    is_in_helper = (
        _ONE_CALL.fullmatch(new.detail) and not _names(new.detail.partition("(")[0]) <= before
    )
    if is_in_helper or (_logic(old.detail) == _logic(new.detail) and not is_flipped):
        return ""
    was, now = _clauses(old.detail), _clauses(new.detail)
    lost, gained = (", ".join(x for x in a if x not in b) for a, b in ((was, now), (now, was)))
    if bool(lost) != bool(gained):
        return f"loses {shortened(lost)}" if lost else f"gains {shortened(gained)}"
    lost, gained = lost or old.detail, gained or new.detail
    return f"{lost} → {gained}" if len(lost + gained) <= 48 else f"now {shortened(gained)}"


def handlers(passage: Passage) -> Iterator[Fact]:
    """Those that drop their error: by doing nothing, or by carrying on with something else."""
    for handler in passage.constructs("handler"):
        caught, body = handler.parts.get("caught", ""), handler.parts.get("body", "").strip("{}; ")
        acts, error = _acts(body), caught.partition(" as ")[0].rpartition(".")[2]
        if _SIGNAL.fullmatch(error) or _FAILS.search(acts) or _ERROR.search(acts):
            continue
        is_empty = bool(_NOTHING.fullmatch(body))
        falls_back = _LEAVES.search(acts) or re.fullmatch(r"[\w.@]+(?: = \S+)?", acts)
        if passage.holds(handler.lines) and (is_empty or falls_back):
            ending = re.search(r"\b(?:return|continue|break)\b.*", body)
            name = handler.text if is_empty else ending[0] if ending else body
            yield fact(
                passage,
                handler.lines,
                shortened(name.strip(";")),
                identity=(squeezed(caught), squeezed(acts)),
                likeness=(passage.side.hunk_of(handler.lines), squeezed(caught)),
                sort="swallowed" if is_empty else "becomes a fallback",
            )


def _outermost_function(construct: Construct) -> Declaration | None:
    scope, function = construct.scope, None
    while scope:
        function = scope if scope.kind in ("function", "method") else function
        scope = scope.owner
    return function


@lru_cache(256)
def _names(condition: str) -> frozenset[str]:
    return frozenset(_NAME.findall(condition))


def _logic(condition: str) -> tuple[str, ...]:
    """What a rename or a respelling leaves alone."""
    return tuple(_OPERATOR.findall(re.sub(STRING, "", condition)))


def _clauses(condition: str) -> list[str]:
    """Each without the brackets that group it with others."""
    parts = ((x.strip(), x.count("(") - x.count(")")) for x in re.split(_JOINER, condition))
    return [(x.replace("(", "", n) if n >= 0 else x[:n]).strip() for x, n in parts]


def _outcome(body: str) -> str:
    """Nothing, if it only logs."""
    acts = _acts(body)
    if _BRANCHES.search(acts) or not (_FAILS.search(acts) or _LEAVES.search(acts)):
        return acts and _SPECIAL_CASE
    return _CHECK if _FAILS.search(acts) else _EXIT


def _acts(body: str) -> str:
    return _LOGGING.sub("", re.sub(STRING, '""', body)).strip("{}; ")
