"""Reads facts by the patterns in patterns.toml, and tells how much a comment silences."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import squeezed


class Patterns(Struct, frozen=True):
    by_language: Mapping[str, Sequence[str]]
    places: str

    def __call__(self, passage: Passage) -> Iterator[Fact]:
        side, table = passage.side, self.by_language
        for pattern in (*table.get(side.language or "none", ()), *table.get("any", ())):
            for match in passage.matches(pattern, self.places):
                span, name = passage.span(*match.span()), match.groupdict().get("name") or match[0]
                yield fact(
                    passage,
                    span,
                    shortened(name),
                    identity=(name, squeezed("".join(map(passage.line, span)))),
                    likeness=squeezed(name),
                    # A variable of the environment that is only read in another way.
                    is_quiet=name.isupper() and name in side.replaced_words,
                )


_DIRECTIVE = re.compile(
    r"\W*(.*?(?:ignore|noqa|disable|todo|nolint|nosec|allow|expect|warnings)[\w-]*)(.*)", re.I
)


def directive(fact: Fact) -> str:
    return _parts(fact)[0]


def narrowing(old: Fact, new: Fact) -> str | None:
    """Harmless if `new` silences nothing that `old` did not. Naming no codes silences them all."""
    (was, old_codes), (now, new_codes) = _parts(old), _parts(new)
    if (was, now) == ("ts-ignore", "ts-expect-error"):
        return ""
    return "" if was == now and (not old_codes or set() < new_codes <= old_codes) else None


def _parts(fact: Fact) -> tuple[str, set[str]]:
    match = _DIRECTIVE.match(fact.name.partition(" -- ")[0])
    if not match:
        return fact.name, set()
    return re.sub(": ?", ": ", match[1]), set(re.findall(r"[\w@/:-]*\w", match[2].lstrip(":")))
