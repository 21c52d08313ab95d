"""Reads facts by the patterns in kinds.toml."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import squeezed, words_in

_ABOVE = 300  # lines
_CALLED = re.compile(r"\w+(?=!?\()|(?<=@)\w+|(?<=_action :)\w+")
_ROLE = re.compile(r"(?i)admin|staff|role|perm(?!ission_classes)")
_DISCARDS_A_WRITE = re.compile(
    r"(?i)(?=.*(?:_ :?= |\.ok\()).*\b(?:save|commit|update|exec|persist|store|unmarshal)\w*\("
)
_COSMETIC = re.compile(r"(?i)naming|style|deprecat|unused\"|rawtypes|too.many|complex|metrics|max-")
_COVERAGE = re.compile(r"cov|istanbul|[cv]8 ")
_DIRECTIVE = re.compile(
    r"\W*(.*?(?:ignore|noqa|disable|todo|nolint|nosec|allow|expect|warnings)[\w-]*)(.*)", re.I
)


class Patterns(Struct, frozen=True):
    kind: str
    match: Mapping[str, Sequence[str]]
    places: str = "code"
    on_line: str = ""
    unless_after: str = ""
    replacing: str = ""

    def __call__(self, passage: Passage) -> Iterator[Fact]:
        side, table = passage.side, self.match
        for pattern in (*table.get(side.language, ()), *table.get("any", ())):
            for match in passage.matches(pattern, self.places):
                span, name = passage.span(*match.span()), match.groupdict().get("name") or match[0]
                function, line = side.function_at(span.start), passage.line(span.start)
                if not re.search(self.on_line, line):
                    continue
                stays = side.is_on_both_sides(function)
                # Routes stand in no function, and are told apart by their paths.
                route = re.search(r"""["']/[^"']*""", line)
                place = (function.name if function and stays else None, route and route[0])
                yield fact(
                    passage,
                    span,
                    shortened(name),
                    kind=self.kind if self._is_lead(passage, span, match) else "",
                    identity=(place, squeezed(name), squeezed(line)),
                    likeness=(place, squeezed(name)),
                    trace="" if stays and line.lstrip().startswith(("@", "#", "/")) else line,
                    detail=place,
                )

    def _is_lead(self, passage: Passage, span: range, match: re.Match[str]) -> bool:
        side, put = passage.side, passage.side.opposite(span.start)
        if side.name == "old":
            # A result may now be worked out earlier, and one strict setting may imply another.
            successor = "strict" if self.kind == "ci/strict" else put and match[0]
            return successor not in side.opposite_words and _is_gone(passage, span, match[0])
        if self.unless_after:
            whole = next(each for each in side.whole if each.holds(span))
            above = map(whole.line, range(span.start - _ABOVE, span.start))
            return not re.search(self.unless_after, "\n".join([side.path, *above]))
        if self.replacing:
            calls = (line for line in put.split("\n") if match["name"] in line)
            was_checked = any(re.search(self.replacing, line) for line in calls)
            return was_checked or bool(_DISCARDS_A_WRITE.search(match[0]))
        return not (self.kind == "ci/lenient" and side.is_new_block(span.start))


def _is_gone(passage: Passage, span: range, check: str) -> bool:
    """It may have gone with its function, or made way for another call that does its job."""
    function, put = passage.side.function_at(span.start), passage.side.opposite(span.start)
    is_its_name = function and span.start in function.header and function.name in check
    new_words = words_in(put) - passage.words
    is_replaced = len(new_words) > 1 or new_words.intersection(_CALLED.findall(put))
    is_demoted = _ROLE.search(check) and not _ROLE.search(put) and "auth" in put.lower()
    stays = passage.side.is_on_both_sides(function) and not is_its_name
    return stays and bool(is_demoted or not is_replaced)


def swapping(old: Fact, new: Fact) -> str | None:
    """One check put in the place of another is harmless."""
    is_demoted = _ROLE.search(old.name) and not _ROLE.search(new.name)
    return "" if old.detail == new.detail and not is_demoted else None


def narrowing(old: Fact, new: Fact) -> str | None:
    """Harmless unless it now names no rule, and so silences them all."""
    (was, old_codes), (now, new_codes) = _parts(old), _parts(new)
    if (was, now) == ("ts-ignore", "ts-expect-error"):
        return ""
    return "" if was == now and (new_codes or not old_codes) else None


def silencers(read: Patterns, passage: Passage) -> Iterator[Fact]:
    """New code may have good reason to waive a named rule, or to do as its file does."""
    side = passage.side
    for each in read(passage):
        own = passage.code([each.line])
        number = each.line if own and not own.startswith(("#", "@")) else each.line + 1
        directive, codes = _parts(each)
        is_blanket = not (
            codes or side.is_habit(directive) or _COVERAGE.search(each.name) or "import " in own
        )
        is_file_wide = re.search(r"^#!|-disable (?!-)", each.name) and side.is_on_both_sides(None)
        code = passage.code([number])
        is_lead = is_blanket or is_file_wide or side.keeps(number, code)
        is_version_check = _COVERAGE.search(each.name) and re.match(r"from|import|if\b", code)
        is_habit = side.is_habit(passage.line(each.line))
        is_routine = (
            is_version_check
            or is_habit
            or _COSMETIC.search(passage.line(each.line).partition(directive)[2])
        )
        yield each if is_lead and not is_routine else replace(each, kind="")


def _parts(fact: Fact) -> tuple[str, set[str]]:
    match = _DIRECTIVE.match(fact.name.partition(" -- ")[0])
    if not match:
        return fact.name, set()
    return re.sub(": ?", ": ", match[1]), set(re.findall(r"[\w@/:-]*\w", match[2].lstrip(":")))
