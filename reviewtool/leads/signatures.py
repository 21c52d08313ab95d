"""Reads what a caller must pass to each public function, and says what it must now change."""

import re
from collections.abc import Iterator, Sequence

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import listed
from reviewtool.leads.lexer import squeezed
from reviewtool.syntax import Declaration, Parameter

CONSTRUCTORS = ("__init__", "constructor", "initialize")
_OPTIONAL_FIELD = re.compile(r"\w+\?: ?[\w.|\[\] ]+?(?:[;,]| (?=\w+\??:|\}))")
_COMMAND = re.compile(r"@\w+\.(?:command|group)\b")  # only its decorators call it


def public_functions(passage: Passage) -> Iterator[tuple[str, Declaration]]:
    """A constructor goes by the name of its class, where that is in sight."""
    for each in passage.declarations:
        if each.is_public and each.kind in ("function", "method"):
            by_class = each.name in CONSTRUCTORS and each.owner_name.strip("_")
            yield each.owner_name if by_class else each.name, each


def signatures(passage: Passage) -> Iterator[Fact]:
    for name, function in public_functions(passage):
        if _COMMAND.search(function.marks):
            continue
        result = _plain(function.result), "async" in function.marks.split()
        shapes = tuple(
            (x.name, squeezed(x.type), x.is_optional, x.passed_by) for x in function.parameters
        )
        # In a patch, the class that would tell namesakes apart may be out of sight.
        hunk = None if passage.heading is None else passage.side.hunk_of(function.header)
        yield fact(
            passage,
            function.header,
            name,
            identity=(function.owner_name, name, shapes, result),
            key=(function.owner_name, function.name, hunk),
            callee=f"{function.owner_name.strip('_')}.{name}",
            detail=(function.parameters, *result),
        )


def contrast(old: Fact, new: Fact) -> str | None:
    """Nothing, if every call that worked still does."""
    (was, old_result, was_async), (now, new_result, is_async) = old.detail, new.detail
    before, after = {x.name: x for x in _renamed(was, now)}, {x.name: x for x in now}
    kept = {name: (before[name], after[name]) for name in after if name in before}
    old_order, new_order = (
        [name for name in side if name not in kept or after[name].passed_by != "name"]
        for side in (before, after)
    )
    last_kept = max((n for n, name in enumerate(new_order) if name in kept), default=0)
    gained = [name for name in after if name not in before]
    displacing = [
        n for n in new_order[:last_kept] if n not in kept and after[n].passed_by != "name"
    ]
    hidden = [name for name, (a, b) in kept.items() if a.passed_by != b.passed_by == "name"]
    reordered = [n for n in old_order if n in kept] != [n for n in new_order if n in kept]
    clauses = {
        "loses {}": listed(name for name in before if name not in after),
        "gains {}": listed(name for name in gained if not after[name].is_optional),
        "gains {} before others": listed(n for n in displacing if after[n].is_optional),
        "now requires {}": listed(n for n, (a, b) in kept.items() if a.is_optional > b.is_optional),
        "makes {} keyword-only": listed(hidden),
        "retypes {}": listed(name for name, (a, b) in kept.items() if _is_retyped(a, b)),
        "reorders its parameters": reordered,
        "returns another type": old_result != new_result,
        "is now async" if is_async else "is no longer async": was_async != is_async,
    }
    said = " and ".join(wording.format(what) for wording, what in clauses.items() if what)
    return said and f"{new.name} {said}"


def _renamed(old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[Parameter]:
    """With their new names, where callers cannot tell."""
    kept = {each.name for each in old} & {each.name for each in new}
    for before, after in zip(old, new, strict=False):
        is_alias = before.passed_by == after.passed_by == "position"
        is_alias &= kept.isdisjoint((before.name, after.name))
        yield before._replace(name=after.name) if is_alias else before
    yield from old[len(new) :]


def _is_retyped(old: Parameter, new: Parameter) -> bool:
    """A type that is newly written down, or a union that grew, breaks no call."""
    before, after = (set(_plain(each.type).split("|")) for each in (old, new))
    return bool(old.type and new.type) and not before <= after


def _plain(type: str) -> str:
    """Without the optional fields of a literal type, which no caller has to give."""
    return squeezed(_OPTIONAL_FIELD.sub("", type)).replace("interface{}", "any")
