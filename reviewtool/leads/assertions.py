"""Reads the tests in a passage, and the assertions that they make."""

import re
from collections import Counter
from collections.abc import Iterator

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.contrasts import difference
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed
from reviewtool.leads.values import LITERAL, literals_of

_TEST_NAME = {"python": "test", "ruby": "test_", "go": "Test|Fuzz"}
_TEST_MARK = re.compile(r"#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized|Repeated)?Test\b")
_TEST_CALL = re.compile(r"[xf]?(?:it|test|specify|scenario)(?:\.(?:only|skip|concurrent|serial))?")
_ASSERTION = (
    r"\b(?:_?assert\w*|refute\w*|(?<!\.)expect(?= ?[({])|verify\w*(?=\()|pytest\.(?:raises|warns)"
    r"|require\.[A-Z]\w+|t\.(?:Error|Fatal)f?(?=\()|t\.(?:is|true|false|ok|throws|\w*[eE]qual)\("
    r"|should(?:_not)?(?=[. ](?:be|eq|have|not))|must_\w+)"
)
_HELPER = re.compile(r"(?i)(?:.*\.)?_?(?:check|expect|ensure|validate|require)\w")
_EXPECTED = re.compile(r"(?i)_?(?:want|expect)\w*")
_EXACT = re.compile(
    r"==|[eE]quals?\b|\btoBe\(|\b(?:assert_)?eql?\b|\bis (?!not)|be_nil|CalledWith|_with\(|match="
)
_BODY_LINES = 40


def tests(passage: Passage) -> Iterator[Fact]:
    for name, span in _tests(passage):
        body = {n: text for n in span[1:_BODY_LINES] if len(text := squeezed(passage.line(n))) > 3}
        changed, hunk = passage.side.changed_in(span), passage.side.hunk_of(span[:1])
        # Under a new name it is the same test if it keeps a line, or has the same body.
        kept = next((text for n, text in body.items() if n not in changed), None)
        likeness = (hunk, kept) if kept else "".join(body.values()) or None
        renamed_in_place = (hunk, _subject(name))
        yield fact(
            passage,
            span[:1],
            shortened(name),
            identity=name,
            likeness=likeness,
            key=renamed_in_place,
        )


def assertions(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    # Those that came or went with a whole test are told of with it.
    whole_tests = {n for _, span in _tests(passage) if _is_replaced(passage, span) for n in span}
    for text, span, is_quiet in _assertions(passage):
        if len(span) <= _BODY_LINES and (is_test(side.path) or span.start in side.inline_tests):
            # In a helper, the same check has other names for its variables.
            likeness = squeezed(re.sub(rf"({STRING})|(?<![.\w])[a-z_]\w*(?![\w(!])", r"\1", text))
            yield fact(
                passage,
                span,
                shortened(text),
                identity=squeezed(text),
                likeness=likeness if literals_of(text) else None,
                is_quiet=is_quiet or span.start in whole_tests,
                detail=text,
            )


def contrast(old: Fact, new: Fact) -> str | None:
    """One put in another's place is an edit, and matters if it expects less or something else."""
    if old.is_quiet or new.is_quiet:
        return None if old.is_quiet else ""
    before, after = (set(re.findall(r"\w+", LITERAL.sub("", x.detail))) for x in (old, new))
    if 2 * len(before & after) < min(len(before), len(after)):
        return None
    was, now = (Counter(literals_of(each.detail)) for each in (old, new))
    if _EXACT.search(old.detail) and not _EXACT.search(new.detail):
        return f"weakened to {new.name}"
    is_same_check = 3 * len(before & after) >= 2 * max(len(before), len(after))
    if is_same_check and was - now and (now - was or before >= after):
        return difference(old.detail, new.detail)
    return ""


def replacement(old: Fact, new: Fact) -> str | None:
    """Any assertion in the place of another means that it was not just removed."""
    return None if old.is_quiet else ""


def _assertions(passage: Passage) -> Iterator[tuple[str, range, bool]]:
    """The text and lines of each, and whether it may only be a helper's call."""
    if passage.structure is None:
        for match in passage.matches(_ASSERTION):
            span = passage.span(*match.span())
            if not re.match(
                r"\s*(?:import|use|using|#include)\b", text := passage.line(span.start)
            ):
                yield text.strip(), span, False
    asserting = set()
    for call in passage.constructs("call"):
        name, outer = call.parts["name"], call.outer
        callee = f"{call.parts.get('receiver', '')}.{name}(".lstrip(".")
        if outer in asserting or re.search(_ASSERTION, callee):
            asserting.add(call)
            if outer and outer.kind == "branch" and name.startswith("t."):
                yield f"if {outer.parts['condition']}", outer.head, False
            elif outer not in asserting:
                # The block of an `assert_raises` is what it tries, not what it expects.
                yield re.sub(r" do .*", "", call.text), call.lines, False
        elif _HELPER.match(name):
            yield call.text, call.lines, True
    for each in passage.constructs("binding"):
        if _EXPECTED.fullmatch(each.parts["name"]) and literals_of(each.parts["value"]):
            yield each.text, each.lines, False


def _tests(passage: Passage) -> Iterator[tuple[str, range]]:
    prefix = _TEST_NAME.get(passage.side.language)
    for each in passage.declarations:
        is_named = prefix and re.match(prefix, each.name)
        if each.kind in ("function", "method") and (is_named or _TEST_MARK.search(each.marks)):
            yield each.name, range(each.header.start, each.lines.stop)
    for call in passage.constructs("call"):
        title = re.match(rf"\(? ?({STRING})", call.parts.get("arguments", ""))
        if title and _TEST_CALL.fullmatch(call.parts["name"]):
            yield title[1][1:-1], call.lines


def _is_replaced(passage: Passage, span: range) -> bool:
    changed = passage.side.changed_in(span)
    return span.start in changed[:1] and len(changed) >= len(span) - 2


def _subject(name: str) -> tuple[str, ...]:
    """The first two words that tell tests apart."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", name)]
    return tuple(word for word in words if word not in ("test", "should", "a", "an", "the"))[:2]
