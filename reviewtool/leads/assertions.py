"""Reads the tests in a passage, and the assertions that they make."""

import re
from collections.abc import Iterator

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.file_roles import is_test
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import enclosure, squeezed

_TITLE = r"""(?P<quote>["'`])(?P<name>(?:\\.|[^\\\n])+?)(?P=quote)"""
_TESTS = {
    "python": r"^[ \t]*(?:async )?def (?P<name>test\w*)\(",
    "javascript": rf"^[ \t]*[xf]?(?:it|test)(?:\.\w+)*\(\s*{_TITLE}",
    "go": r"^func (?:\([^()\n]*\) )?(?P<name>(?:Test|Fuzz)\w*)\(",
    "rust": r"#\[(?:\w+::)?(?:rs)?test\b.*+(?:\s*+#.*+){0,9}+\s*+(?:\w+ )*fn (?P<name>\w+)",
    "ruby": rf"^[ \t]*(?:def (?P<method>test_\w+)|x?(?:it|test|specify|scenario)[ (]{_TITLE})",
    "java": r"@(?:Parameterized|Repeated)?Test\b[^{};]{0,400}?\bvoid (?P<name>\w+)",
}
_ASSERTION = re.compile(
    r"\b(?:_?assert\w*|refute\w*|(?<!\.)expect(?= ?[({])|verify\w*(?=\()|pytest\.(?:raises|warns)"
    r"|require\.[A-Z]\w+|t\.(?:Error|Fatal)f?(?=\()|t\.(?:is|true|false|ok|throws|\w*[eE]qual)\("
    r"|should(?:_not)?(?=[. ](?:be|eq|have|not))|must_\w+)"
)
_NOT_A_CALL = re.compile(r"\s*(?:import|from|use|def|func|function|fn)\s|.*\brequire\(|\s*\"")
_BODY_LINES = 40


def tests(passage: Passage) -> Iterator[Fact]:
    for name, header, body in _tests(passage):
        lines = {n: text for n in body if len(text := squeezed(passage.line(n))) > 3}
        # Under a new name it is the same test if it keeps a line, or has the same body.
        kept = next((text for n, text in lines.items() if n not in passage.changed), None)
        likeness = (passage.hunk_of(header), kept) if kept else "".join(lines.values()) or None
        renamed_in_place = (passage.hunk_of(header), _subject(name))
        yield fact(
            passage, header, shortened(name), identity=name, likeness=likeness, key=renamed_in_place
        )


def assertions(passage: Passage) -> Iterator[Fact]:
    """Leaves out those that came or went with a whole test."""
    if not is_test(passage.path) and not re.search(r"assert(?:_eq|_ne)?!", passage.text):
        return
    headers = {header[-1] for _, header, _ in _tests(passage)}
    in_changed_test = False
    for number, line in enumerate(passage.lines, passage.start):
        if number not in passage.changed:
            in_changed_test = in_changed_test and len(line.strip()) <= 3
        elif number in headers:
            in_changed_test = True
        elif not in_changed_test and _asserts(line):
            span = range(number, number + 1)
            # One put in its place makes it an edit, not a removal.
            hunk = passage.hunk_of(span)
            yield fact(passage, span, shortened(line), identity=squeezed(line), likeness=hunk)


def _asserts(line: str) -> bool:
    match = _ASSERTION.search(line)
    if not match or _NOT_A_CALL.match(line) or "debug_assert" in line:
        return False
    return enclosure(f"{line}\n", match.start()) == "code"


def _tests(passage: Passage) -> Iterator[tuple[str, range, range]]:
    """The name, the header's lines and the body's first lines of each."""
    pattern = _TESTS.get(passage.language)
    matches = list(re.finditer(pattern, passage.text, re.M)) if pattern else []
    starts = [passage.line_at(match.start()) for match in matches]
    ends = [*starts, passage.start + len(passage.lines)][1:]
    for match, end in zip(matches, ends, strict=True):
        if enclosure(passage.text, match.start()) == "code":
            header = passage.span(*match.span())
            body = range(header.stop, min(end, header.stop + _BODY_LINES))
            yield match["name"] or match["method"], header, body


def _subject(name: str) -> tuple[str, ...]:
    """The first two words that tell tests apart."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", name)]
    return tuple(word for word in words if word not in ("test", "should", "a", "an", "the"))[:2]
