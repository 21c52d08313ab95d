"""Reads facts by the patterns in kinds.toml."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.guards import is_demotion
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import squeezed, words_in

_CALLED = re.compile(r"\w+(?=!?\()|(?<=@)\w+|(?<=_action :)\w+")
_DISCARDS_A_WRITE = re.compile(
    r"(?i)(?=.*(?:_ :?= |\.ok\()).*\b(?:save|commit|update|exec|persist|store|unmarshal)\w*\("
)
_COSMETIC = re.compile(
    r"(?i)naming|style|deprecat|unused\"|rawtypes|too.many|complex|metrics|max-|unnecessary|-- \w"
)
_COVERAGE = re.compile(r"cov|istanbul|[cv]8 ")
_DIRECTIVE = re.compile(
    r"\W*(.*?(?:ignore|noqa|disable|todo|nolint|nosec|allow|expect|warnings)[\w-]*)(.*)", re.I
)


class Patterns(Struct, frozen=True):
    kind: str
    match: Mapping[str, Sequence[str]]
    places: str = "code"
    on_line: str = ""
    replacing: str = ""
    alone: bool = False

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
                is_access = stays and side.name == "old" and self.kind.startswith("permissions/")
                is_demoted = is_access and is_demotion(line, side.opposite(span.start))
                yield fact(
                    passage,
                    span,
                    shortened(name),
                    kind=self.kind if is_demoted or self._is_lead(passage, span, match) else "",
                    identity=(place, squeezed(name), squeezed(line)),
                    likeness=None if is_demoted else (place, squeezed(name)),
                    trace="" if stays and line.lstrip().startswith(("@", "#", "/")) else line,
                    detail=None if is_demoted else place,
                )

    def _is_lead(self, passage: Passage, span: range, match: re.Match[str]) -> bool:
        side, put = passage.side, passage.side.opposite(span.start)
        if self.alone:
            around = side.changed_in(range(span.start - 1, span.stop + 1))
            return list(around) == list(span) and words_in(put) <= {"_", "err"}
        if side.name == "old":
            # A result may now be worked out earlier, and one strict setting may imply another.
            successor = "strict" if self.kind == "ci/strict" else put and match[0].lstrip(".")
            return successor not in side.opposite_words and _is_gone(passage, span, match[0])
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
    return passage.side.is_on_both_sides(function) and not (is_its_name or is_replaced)


def swapping(old: Fact, new: Fact) -> str | None:
    """One check put in the place of another is harmless."""
    return "" if old.detail == new.detail else None


def narrowing(old: Fact, new: Fact) -> str | None:
    """Harmless unless it now names no rule, and so silences them all."""
    (was, old_codes), (now, new_codes) = _parts(old), _parts(new)
    is_same = was == now or (was, now) == ("ts-ignore", "ts-expect-error")
    return "" if is_same and (new_codes or not old_codes or was != now) else None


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
        is_version_check = _COVERAGE.search(each.name) and re.match(
            r"from|import|if\b|except", code
        )
        line = passage.line(each.line)
        is_cosmetic = _COSMETIC.search(line.partition(directive)[2])
        is_routine = is_version_check or is_cosmetic or side.is_habit(line)
        yield each if is_lead and not is_routine else replace(each, kind="")


def _parts(fact: Fact) -> tuple[str, set[str]]:
    match = _DIRECTIVE.match(fact.name.partition(" -- ")[0])
    if not match:
        return fact.name, set()
    return re.sub(": ?", ": ", match[1]), set(re.findall(r"[\w@/:-]*\w", match[2].lstrip(":")))
