"""Finds changed constants, limits and defaults: lines on which only a value changed."""

import re
from collections.abc import Iterator

from reviewtool.diff.file_roles import is_code
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed, terms_in, words_in

_NUMBER = re.compile(r"(?<![\w.])\d[\d_]*(?:\.\d+)?")
_UNIT = r"(?i:(?:milli|micro|nano)?sec(?:ond)?|milli|min(?:ute)?|hour|day|week|month|year)[sS]?"
# Matches a setting's value, such as 30, `from_secs(5)`, "5/minute", MAX_INT or true.
_AMOUNT = rf"""(?: (?:(?:\w++(?:\.|::))*+(?:from_|of){_UNIT}|Some)\(\d[\d_\ *]*\)
    | (?:{_UNIT}=)? -?\d\w*(?:\.\d+)? (?:\.{_UNIT}\b|\.\w*bytes?|,\ TimeUnit\.\w+)?
    | ["']\d+[\ /]?[A-Za-z]+["']
    | (?:\w++(?:\.|::))++ (?:MAX\w*|Max(?:Int|Uint)\d*|inf|(?=[A-Z]){_UNIT})\b | Infinity\b
    | (?:[Tt]rue|[Ff]alse|None|null|nil)\b )"""
_VALUE = re.compile(
    rf"(?x) (?<![\w.]) (?P<value>{_AMOUNT} (?:\ ?(?:\*\*?|<<|[+/])\ ?{_AMOUNT})*) | {STRING}"
)
_LIMITS = words_in(
    "max maximum min minimum limit limits limiter timeout deadline ttl retry retries tries attempt "
    "attempts threshold delay interval backoff capacity quota expiry expire expires expiration age "
    "workers concurrency lifetime within wait await leeway tolerance skew cost rounds iterations "
    "depth pool size length window period duration rate burst maxsize maxlen le lt take"
)
_BOOKKEEPING = words_in("version serial date year revision major minor patch tiny micro id uid")
_CONSTANT = re.compile(r"[\w# ]*?\b(_?[A-Z][A-Z\d_]+)(?:: [^=]+)?(?: += | (?=\d))(?![\[{])")
_ANNOTATION = re.compile(r"(?:: [\w.|<>\[\], &]{1,80}| (?:bool|u?int\d*|float\d+))(?= = )")
_CUT_OFF = re.compile(r"(?:if|unless|while)\b.*[<>]=? $|\[:$")
_MOST_ON_A_LINE = 8


def values(excerpt: Excerpt) -> Iterator[Fact]:
    side = excerpt.side
    for span, code in excerpt.changed_lines():
        line = _ANNOTATION.sub("", code)
        found = [match for match in _VALUE.finditer(line) if match["value"]]
        function, edit = side.function_at(span.start), side.edit_at(span.start)
        is_parameter = function and span.start in function.header
        is_default = is_parameter or "default" in line.lower() or not is_code(side.path)
        # Blank out the values and any digits in strings, to match the line's old and new versions.
        rest = _VALUE.sub(lambda x: "#" if x["value"] else re.sub(r"\d", "", x[0]), line)
        for index, match in enumerate(found if len(found) <= _MOST_ON_A_LINE else ()):
            before = line[found[index - 1].end() if index else 0 : match.start()]
            name, kind = _named(before or line, match[0])
            # Ignore a `None` that is only tested for, or is a default that the function fills in.
            below = excerpt.code(side.changed_in(range(span.stop, span.stop + 9)))
            is_chosen = line.startswith("if") or (is_parameter and (not kind or name in below))
            if terms_in(name) & _BOOKKEEPING or (is_chosen and match[0] in ("None", "nil", "null")):
                continue
            # Detect a numeric argument such as `timeout=5`, since removing it may remove the limit.
            is_passed = _NUMBER.search(match[0]) and re.search(rf"\b{name}(?:=|: +|\()$", before)
            is_cut = len(edit.lines) == 1 and not edit.other_words and name not in edit.opposite
            is_dropped = kind == "limit" and is_passed and is_cut and side.is_alone(span.start)
            amounts = re.findall(r"\w+", re.sub(r"_|(?<=0[bx])0+", "", match[0]))
            yield fact(
                excerpt,
                span,
                name,
                kind="limit/removed" if is_dropped else "",
                shown=shortened(match[0], 32),
                identity=(squeezed(rest), index, *sorted(amounts)),
                key=(squeezed(rest), index, kind == "constant" or side.hunk_of(span)),
                keywords=side.distinctive(name),
                detail=kind or ("default" if is_default else ""),
            )


def _named(before: str, value: str) -> tuple[str, str]:
    """Return the name that `value` is given to, and its kind: "constant", "limit" or ""."""
    if constant := _CONSTANT.match(f"{before}0"):
        return constant[1], "constant"
    names = re.findall(r"[A-Za-z_]\w*", before) or ["number"]
    # Look for a word like "timeout" in the argument's name or, if unnamed, earlier on the line.
    limits = [x for x in re.findall(r"(\w+)(?:=|: )$", before) or names if terms_in(x) & _LIMITS]
    is_compared = _CUT_OFF.search(before) and not re.fullmatch("[0-4]", value)
    is_limit = (limits or is_compared or re.search(_UNIT, value)) and not re.match(
        "(?i)true|false", value
    )
    return (limits or names)[-1], "limit" if is_limit else ""


def contrast(old: Fact, new: Fact) -> str | None:
    return str(new.detail)


def _ratio(before: str, after: str) -> float | None:
    """Return new / old if the two expressions differ in just one factor, or else None."""
    pairs = zip(_NUMBER.findall(before), _NUMBER.findall(after), strict=False)
    differing = [[float(x.replace("_", "")) for x in pair] for pair in pairs if len(set(pair)) > 1]
    is_same_form = _NUMBER.sub("", before) == _NUMBER.sub("", after)
    if not is_same_form or len(differing) != 1 or re.search(r"[-+/<,]|\*\*", after):
        return None
    ((old, new),) = differing
    return new / old if old and new else None


def extent(before: str, after: str) -> str:
    """Describe the size of a change in value, such as "Raised 10-fold.", or return ""."""
    ratio = _ratio(before, after) or 1
    if ratio >= 2:
        return f"Raised {round(ratio, 1):,g}-fold."
    percent = round(100 * abs(ratio - 1))
    return f"{'Raised' if ratio > 1 else 'Lowered'} by {percent}%." if 0 < percent < 100 else ""
