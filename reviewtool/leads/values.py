"""Reads the numbers and switches on changed lines, each under the name that it belongs to."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from reviewtool.diff.file_roles import is_code
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import squeezed, without_strings

_NUMBER = re.compile(r"(?<![\w.])\d[\d_]*(?:\.\d+)?")
_TOKEN = re.compile(
    r"(?P<amount>(?<![\w.])-?\d[\w.]*|\b(?:[Tt]rue|[Ff]alse|None|null|nil|Infinity|MAX_VALUE)\b"
    r"|(?<=[.:])(?:MAX|inf|(?i:(?:milli)?seconds?|minutes?|hours?|days?))\b"
    r"|\b(?:seconds|minutes|hours|days)(?==\d))|(?P<name>[A-Za-z_]\w*)"
)
_LIMIT = re.compile(
    r"(?:^|_)(?:max[a-z]*|min|minimum|limit(?:s|er)?|timeout|deadline|ttl|retry|retries|tries"
    r"|attempts?|threshold|delay|interval|backoff|capacity|quota|expiry|expires|workers|concurrency"
    r"|lifetime|within|wait|leeway|tolerance|skew|cost|depth|await|pool|(?:batch|buffer|chunk|page|cache|queue)_size)(?:_|$)"
)
_CONSTANT = re.compile(r"[\w# ]*?\b(_?[A-Z][A-Z\d_]+)(?:: [^=]+)?(?: += | (?=\d))(?![\[{])")
_BOOKKEEPING = re.compile(
    r"(?i)version|serial|date\b|year|revision|\b(?:major|minor|patch|tiny|micro|id)\b"
)
_ANNOTATION = re.compile(
    r"(?:: [\w.|<> ]{1,40}?(?:\[[^=]{,80}\][\w| ]{,20}?)?| (?:bool|u?int\d*|float\d+))(?= = )"
)
_DROPPED = r"\b{}(?:=|: )[^,)}}]+,?"
# Between two amounts, these mean that they are not one value: a pattern, a date's format or a type.
_NOT_ARITHMETIC = re.compile(r"""["'{}?%\]]|^[^(]*\)""")
_MOST_ON_A_LINE = 8


def values(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for span, line in passage.changed_lines():
        groups = _amounts(line, is_code(side.path))
        if not 0 < len(groups) <= _MOST_ON_A_LINE:
            continue
        function, constant = side.function_at(span.start), _CONSTANT.match(line)
        masked = squeezed(_TOKEN.sub(lambda token: token["name"] or "", line))
        for name, amounts in (each for each in groups if not _BOOKKEEPING.search(each[0])):
            shown = line[amounts[0].start() : amounts[-1].end()]
            # A parameter's `None` stands for "not given", and then the body picks the value.
            is_parameter = function and span.start in function.header and "=" in masked
            below = side.changed_in(range(span.stop, span.stop + 9))
            is_chosen = is_parameter and (not _is_limit(name) or name in passage.code(below))
            if shown in ("None", "nil", "null") and (is_chosen or line.startswith("if")):
                continue
            if constant and name == constant[1]:
                kind = "constant"
            elif _is_limit(name) and not re.match("(?i)true|false", shown):
                kind = "limit"
            else:
                is_default = is_parameter or "default" in line.lower() or not is_code(side.path)
                kind = "default" if is_default else "limit/number"
            # Without this argument, a call has whatever limit the callee picks, which may be none.
            rest, put = re.sub(_DROPPED.format(name), "", line), side.opposite(span.start)
            is_dropped = kind == "limit" and rest != line and squeezed(rest) == squeezed(put) != ""
            place = None if kind == "constant" else side.hunk_of(span)
            yield fact(
                passage,
                span,
                name,
                kind="limit/removed" if is_dropped and _NUMBER.match(shown) else "",
                shown=shortened(shown, 32),
                identity=(name, *sorted(each[0].replace("_", "") for each in amounts)),
                key=(name, function and function.name, place, kind == "limit/number" and masked),
                detail=(kind, masked),
            )


def _amounts(line: str, is_in_code: bool) -> list[tuple[str, list[re.Match[str]]]]:
    """A constant's or a limit's name holds to the end of its value, through any calls in it."""
    found, name, constant = [], ("", 0), _CONSTANT.match(line)
    names_a_limit = any(_is_limit(each["name"] or "") for each in _TOKEN.finditer(line))
    if is_in_code and not names_a_limit:  # in "5/minute" a number counts, and in other text not
        line = re.sub(r"""(["'`]).*?\1""", lambda text: " " * len(text[0]), line)
    line = _ANNOTATION.sub(lambda text: " " * len(text[0]), line)
    for token in _TOKEN.finditer(line):
        if token["amount"]:
            found.append(((constant[1], 0) if constant else name, token))
        elif (
            _is_limit(token[0]) or not _is_limit(name[0]) or re.match(" *=|: ", line[token.end() :])
        ):
            name = token[0], token.start()
    groups = groupby(found, key=lambda each: each[0])
    return [(name, [token for _, token in group]) for (name, _), group in groups if name]


@lru_cache(4096)
def _is_limit(name: str) -> bool:
    return bool(_LIMIT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def contrast(old: Fact, new: Fact) -> str | None:
    """If more than its amounts differ, it was rewritten and may come to the same."""
    (_, before), (kind, after) = old.detail, new.detail
    if kind == "limit/number":
        ratio = _ratio(old.shown, new.shown)
        if (
            ratio
            and re.search(r"(?:^|\W)(?:el\w*)?(?:if|unless).*[<>]", after)
            and "1" not in (old.shown, new.shown)
        ):
            return "limit"
        return kind if ratio and not 0.2 < ratio < 5 and old.shown != "1" != new.shown else ""
    shown = [without_strings(each.shown) for each in (old, new)]
    if before != after and any(map(_NOT_ARITHMETIC.search, shown)):
        return ""
    is_alone = all(" " not in each for each in shown)
    return kind if before == after or is_alone or re.fullmatch(r"[\d_ *<]+", new.shown) else ""


def _ratio(before: str, after: str) -> float | None:
    """Only where one number differs, and the value grows in step with it."""
    pairs = zip(_NUMBER.findall(before), _NUMBER.findall(after), strict=False)
    differing = [[float(x.replace("_", "")) for x in pair] for pair in pairs if len(set(pair)) > 1]
    is_same_form = _NUMBER.sub("", before) == _NUMBER.sub("", after)
    if not is_same_form or len(differing) != 1 or re.search(r"[-+/<,]|\*\*", after):
        return None
    ((old, new),) = differing
    return new / old if old and new else None


def extent(before: str, after: str) -> str:
    """How far a value moved, such as "Raised 10-fold"."""
    ratio = _ratio(before, after) or 1
    if ratio >= 2:
        return f"Raised {round(ratio, 1):,g}-fold."
    percent = round(100 * abs(ratio - 1))
    return f"{'Raised' if ratio > 1 else 'Lowered'} by {percent}%." if 0 < percent < 100 else ""
