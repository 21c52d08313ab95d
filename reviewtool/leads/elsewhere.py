"""Suppresses a warning about a risky edit when another part of the change explains the edit.

For example, removed code may have moved, or a test may be deleted with the code that it tested.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from reviewtool.diff.change import Change, Line, LineKind, Side
from reviewtool.diff.file_roles import is_source, is_test, may_hold_tests, role_of
from reviewtool.diff.moves.finder import find_moves
from reviewtool.leads.excerpts import LINE_CHARS, FileSide
from reviewtool.leads.facts import Fact
from reviewtool.leads.lexer import STRING, code_of, squeezed, terms_in, words_in
from reviewtool.leads.manifests import formats_of

_DEFINES = re.compile(
    r"\b(?:def (?:self\.)?|fn |func (?:\(.*?\) )?|function |public [\w<>\[\] ]+ (?=\w+\())(\w+)"
)
_PIECE = re.compile(rf"{STRING}|[\w@/.-]*\w")


def _lines(change: Change, applies: Callable[[str], bool]) -> Iterator[Line]:
    files = (x for x in change.files if x.content == "text" and not x.generated and applies(x.path))
    return (line for file in files for hunk in file.hunks for line in hunk.lines)


def shown_code(change: Change, kind: LineKind, applies: Callable[[str], bool]) -> str:
    return code_of(x.text[:LINE_CHARS] for x in _lines(change, applies) if x.kind == kind)


def _is_tested(path: str) -> bool:
    """Whether editing this file can change test results, as for source, settings and fixtures."""
    if is_test(path):
        return bool(re.search(r"(?i)conftest|fixture|helper|support|plugin|mock|util", path))
    return role_of(path) != "docs"


def _tally(lines: Iterable[str]) -> Counter[str]:
    """Count the lines that contain each word, or each long part of a name like `autoReload`."""
    terms = ((words_in(x), {term for term in terms_in(x) if len(term) > 5}) for x in lines)
    return Counter(each for words, parts in terms for each in words | parts)


def _removed_tests(change: Change, path: str) -> Iterator[str]:
    old = FileSide(change.by_path[path], "old", change)
    lines = (x for each in old.hunks for x in each.changed_lines()) if _is_tested(path) else ()
    yield from (code for at, code in lines if is_test(path) or at.start in old.inline_tests)
    old.forget()


class RestOfChange:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._moved: dict[tuple[str, Side], set[int | None]] = {}
        self._on = cache(
            lambda kind, applies: _tally(shown_code(change, kind, applies).split("\n"))
        )
        self._own = cache(lambda path: _tally(_removed_tests(change, path)))

    def accounts_for(self, path: str, side: Side, fact: Fact) -> bool:
        """Whether this added or removed code needs no warning, for example because it moved."""
        if fact.kind == "dependency" and fact.name in self._listed_before:
            return True
        is_of_a_test = fact.kind.startswith(("test", "assertion"))
        if is_of_a_test and fact.keywords and fact.words & self._functions_gone:
            return True
        if is_of_a_test and self._follows_source(path, fact):
            return True
        return self._was_rewritten(fact, is_of_a_test) or self._has_moved(path, side, fact)

    def accounts_for_edit(self, path: str, kind: str, before: Fact, after: Fact) -> bool:
        # A test's new expected value is normal if the code under test changed too.
        if kind == "assertion-changed":
            return any(_is_tested(file.path) for file in self._change.files)
        if not kind.startswith("assertion"):
            return False
        removed, added = self._on("removed", is_source), self._on("added", is_source)
        uses_new_code = any(added[x] and not removed[x] for x in after.keywords if len(x) > 5)
        return uses_new_code or self._follows_source(path, before)

    @cached_property
    def _listed_before(self) -> set[str]:
        removed = shown_code(self._change, "removed", lambda path: bool(formats_of(path)))
        return set(re.findall(r"[\w@/.-]+", removed))

    @cached_property
    def _functions_gone(self) -> set[str]:
        removed, added = (
            Counter(_DEFINES.findall(shown_code(self._change, kind, is_source)))
            for kind in ("removed", "added")
        )
        return set(removed - added)

    def _follows_source(self, path: str, fact: Fact) -> bool:
        """Whether a name or literal removed from a test was also removed from the tested code."""
        return any(
            self._on("removed", _is_tested)[x] - self._own(path)[x]
            > self._on("added", _is_tested)[x]
            for x in _tally(fact.keywords)
            if len(x) > 4 or not x.islower()  # short lower-case words match by chance, so skip them
        )

    def _was_rewritten(self, fact: Fact, is_of_a_test: bool) -> bool:
        """Whether most of the removed code's distinctive words appear in added lines."""
        if not fact.keywords:
            return False
        added = self._on("added", may_hold_tests if is_of_a_test else is_source)
        keywords, words = (
            sum(x in added for x in each) / max(len(each), 1)
            for each in (fact.keywords, fact.words)
        )
        # Require most of the words to reappear. A single short keyword could match by chance.
        return (
            keywords + words > 1
            if fact.words
            else keywords > 0.6 and len("".join(fact.keywords)) > 7
        )

    def _has_moved(self, path: str, side: Side, fact: Fact) -> bool:
        if (path, side) not in self._moved:
            moves = find_moves(self._change).in_file(path, side)
            lines = (line for move in moves if not move.in_place for line in move.unchanged(side))
            self._moved[path, side] = {line.number(side) for line in lines}
        if len(self._moved[path, side].intersection(fact.changed)) > 0.7 * len(fact.changed):
            return True
        if not (trace := squeezed(fact.trace)):
            return False
        removed, added = self._traces["old"][trace], self._traces["new"][trace]
        # Added code counts as moved only if at least as many copies of it were removed.
        return added > 0 if side == "old" else removed >= max(added, 1)

    @cached_property
    def _traces(self) -> dict[Side, Counter[str]]:
        """Count the removed ("old") and added ("new") lines, words and strings, to spot moves."""
        found: dict[Side, Counter[str]] = {"old": Counter(), "new": Counter()}
        for line in _lines(self._change, lambda x: role_of(x) != "docs" or x.endswith(".txt")):
            if line.kind != "context":
                code = code_of([text := line.text[:LINE_CHARS]])
                words = words_in(code)
                pieces = {text, code, *_PIECE.findall(code)} - words
                found["new" if line.new else "old"].update({*map(squeezed, pieces), *words})
        return found
