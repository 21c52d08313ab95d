"""Finds guard clauses (branches that reject bad input or access) that were removed or weakened."""

import re
from collections.abc import Iterator

from msgspec import Struct

from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.handlers import FAILS, LEAVES
from reviewtool.leads.lexer import squeezed, terms_in, without_logging, without_strings, words_in
from reviewtool.leads.removals import ACCESS, is_demotion

_REFUSES = re.compile(
    r"""(?x) \b4\d\d\b | (?i: forbid | unauth[onz] | den(?:y|ied) | bad_?request | not_?found )
    | \b(?:err|fail)! | Err(?:or)?\((?!\)) | errors\.(?:append|add)\b | \.destroy\( | return\ -?1\b
    | \bStatus(?:Code::)?+(?!OK|N[oO])[A-Z]"""
)
_ACCESS = ACCESS | words_in("401 403 unauthorized forbid forbidden deny denied")
_PROTECTS = ACCESS | words_in("dry confirm confirmed allow allowed valid")
# Matches an early exit that returns no computed result, such as `continue` or `return None`.
_GIVES_UP = re.compile(
    r"continue|break|(?:next|return)\b(?! [Tt]rue)(?:[^.(?]*| [A-Z][\w.]*\(\S*| \w+\(\))"
)
_BRANCHES = re.compile(r"\b(?:if|unless|match|switch|for|while)\b")
_OR, _AND = re.compile(r" (?:\|\||or) "), re.compile(r" (?:&&|and) ")
_NEVER = re.compile(r"(?i)^(?:false|0)(?:$| and | && )|(?: and | && )false$")
_KEYWORDS = words_in("self this not and or is in let Some None nil null len err")
_LINES = 12
_NEARBY = 60  # the lines to scan above and below a guard clause, to keep long functions fast


class _Branch(Struct, frozen=True):
    condition: str
    # What the branch's body does: "fails", "leaves" (exits early), "nothing" or "other".
    outcome: str
    is_negated: bool
    opposite_words: set[str]


def guards(excerpt: Excerpt) -> Iterator[Fact]:
    side = excerpt.side
    for branch in excerpt.constructs("branch"):
        condition, body = branch.parts["condition"], branch.parts["body"].strip("{}; ")
        start, is_negated = branch.head.start, "negated" in branch.parts
        outcome = _outcome(condition, body, is_negated) if excerpt.holds(branch.lines) else "other"
        function, edit = side.function_at(start), side.edit_at(start)
        # The code that replaced the guard clause may make the same check in another way.
        put, names = edit.opposite, _names(condition)
        is_kept = (
            FAILS.search(put)
            or _REFUSES.search(put)
            or (edit.other_words and set() < names <= words_in(put))
        )
        is_only_cut = not (edit.other_words or is_kept) and side.is_alone(start)
        if outcome == "fails":
            is_akin = is_kept or names & words_in(put) or put.count("\n") > 1
            is_akin = is_akin or (edit.other_words and len(edit.lines) > len(branch.lines) + 1)
            is_passed_on = not side.is_alone(start) and any(
                each <= side.opposite_words for each in (names, words_in(body))
            )
            is_lost = is_only_cut or not (is_akin or is_passed_on or _BRANCHES.search(put))
        # An early exit may be just an optimisation, so warn only if nothing else near it changed.
        elif outcome == "leaves":
            is_lost = is_only_cut and len(edit.lines) <= min(len(branch.lines) + 3, _LINES)
        # For an `if` with no exit, warn only if it checked access and its body now always runs.
        else:
            inner = squeezed(excerpt.code(branch.lines[1:])).removesuffix("}")
            is_lost = bool(terms_in(condition) & _PROTECTS) and squeezed(edit.opposite) == inner
        stays = side.stays(start) if function else len(edit.lines) <= len(branch.lines) + 1
        is_lost = is_lost and stays and not _subject_is_gone(excerpt, branch.lines, condition)
        is_access = (
            outcome != "leaves" and terms_in(without_strings(f"{condition} {body}")) & _ACCESS
        )
        plain = squeezed(re.sub("[()]", "", condition))
        yield fact(
            excerpt,
            branch.lines[:_LINES],
            condition,
            kind=("permissions/guard" if is_access else "guard") if is_lost else "",
            identity=(function and function.name, plain, is_negated, outcome),
            likeness=(plain, is_negated, outcome),
            trace=excerpt.code(branch.head[:1]),
            keywords=side.distinctive(f"{condition} {body}") if is_lost else set(),
            detail=_Branch(condition, outcome, is_negated, side.opposite_words),
        )


