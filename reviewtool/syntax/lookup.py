"""Finds a name's definitions and uses by searching the repository, nearest files first."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from msgspec import Struct

from reviewtool.diff.change import ANY_SUFFIX, Change, Matches, Suffix, Text
from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.names import Definition, definitions, identifier_lines

PLACES = 100
# Characters that a name lookup may parse (about 50 ms) to find definitions, and again to find uses.
_PARSED_CHARS = 120_000
# Keywords that come before a name that is being defined. ")" ends a Go method's receiver.
_INTRODUCERS = """
    def class func function fn type struct enum trait interface module mod const static record
    let var macro_rules! )
""".split()  # noqa: SIM905

Order = Callable[[str], object]


class Defined(Struct, frozen=True):
    path: str
    text: Text
    definition: Definition


class Place(Struct, frozen=True):
    path: str
    line: int
    code: str
    start: int
    end: int
    is_prose: bool = False  # True if the match is known to be in a comment or a string


class SearchResult(Struct, frozen=True):
    places: list[Place]
    has_more_places: bool
    defined: tuple[Defined, ...] = ()
    may_be_defined_elsewhere: bool = False  # True if the search for definitions stopped early


def look_up(change: Change, name: str, near: str = "") -> SearchResult:
    """Find a name's definitions and uses. `near` is the file in which it was clicked."""
    order, pattern = _nearness(change, near), _pattern(name, near)
    # Search files with the same extension first, and the rest only if there are few results.
    kind = Suffix(PurePosixPath(near).suffix) if parsed_language(near) else ANY_SUFFIX
    matches = change.contents.search(name, whole_word=True, among=kind)
    is_partial = bool(kind.text) and _is_common(matches, order, pattern)
    if kind.text and not is_partial:
        matches |= change.contents.search(name, whole_word=True, among=Suffix(kind.text, False))
    defined, is_cut = _definitions(matches, name, order, near)
    taken = {(each.path, each.definition.line) for each in defined}
    places = list(islice(_uses(matches, name, order, taken), PLACES + 1))
    listed = sorted(places[:PLACES], key=lambda place: place.is_prose)
    return SearchResult(
        listed, is_partial or len(places) > PLACES, defined, is_cut or (is_partial and not defined)
    )


def find_text(change: Change, query: str) -> SearchResult:
    """Searches the repository for a text, ignoring case unless the query has a capital."""
    pattern = re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)
    matches = change.contents.search(query, whole_word=False)
    texts = matches.texts(_nearness(change, ""), like="" if query.islower() else pattern.pattern)
    every = (
        Place(path, number, line, *found.span())
        for path, text in texts
        for number, line in enumerate(text.lines, 1)
        if (found := pattern.search(line))
    )
    places = list(islice(every, PLACES + 1))
    return SearchResult(places[:PLACES], len(places) > PLACES)


def _pattern(name: str, path: str) -> re.Pattern[str]:
    """Match the name as a whole word. In Ruby, `save` does not match `save!` or `save?`."""
    word = re.escape(name)
    end = r"\w|[?!](?!=)" if parsed_language(path) == "ruby" else r"\w"
    # In `a!=b`, the `!` is part of the operator, so the name `a!` must not match there.
    end = r"=(?!>)" if name.endswith(("?", "!")) else end
    return re.compile(rf"{word}(?!{end})(?<!\w{word})")


def _is_common(matches: Matches, order: Order, pattern: re.Pattern[str]) -> bool:
    lines = (
        line for _, text in matches.texts(order) for line in filter(pattern.search, text.lines)
    )
    return any(islice(lines, PLACES, None))


def _nearness(change: Change, near: str) -> Order:
    """Return a sort key that puts the file `near` first, then changed, then nearby files."""
    language, parts = parsed_language(near), near.split("/")
    folders = ["/".join([*parts[:depth], ""]) for depth in range(1, len(parts))]

    @cache
    def order(path: str) -> object:
        apart = sum(not path.startswith(folder) for folder in folders)
        is_foreign = parsed_language(path) != language
        return path != near, path not in change.by_path, is_foreign, apart, path

    return order


def _definitions(
    matches: Matches, name: str, order: Order, near: str
) -> tuple[tuple[Defined, ...], bool]:
    """Return the name's definitions, and whether the search ran out of its parsing budget."""
    word = re.escape(name)
    introduced = "|".join(rf"(?<={re.escape(each)} {word})" for each in _INTRODUCERS)
    assigned = r"\s*(?:[:=]|\(.*\{)"
    found: list[Defined] = []
    parsed: set[str] = set()
    room = _PARSED_CHARS

    def is_new(path: str) -> bool:
        return path not in parsed and parsed_language(path) is not None

    rounds = (
        matches.texts(order, lambda path: path == near and is_new(path)),
        matches.texts(order, is_new, rf"{word}(?<=\S {word})(?!\w)(?:{introduced})"),
        matches.texts(order, is_new, rf"{word}(?<![\w.]{word}){assigned}"),
        matches.texts(order, lambda path: not found and is_new(path)),
    )
    for path, text in (each for texts in rounds for each in texts):
        source = "\n".join(text.lines)
        if room <= (len(source) if found else 0):
            return tuple(found), True
        parsed.add(path)
        room -= len(source) if path != near else 0
        named = (x for x in definitions(path, source) or () if x.name.removeprefix("#") == name)
        found += (Defined(path, text, each) for each in named)
    return tuple(found), False


def _uses(
    matches: Matches, name: str, order: Order, taken: Collection[tuple[str, int]]
) -> Iterator[Place]:
    room = _PARSED_CHARS
    for path, text in matches.texts(order):
        pattern = _pattern(name, path)
        hits = [
            (number, line, found)
            for number, line in enumerate(text.lines, 1)
            if (found := pattern.search(line)) and (path, number) not in taken
        ]
        code = None
        if hits and parsed_language(path) and len(source := "\n".join(text.lines)) <= room:
            room -= len(source)
            code = identifier_lines(path, source, name)
        for number, line, found in hits:
            yield Place(path, number, line, *found.span(), code is not None and number not in code)
