"""Finds assertions in tests that were removed, weakened or changed."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import Edit, Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import STRING, squeezed, terms_in, words_in
from reviewtool.leads.test_cases import ASSERTION, VACUOUS, is_replaced, tests_by_line

# Words that belong to assertion syntax, and so say nothing about what is being tested.
_MATCHER = words_in(
    "assert expect refute require should must verify raise raises throw throws rejects then that "
    "to be is not no have has been a an if in or and with of self t pytest class new assertions "
    "equal equals eq eql ne same strict deep exactly ok true false truthy falsy nil null none some "
    "empty zero present defined undefined exist len length size count error errorf fatal fatalf "
    "match matches contain contains include includes any instance kind called times once "
    "expected subject exception throwable standard runtime base"
)
_PATTERN = r"(?<=[ (])/\S.*?/"
_LITERAL = re.compile(rf"{STRING}|{_PATTERN}|-?\b\d[\w.]*(?:(?<=e)-\d+)?|\b(?:[Tt]rue|[Ff]alse)\b")
# Matches strings, regexes and constants, which could be mistaken for an assertion's operators.
_NO_MATCHER = rf"{STRING}|{_PATTERN}|\b[A-Z_]{{4,}}\b"
_EXACT = re.compile(
    r"""(?x) == | \bis\ (?!not) | \.is\( | \btoBe\( | \bbe[\ (]\w | (?<![a-z])eql?\b
    | (?i: equal | same(?![a-z]) | is_?(?:none|nil|null) | exactly | (?:length|len|size|times)\(
      | called_?(?:once_?)?with | assert_response )"""
)
_NEGATED = re.compile(r"(?i)!=|refute|not_?(?:to|strict|deep|equal)|\.not\.|_ne!")
# Loose matchers, such as `>=` or `contains`. An assertion that gains one accepts more results.
_LOOSE_MATCHER = re.compile(
    r"""(?x) (?<![-=])[<>]=?\  | :[<>] | \ in\ [\w(\[{] | \ or\  | \|\| | \.\.\s?\} | raises\(\(
    | (?i: greater | less | at_?(?:least|most) | between | approx | almost | close_?to | in_?delta
      | contain(?!sExactly) | includ | starts_?with | any_?order | CountEqual | ElementsMatch
      | type_?of | MatchObject | assertIn\( | be_present | is\dxx | is_err\(
      | \(!\S*is_?empty )
    | \b(?: any\w* | sorted | sort | set | lower | toLowerCase | isArray | hasattr | isinstance )\(
    | \b(?:len|length|size|count|ANY)\b | Length | Len\( | Size\(        # checks only a count
    | (?i: not_?[\ (.]?(?:to\w*[\ (.]?)?(?:be_?)?(?:nil|null|none|empty|undefined) )
    | [(\ ] (?: (?:Base|Runtime)?Exception | (?:Standard)?Error | Throwable ) (?:\.class|[),]|$)"""
)
_BOUND = re.compile(
    r"(?i) [<>]=? \d|less|greater|at_?(?:least|most)|close_?to|rel=|abs=|delta|places=|within"
)
_FIELD = re.compile(r"\w(?:=(?!=)|: )")
_PART = re.compile(r"\) ?\.\w+\(| and | && ")
# Matches values that an assertion's name can imply: `assertTrue(a)` implies the value `true`.
_NAMEABLE = re.compile(r"(?i)true|false|empty|zero|\b0\b|nil|null|none|\[\]|\{\}")
# Matches an assertion that ends in a failure message. Group 1 is the part before the message.
_MESSAGE = re.compile(
    rf"""(?x) ( ^(?:assert!?|assert\.ok|\S*assert(?:True|False))\(.*
    | ^(?!.*\(t,) .*(?i:eq)\w*!?[(\ ] .*,[^,()]* ) ,\ f?(?:{STRING}) (?=\)?$)"""
)
# Matches the block of code that a Ruby assertion runs, as in `expect { ... }.to`.
_TRIED = re.compile(r" do .* end\b|(?<=^expect) \{.*\}(?=\.(?:not_)?to)")
_HELPER = re.compile(r"(?m)(?:^|= |await )(?:self\.|this\.)?(\w+)!?(?:\(|$| [\w:@])")
_LINES = 40
_STEPS = 3  # a test counts as rewritten if more non-assertion lines than this change


class _Assertion(Struct, frozen=True):
    text: str
    test: str | None
    edit: Edit
    reworked: Counter[str | None]  # for each test name, the number of changed non-assertion lines
    is_conditional: bool
    last_line: int


def assertions(excerpt: Excerpt) -> Iterator[Fact]:
    side, by_line = excerpt.side, tests_by_line(excerpt)
    found = [
        (_MESSAGE.sub(r"\1", text), span)
        for text, span in _assertions(excerpt)
        if len(span) <= _LINES and (is_test(side.path) or span.start in side.inline_tests)
    ]
    names = {number: test.name for number, test in by_line.items()}
    changed = {at.start for at, code in excerpt.changed_lines() if re.search(r"\w", code)}
    reworked = Counter(map(names.get, changed - {n for _, span in found for n in span}))
    # Skip tests that were added or removed whole, since another rule reports those.
    replaced = {test for test in set(by_line.values()) if is_replaced(excerpt, test)}
    rewritten = {names.get(n) for n in changed if _calls_a_helper(side.edit_at(n))}
    # If one of a test's assertions was replaced, do not warn that others were removed from it.
    edits = ((at.start, side.edit_at(at.start)) for _, at in found)
    rewritten |= {names.get(n, "") for n, edit in edits if ASSERTION.search(edit.opposite)}
    branches = {n for each in excerpt.constructs("branch") for n in each.lines[1:_LINES]}
    for text, span in found:
        name, is_conditional = names.get(span.start), span.start in branches
        if by_line.get(span.start) in replaced or not (name or side.stays(span.start)):
            continue
        edit = side.edit_at((side.changed_in(span) or span)[0])
        is_gone = ASSERTION.search(edit.code) and not ASSERTION.search(edit.opposite)
        is_small = reworked[name] <= _STEPS if name else len(edit.lines) <= 2 * _STEPS
        lost = "" if edit.is_commented_out else edit.code
        yield fact(
            excerpt,
            span,
            name or text,
            kind="assertion-removed" if is_gone and is_small and name not in rewritten else "",
            identity=(name, squeezed(text), is_conditional),
            likeness=(squeezed(text), is_conditional) if edit.opposite else None,
            trace=squeezed(text) if re.search(STRING, text) else "",
            keywords=side.distinctive(lost) & _operands(lost) - words_in(edit.opposite),
            detail=_Assertion(text, name, edit, reworked, is_conditional, span[-1]),
        )


def _calls_a_helper(edit: Edit) -> bool:
    called = edit.other_words and edit.other_words.intersection(_HELPER.findall(edit.opposite))
    return bool(called) and not ASSERTION.search(edit.opposite)


def contrast(old: Fact, new: Fact) -> str | None:
    was, now = old.detail, new.detail
    before, after = (_operands(_LITERAL.sub("", each.text)) for each in (was, now))
    is_vacuous = VACUOUS.search(now.text) and not VACUOUS.search(was.text)
    if was.test != now.test or not (before & after or not after or is_vacuous):
        return None
    if squeezed(was.text) == squeezed(now.text):
        is_wrapped = now.is_conditional and not was.reworked[was.test] and len(now.edit.lines) <= 5
        return "assertion-changed/looser" if is_wrapped else ""
    if "=>" in was.text and old.changed and was.last_line - old.changed[-1] > _STEPS:
        return ""  # no warning: the edit is in a callback's body, not in the expected value
    # Do not warn if the assertion was split into several, or if the test's other lines changed too.
    is_split = len(ASSERTION.findall(now.edit.code)) > len(ASSERTION.findall(was.edit.code))
    if is_split or (now.test and now.reworked[now.test] and not is_vacuous):
        return ""
    # If several lines now expect new exact values, they were rewritten rather than weakened.
    is_restated = _is_exact(now.text) and len(now.edit.lines) > 1 and _has_new_literals(now.edit)
    if is_vacuous or (_is_looser(was.text, now.text) and not is_restated):
        return "assertion-changed/looser"
    forms = {(squeezed(_LITERAL.sub("", each.text)), *_inputs(each.text)) for each in (was, now)}
    bounds = {re.sub(r"[\d_.e-]*\d\W*$", "", each.text) for each in (was, now)}
    if len(bounds) == 1 and _BOUND.search(now.text):
        return "assertion-changed/bound"
    return "assertion-changed" if len(forms) == 1 and not (was.reworked or now.reworked) else ""


def _has_new_literals(edit: Edit) -> bool:
    return any(each not in edit.opposite for each in _LITERAL.findall(edit.code))


def replacement(old: Fact, new: Fact) -> str | None:
    """Return "" (no warning) if the removed and added assertion are in one test, else None."""
    was, now = old.detail.test, new.detail.test
    return "" if was == now or (was and now and was in now) else None


def _operands(code: str) -> set[str]:
    """Return the names and literals in an assertion, except words like "assert" or "equal"."""
    words = words_in(re.sub(r"\b(?:as \w+|await)\b", "", code))
    return {word for word in words if not terms_in(word) <= _MATCHER}


def _inputs(text: str) -> list[str]:
    """Return the arguments that an assertion passes to the code under test."""
    calls = re.finditer(r"(\w+)[(\[](?=((?:[^()\[\]]|\([^()]*\))*))", text)
    return [squeezed(x[2]) for x in calls if x[1][0].islower() and _operands(x[1])]


def _is_looser(was: str, now: str) -> bool:
    before, after = (re.sub(_NO_MATCHER, '""', each) for each in (was, now))
    had, has = _operands(was), _operands(now)
    # Go asserts with `if failed { t.Error() }`, so a stricter condition makes a looser assertion.
    if was.startswith("if ") or now.startswith("if "):
        gains = any(after.count(x) > before.count(x) for x in ("&&", "len("))
        return was[:3] == now[:3] and (gains or _is_exact(before) > _is_exact(after))
    if re.match(rf"{re.escape(squeezed(was))}\.(?!or\b)", squeezed(now)):
        return False  # the new assertion is the old one plus a chained check, so not looser
    # Checking an extra field does not weaken an assertion, even if any value is accepted for it.
    is_extended = len(_FIELD.findall(after)) > len(_FIELD.findall(before))
    if len(_LOOSE_MATCHER.findall(after)) > len(_LOOSE_MATCHER.findall(before)):
        is_exact_anyway = _is_exact(after) and (not _is_exact(before) or _NAMEABLE.search(was))
        return not (is_extended or is_exact_anyway) or " or " in after
    if _is_exact(before) > _is_exact(after):
        is_restated = _NAMEABLE.search(was) and not _NEGATED.search(after)
        return len(has - had) < 2 and bool(had - has) and not is_restated
    # An assertion is weaker if its only edit removes an expected message, clause or chained check.
    is_cut = has < had and any(f"{x}." not in was for x in had - has)
    if is_cut and set(_inputs(now)) <= set(_inputs(was)):
        loses_a_part = len(_PART.findall(after)) < len(_PART.findall(before))
        loses_a_part |= Counter(_LITERAL.findall(now)) < Counter(_LITERAL.findall(was))
        return loses_a_part or bool(re.search(r"(?i)throw|raise|reject|match|Is\(", before))
    return before.lower().replace("strict", "") == after.lower() != before.lower()


def _is_exact(code: str) -> bool:
    if code.startswith("if "):
        return bool(re.search(r"!= (?!nil)|!\S*(?:Equal|\.[IA]s\()|[dD]iff", code))
    return bool(_EXACT.search(code)) and not _NEGATED.search(code)


def _assertions(excerpt: Excerpt) -> Iterator[tuple[str, range]]:
    if excerpt.structure is None:
        for match in excerpt.matches(ASSERTION.pattern):
            span = excerpt.span(*match.span())
            if not re.match(r"(?:import|use|using|#include)\b", text := excerpt.code(span)):
                yield text, span
    asserting = set()
    for call in excerpt.constructs("call"):
        name, outer = call.parts["name"], call.outer
        receiver, arguments = call.parts.get("receiver", ""), call.parts.get("arguments", "")
        callee = f"{receiver}.{name}({arguments[1:2]}".lstrip(".")
        if outer in asserting or ASSERTION.search(callee):
            asserting.add(call)
            if outer and outer.kind in ("branch", "handler") and re.match(r"t\.[EF]", name):
                condition = excerpt.code(outer.head).replace("\n", " ").partition("if ")[2]
                yield f"if {condition.rstrip(' {')}", range(outer.head.start, call.head.stop)
            elif "asserted" in call.parts:
                yield f"assert {call.parts['asserted']}", call.lines
            elif outer not in asserting:
                yield _TRIED.sub("", call.text), call.lines
