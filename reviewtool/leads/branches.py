"""Reads where code branches: the conditions that it tests, and what it does with an error."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reviewtool.leads.contrasts import QUOTED_CHARS, edit_of
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed

_FAILS = re.compile(
    r"\b(?:raise|throw|panic|bail|unreachable|abort|[eE]xit|Fatal\w*|reject|Err(?=\())\b"
    r"|\breturn\b[^;]{0,120}(?:\berr(?:or)?\b|Err|\berrors\.)"
)
_LEAVES = re.compile(r"\b(?:return|continue|break)\b|(?:^| )next(?: |$)(?!=)")
_BRANCHES = re.compile(r"\b(?:if|unless|match|switch|for|while)\b")
_CHECKER = re.compile(r"(?i)check|valid|ensure|verify|require|assert|guard")
_LOGGING = re.compile(
    r"(?i)\b(?:\w*log\w*|console|warn\w*|debug|(?:fmt\.f?|e)?print\w*|zap)\b[\w.:!]*\((?:[^()]|\([^()]*\))*\)"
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
_OPERATOR = re.compile(r"(?<= )[<>]=?(?= )|&&|\|\||\b(?:and|or)\b|(?<![\w.])\d+")
_NAME = re.compile(r"\b(?!(?:self|this|not|and|or|is|in|let|Some|None|nil|null)\b)[^\W\d]\w*")
_CLAUSES = re.compile(r" (?:&&|\|\||and|or) ")
_NEGATED_GROUP = re.compile(r"!\(|\bnot \(")
_PAIRS = {"&&": "||", "and": "or", "<": ">=", ">": "<="}
_OPPOSITES = _PAIRS | {b: a for a, b in _PAIRS.items()}
_NEGATION = re.compile(r"(?<!\w)!|\b(?:not|unless)\b")


def conditions(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for branch in passage.constructs("branch"):
        condition, body = branch.parts["condition"], branch.parts.get("body", "").strip("{}; ")
        condition = re.sub(r"^\( ?((?:[^()]|\([^()]*\))*?) ?\)$", r"\1", condition)
        function, is_negated = branch.function, "negated" in branch.parts
        outcome = _outcome(body) if body and passage.holds(branch.lines) else "depends on"
        message = re.search(r"""["'`][^"'`]{12,}""", body) if outcome == _CHECK else None
        goes_with_its_function = side.name == "old" and not side.is_on_both_sides(function)
        yield fact(
            passage,
            branch.head,
            shortened(condition, QUOTED_CHARS),
            identity=(squeezed(re.sub("[()]", "", condition)), is_negated),
            # The same check under other names, as in a helper.
            likeness=(message[0], _logic(condition)) if message else None,
            sort=outcome.replace(" if", " unless") if is_negated else outcome,
            is_quiet=goes_with_its_function or not outcome or condition in ("", "!ok"),
            traits=passage.traits(
                branch,
                fails=outcome == _CHECK,
                asks=re.search(r"\w\(", condition),
                loop=not body and branch.text.startswith("while"),
            ),
            code=condition,
            detail=body if outcome == _CHECK else "",
        )
    for handler in passage.constructs("handler"):
        caught, acts = handler.parts.get("caught", "errors"), _acts(handler.parts.get("body", ""))
        if side.name == "old":
            is_expected: object = not side.is_on_both_sides(handler.function) or "err" in caught
        else:
            is_expected = (_FAILS.search if "err" in caught else _FAILS.match)(acts)
        yield fact(
            passage,
            handler.head,
            shortened(caught),
            identity=(caught, squeezed(acts)),
            likeness=(side.hunk_of(handler.head), caught),
            key=handler,
            sort="handles" if acts else "only logs",
            is_quiet=bool(is_expected or _SIGNAL.search(caught)),
            traits=passage.traits(handler, handler=True),
            code=f"{caught} {acts}",
        )
    for call in passage.constructs("call"):
        is_argument = call.outer and call.outer.kind == "call"
        if _CHECKER.search(name := call.parts["name"]) and not is_argument:
            yield fact(passage, call.head, name, identity=name, is_quiet=True)


def contrast(old: Fact, new: Fact) -> str | None:
    if not (old.code and new.code):
        # A call to a helper in the place of a check is that check.
        return "" if old.sort.startswith("fails") and not new.code else None
    before, after = _names(old.code), _names(new.code)
    is_like = _logic(old.code) == _logic(new.code)
    if not before & after or not (
        before <= after or after <= before or 2 * len(before & after) + 1 >= len(before | after)
    ):
        return "" if is_like and old.sort == new.sort else None
    negations = {len(_NEGATION.findall(f"{x.sort} {x.code}")) % 2 for x in (old, new)}
    is_flipped = (
        before == after and old.sort.split()[:1] == new.sort.split()[:1] and len(negations) > 1
    )
    is_in_helper = _ONE_CALL.fullmatch(new.code) and _names(new.code.partition("(")[0]) - before
    if is_in_helper or (is_like and not is_flipped) or _is_de_morgan(old, new):
        return ""
    return edit_of(old, new)


def _is_de_morgan(old: Fact, new: Fact) -> bool:
    """Whether a negation went into or out of brackets, or into an early exit, and turned all."""
    turned = tuple(_OPPOSITES.get(each, each) for each in _logic(old.code))
    was, now = (_CLAUSES.split(each.code) for each in (old, new))
    return (
        len(was) > 1
        and turned == _logic(new.code)
        and _names(old.code) == _names(new.code)
        and all(map(str.__ne__, was, now))
        and (old.sort != new.sort or any(_NEGATED_GROUP.search(x.code) for x in (old, new)))
    )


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


@lru_cache(256)
def _names(condition: str) -> frozenset[str]:
    return frozenset(_NAME.findall(condition))


def _logic(condition: str) -> tuple[str, ...]:
    """What a rename or a respelling leaves alone."""
    return tuple(_OPERATOR.findall(re.sub(STRING, "", condition)))


def _outcome(body: str) -> str:
    """Nothing, if it only logs."""
    acts = _acts(body)
    if _BRANCHES.search(acts) or not (_FAILS.search(acts) or _LEAVES.search(acts)):
        return acts and _SPECIAL_CASE
    return _CHECK if _FAILS.search(acts) else _EXIT


def _acts(body: str) -> str:
    return _LOGGING.sub("", re.sub(STRING, '""', body)).strip("{}; ")