def _subject_is_gone(excerpt: Excerpt, span: range, condition: str) -> bool:
    """Whether a variable that the guard tests was removed too, which makes the guard needless."""
    side = excerpt.side
    if not (function := side.function_at(span.start)):
        return False
    near = range(max(function.lines.start, span.start - _NEARBY), function.lines.stop)[
        : 2 * _NEARBY
    ]
    changed = set(side.changed_in(near))
    gone = words_in(excerpt.code(n for n in changed if n >= span.stop or n in function.header))
    kept = words_in(excerpt.code(set(near) - changed))
    return bool(_names(condition) & gone - kept - side.opposite_words)


def contrast(old: Fact, new: Fact) -> str | None:
    was, now = old.detail, new.detail
    if was.outcome == now.outcome == "fails" and is_demotion(was.condition, now.condition):
        return "permissions/changed"
    if not _names(was.condition) & _names(now.condition) and not _NEVER.search(now.condition):
        return None
    if was.outcome not in ("fails", "leaves"):
        return ""
    stops_less = was.outcome == "fails" and now.outcome in ("nothing", "leaves")
    if _NEVER.search(now.condition) or (was.condition == now.condition and stops_less):
        return "guard/disarmed"
    if not was.outcome == now.outcome == "fails":
        return ""
    # A negated branch (Ruby's `unless`) swaps the roles of `and` and `or`.
    either, both = (_OR, _AND)[:: -1 if was.is_negated else 1]
    before, after = (set(either.split(each.condition)) for each in (was, now))
    had, has = (set(both.split(each.condition)) for each in (was, now))
    # Removing a clause weakens the guard, unless the clause moved elsewhere in the file.
    is_narrower = (
        (after < before and words_in(" ".join(before - after)) - was.opposite_words - {"not", "in"})
        or (had < has and not re.search("instance|typeof", " ".join(has - had)))
        or re.fullmatch(rf"(?=.*>){re.escape(was.condition)} ?[*+] ?\d+", now.condition)
    )
    return "guard/narrowed" if is_narrower else ""


def _names(condition: str) -> set[str]:
    return {x for x in words_in(without_strings(condition)) - _KEYWORDS if not x[0].isdigit()}


def _outcome(condition: str, body: str, is_negated: bool) -> str:
    acts = without_logging(body)
    if _BRANCHES.search(acts):
        return "other"
    leaves = LEAVES.search(acts) or re.search(r"\bredirect(?:_to)?\b", acts)
    is_denial = is_negated or re.search(r"\bnot |!", condition)
    says_why = re.search(r"[{/[] ?\W?(?:error|login)|\balert\b", body)
    is_checked = says_why or (is_denial and terms_in(condition) & _PROTECTS)
    refuses = _REFUSES.search(acts) and (leaves or not re.search(r"=|^:\w+$", acts))
    if FAILS.search(acts) or refuses or (leaves and is_checked):
        return "fails"
    is_idle = re.fullmatch(r"|pass|(?!.*(?i:err|fail|valid|status))[\w.@]+ = [\w.]+", acts)
    gives_up = _GIVES_UP.fullmatch(acts) and "version" not in terms_in(condition)
    return "leaves" if gives_up else "nothing" if is_idle else "other"
