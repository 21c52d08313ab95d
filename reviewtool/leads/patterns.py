"""Runs the simple rules for risky edits, which kinds.toml defines as regular expressions."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.leads.checks import OF_STYLE
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import squeezed

_COVERAGE = re.compile(r"cov|istanbul|[cv]8 ")
_DIRECTIVE = re.compile(
    r"\W*(.*?(?:ignore|noqa|disable|todo|nolint|nosec|allow|expect|warnings)[\w-]*)(.*)", re.I
)


class Patterns(Struct, frozen=True):
    kind: str
    match: Mapping[str, Sequence[str]]
    places: str = "code"

    def __call__(self, excerpt: Excerpt) -> Iterator[Fact]:
        side, table = excerpt.side, self.match
        for pattern in (*table.get(side.language, ()), *table.get("any", ())):
            for match in excerpt.matches(pattern, self.places):
                span, name = excerpt.span(*match.span()), match.groupdict().get("name") or match[0]
                function, line = side.function_at(span.start), excerpt.line(span.start)
                stays = side.stays(span.start)
                place = function.name if function and stays else None
                yield fact(
                    excerpt,
                    span,
                    name,
                    kind=self.kind if self._is_lead(excerpt, span, match[0]) else "",
                    identity=(place, squeezed(name), squeezed(line)),
                    likeness=(place, squeezed(name)),
                    trace="" if stays and line.lstrip().startswith(("@", "#", "/")) else line,
                )

    def _is_lead(self, excerpt: Excerpt, span: range, found: str) -> bool:
        side, edit = excerpt.side, excerpt.side.edit_at(span.start)
        if side.name == "new":
            if self.kind.startswith("security"):
                return found not in edit.opposite
            is_of_style = found.startswith("Enabled") and OF_STYLE.match(excerpt.line(span[0] - 1))
            return self.kind != "ci/lenient" or not (is_of_style or side.is_new_block(span.start))
        # Do not warn if the removed code was replaced, such as one strictness flag by `strict`.
        successor = "strict" if self.kind == "ci/strict" else edit.opposite and found.lstrip(".")
        is_replaced = successor in side.opposite_words or len(edit.other_words) > 1
        return side.stays(span.start) and not is_replaced


def narrowing(old: Fact, new: Fact) -> str | None:
    """Return "" (no warning) if a `noqa` etc. was edited but not widened to all rules, or None."""
    (was, old_codes), (now, new_codes) = _parts(old), _parts(new)
    is_same = was == now or (was, now) in (("ts-ignore", "ts-expect-error"), ("allow", "expect"))
    return "" if is_same and (new_codes or not old_codes or was != now) else None


def silencers(read: Patterns, excerpt: Excerpt) -> Iterator[Fact]:
    """Yield lint suppressions like `noqa`. On new code, warn only of those that name no rule."""
    side = excerpt.side
    for each in read(excerpt):
        own = excerpt.code([each.line])
        number = each.line if own and not own.startswith(("#", "@")) else each.line + 1
        directive, codes = _parts(each)
        is_coverage = _COVERAGE.search(each.name)
        is_blanket = not (codes or side.already_has(directive) or is_coverage or "import " in own)
        is_file_wide = re.search(r"^#!|-disable (?!-)", each.name) and side.stays(0)
        code = excerpt.code([number])
        is_lead = is_blanket or is_file_wide or side.keeps(number, code)
        is_version_check = is_coverage and re.match(r"from|import|if\b|except", code)
        line = excerpt.line(each.line)
        comment = line[line.find(each.name[:8]) :]
        gives_reason = re.search(r"(?:--|-error -) \w", comment)
        is_routine = (
            is_version_check or gives_reason or OF_STYLE.search(comment) or side.already_has(line)
        )
        yield each if is_lead and not is_routine else replace(each, kind="")


def _parts(fact: Fact) -> tuple[str, set[str]]:
    match = _DIRECTIVE.match(fact.name.partition(" -- ")[0])
    if not match:
        return fact.name, set()
    directive = re.sub(": ?", ": ", match[1]).replace("-next-line", "-line")
    return directive, set(re.findall(r"[\w@/:-]*\w", match[2].lstrip(":")))
