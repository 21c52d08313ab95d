"""Finds tests that were deleted or skipped, and new tests that assert nothing."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

from msgspec import Struct

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import STRING, squeezed, terms_in, without_strings, words_in

_NAMED = {"python": "test", "ruby": "test_", "go": "Test(?!Main$)|Fuzz"}
_MARKED = re.compile(r"#\[(?:\w+::)?(?:rs)?test\b|@[\w.]*Test\b")
_CALLED = re.compile(
    r"[xf]?(?:it|test|specify|scenario)(?:\.(?:only|skip|todo|concurrent|serial|each\b.*))?"
)
_IDLE = re.compile(r"\.(?:skip|todo)\b|^xit|#\[ignore|@(?:Disabled|Ignore)\b")
_ROWS = re.compile(r"""(?s)(?:"[^"]*": |pytest\.param)?[({\[].*[)}\]],|#\[(?:test_)?case.*\]""")
_BODY_LINES = 200

_SKIPS = {
    "python": r"""(?x) \bmark\.(?:skip|skipif|xfail)\b | pytest\.(?:\w*skip|xfail)\( | \.skipTest\b
        | @(?:unittest\.)?(?:skip\w*|expectedFailure)\b | \bSkipTest\( | __test__\ =\ False""",
    "javascript": r"""(?x) \b(?:it|test|describe|suite|context|this|t|ctx) (?:\.\w+)?
        \.(?:skip|skipIf|runIf|fixme|todo|fails|failing|only)\b
        | (?<![.\w]) (?:x(?:it|test|describe|context)|fdescribe|fit)\b(?=[(.])
        | (?<=["'`]),\ \{\ ?(?:skip|todo|only):""",
    "go": r"""(?x) \b\w+(?:\.T\(\))?\.Skip(?:f|Now)?\( | \b[XPF](?:It|Describe|Context)\(
        | ^//go:build\ (?!\w*(?:linux|unix|windows|darwin|bsd))\w+$""",
    "rust": r"(?x) \#\[ (?: ignore\b | cfg_attr\(.*\bignore\b | cfg\((?!.*\btest\b) )",
    "ruby": r"""(?x) ^[\ \t]* (?:skip\w*|pending|omit|[xf](?:it|describe|context|specify|scenario))
        \b(?![\ \t]*[=.:]) | \bskip:\ (?:true|["']) | ,\ :(?:skip|focus)\b""",
    "java": r"""(?x) @[\w.]*(?:(?:Dis|En)abled\w*|Ignore)\b | @Test\(enabled\ ?=\ ?false
        | \bassume[A-Z]\w+\( | Assumptions\.abort""",
    "other": r"(?x) \b(?:GTEST_SKIP|markTestSkipped|XCTSkip) | [@\[](?:Ignore|Disabled) | \(Skip",
}
# Matches signs that a test is skipped only under some condition.
_CONDITIONAL = re.compile(
    r"""(?imx) (?:if|unless|\b(?:except|catch|rescue|else|case|default))\b | ^[?:][ ]
    | cfg(?!\(any\(\)) | assume\w+\((?!false) | abled(?:On|For|In) | importor | go:build | skip_\w
    | skip:\ (?!true|['"]) | (?:xfail|skip)\(\s*(?!reason)[a-z]\w+[.\ ]"""
)
_GIVES_UP = re.compile(
    r"(?:if\b.*\W)?(?:return|next)(?: (?:if|unless) .*| [\w.]+\((?:\(\))?\))?;?(?: \})?"
)

ASSERTION = re.compile(
    r"""(?x) \b (?: _?assert\w* | refute\w* | must_\w+ | is_expected
    | pytest\.(?:raises|warns) | require\.[A-Z]\w+
    | (?:(?<!\.)e|E|andE)xpect\w*(?=\ ?[({]) | expect(?=\([\d'{]) | then(?=\(\)\s?\.)
    | (?<!\.)verify\w*(?=\() | (?:Assert\w*\.|(?<!\.))fail(?=\() | t\.(?:Error|Fatal)f?(?=\()
    | t\.(?:is|not|tru\w+|fals\w|ok|\w*[sS]ame|like|match|regex|throws\w*|\w*[eE]qual)\(
    | should(?:_not)?(?=\(|[.\ ](?:be|eq|have|not|exist)) )"""
)
# Matches an assertion that passes whatever the code does, such as `assert True`.
VACUOUS = re.compile(
    r"""(?mx) (?:\b(?:\w+\.)?assert\w*(?:\.\w+)?!?|\bexpect|\brequire\.\w+|\bt\.\w+) [\ (] (?:t,\ )?
      (?: (?:[Tt]rue|1)\)? (?:\.(?:to|is)\w*[\ (]?.*|,\ ["'].*)? ;?$  # asserts a constant
        | ([\w.]+) (?:,\ |\ ==\ |\)\.(?:to|is)\w*(?:\(|\ eq[\ (])) \1 \)*;?$ )  # a equals a
    | ^.*(?:assert|expect).* (?:\ or\ True|\|\|\ true|_ok\(\)\ \|\|\ \S+_err)\b.*  # always true
    | ^(?:assert|expect).* \b(?:len|length|size)\b[\w.()]* (?:\ >=\ |OrEqual\()0\)?;?$
    | ^expect\(.*\)\.to(?:Be|Have)\w+;?$ | ^[\w.]+\.assert_\w+$  # lacks the call's ()
    | ^assert\ \([^()]*,\ "[^"]*"\)$  # asserts a tuple, which is always true
    | ^(?:expect|assertThat)\((?:[^(),]|\([^()]*\))*\);?$(?!\n\.)  # compares with nothing"""
)
# Matches code that might make a test fail. A test with no match is reported as asserting nothing.
_MAY_ASSERT = re.compile(
    r"""(?imx) assert | expect(?!ed) | verif | should | must | requir | refute | raise | throw
    | fail | fatal | panic | warns | snapshot | unwrap | reject | wait_?for | (?:get|find)By
    | \b(?:cy|page)\. | \b(?:run|done|exec|pass\(|flunk) | \.then\(\)
    | ^(?![\w\ ]+\ =\ ).* (?:check|error|match|equal|compar|valid|ensure|test|expected)
    | \bt\.(?!log|parallel|helper) | ^self\.\w+\( | [(,]\ ?[tf][,)]  # passes Go's `t` to a helper
    | \?[;.] | \b(?!e?print|vec|format|dbg)\w+!\ ?[({\[]             # in Rust, these can fail"""
)
_CALLS = re.compile(r"(?<![\w.:])\w+")  # matches a name, unless it follows a dot as in `a.check`
_BARE_CALL = re.compile(r"(?m)^(?!end$|pass$|puts )[a-z_]\w*(?:$|\(| (?!=))")
# Matches the name of a function that a test file defines, or imports from other test code.
_HELPERS = re.compile(
    r"""(?mx) \b(?:def|fn|func|function|void|struct|class)\ (\w+)
    | \bconst\ (\w+)\ =\ (?:async\ )?(?:\(|function)
    | ^from\ (?:\.|\S*(?:test|helper))\S*\ import\ (\([^()]*|.*)
    | ^import\ static\ .*(?:Test|Helper).*\.(\w+)
    | ^(?:import|const)\ (\{[^{}]*\}|\w+)\ (?:from\ |=\ require\()\S*(?:test|helper|util)"""
)
_ONLY_RUNS = re.compile(
    r"(?i)(?:no|not|n't|never|without)[ _]?\w*(?:rais|throw|crash|panic|err|exc|fail|hang|warn)"
    r"|not time|smoke|accept|idempot|compil|typ(?:e|ing)"
)


class Test(Struct, frozen=True):
    name: str
    lines: range  # the test's lines, including its decorators
    body: range


def tests_in(excerpt: Excerpt) -> Iterator[Test]:
    prefix = _NAMED.get(language := excerpt.side.language)
    if language == "java" and re.search(r"(?m)^@Test\b|extends TestCase", excerpt.text):
        prefix = "test|should"  # in TestNG and JUnit 3, test methods have no annotation
    for each in excerpt.declarations:
        is_helper = re.search("fixture|static|private|protected|Override", each.modifiers)
        is_named = prefix and re.match(prefix, each.name) and not is_helper
        if each.kind in ("function", "method") and (is_named or _MARKED.search(each.modifiers)):
            yield Test(each.name, each.lines, range(each.header.stop, each.lines.stop))
    for call in excerpt.constructs("call") if language in ("javascript", "ruby") else ():
        title = re.match(rf"(?!`)\(? ?({STRING})", call.parts.get("arguments", ""))
        if title and _CALLED.fullmatch(call.parts["name"]):
            yield Test(title[1][1:-1], call.lines, call.lines[1:])


def tests_by_line(excerpt: Excerpt) -> dict[int, Test]:
    return {number: test for test in tests_in(excerpt) for number in test.lines}


def is_replaced(excerpt: Excerpt, test: Test) -> bool:
    """Whether the test was added or removed whole, even if the diff kept some trivial lines."""
    changed = set(excerpt.side.changed_in(test.lines))
    kept = [n for n in test.lines if n not in changed and re.search(r"\w{4}", excerpt.line(n))]
    return test.body.start - 1 in changed and 2 * len(kept) < len(test.lines)


def tests(excerpt: Excerpt) -> Iterator[Fact]:
    side = excerpt.side
    for test in tests_in(excerpt):
        head = range(test.lines.start, test.body.start)
        body = excerpt.code(test.body[:_BODY_LINES])
        words = words_in(body)
        # Detect a test that lost its `test` prefix or annotation, and so no longer runs.
        is_named = side.keeps(head[-1], re.sub(r"(?i)^test_?", "", test.name))
        is_unmarked = body and not side.changed_in(test.body) and is_named
        is_unmarked = is_unmarked and test.name.isidentifier()
        # Deleting a test that was already skipped is not reported.
        is_idle = _IDLE.search(excerpt.code(head))
        # If a deleted test resembles the next one, the diff may show only its header as replaced.
        edit = side.edit_at(head[-1])
        is_shifted = edit.lines and edit.opposite.partition("\n")[0] in excerpt.text
        is_gone = is_unmarked or is_shifted or is_replaced(excerpt, test)
        kind = "test-deleted/commented" if edit.is_commented_out else "test-deleted"
        # A test that was commented out or lost its `test` marker has not moved to another file.
        is_here = is_unmarked or edit.is_commented_out
        trace = test.name if test.name.isidentifier() else excerpt.code(head[:1])
        yield fact(
            excerpt,
            test.lines,
            test.name,
            kind="" if is_idle or not is_gone else "test-deleted/unmarked" if is_unmarked else kind,
            identity=test.name,
            likeness=squeezed(body) or None,
            trace="" if is_here else trace,
            keywords=side.distinctive("" if is_here else f"{edit.code} {body}")
            - _helpers(edit.code),
            words=words,
        )


def rows(excerpt: Excerpt) -> Iterator[Fact]:
    """Find rows that were removed from a table of test cases, with nothing in their place."""
    side = excerpt.side
    for span, line in excerpt.changed_lines():
        edit = side.edit_at(span.start)
        is_cut = edit.lines.start == span.start and not edit.opposite
        if not (is_cut and _ROWS.fullmatch(edit.code) and re.search(r"""["'`\d]""", edit.code)):
            continue
        # A row just after an assertion is part of its expected value, and not a test case.
        is_case = not ASSERTION.search(excerpt.code(range(span.start - 3, span.start)))
        in_test = is_test(side.path) or span.start in side.inline_tests
        if is_case and in_test and side.is_alone(span.start):
            name, keywords = edit.code.lstrip("{\n"), side.distinctive(edit.code)
            kind, lines = "test-deleted/row", edit.lines
            yield fact(
                excerpt,
                lines,
                name,
                kind=kind,
                identity=edit.code,
                trace=line if len(line) > 9 else "",
                keywords=keywords,
            )


def renaming(old: Fact, new: Fact) -> str | None:
    """Return "" (no warning) if a removed and an added test are alike enough to be a rename."""
    pairs = (old.words, new.words), (terms_in(old.name) - {"test"}, terms_in(new.name))
    return "" if any(len(was & now) > 0.6 * len(was) for was, now in pairs) else None


def skips(excerpt: Excerpt) -> Iterator[Fact]:
    side, by_line = excerpt.side, tests_by_line(excerpt)
    hunks = side.hunks if excerpt.heading is None else [excerpt]
    pattern = _SKIPS[side.language]
    found = {x.line_at(match.end() - 1) for x in hunks for match in x.matches(pattern)}
    for number in sorted(found | set(_early_returns(excerpt, set(by_line.values())))):
        test, line = by_line.get(number), excerpt.line(number)
        marks_new_code = len(side.changed_in(range(number, number + 3))) == 3
        is_new = is_replaced(excerpt, test) if test else marks_new_code
        # A conditional skip in a new test gets no warning, unless the condition mentions CI.
        around = excerpt.code(range(number - 2, number + 1 + line.endswith("(")))
        is_conditional = _CONDITIONAL.search(without_strings(around)) and "CI" not in around
        is_routine = is_new and (is_conditional or side.already_has(line))
        is_routine = is_routine or ("importorskip" in line and side.already_has("importorskip"))
        was_skipped = re.search(pattern, side.opposite(number))
        if line.lstrip().startswith("#[cfg(") and not (test or "any()" in line):
            continue  # this `#[cfg(...)]` is on ordinary code, so it skips no test
        is_focus = re.search(r"\b(?:only|focus|f(?:it|describe|context))\b", without_strings(line))
        name = test.name if test else line.strip()
        kind = "" if is_routine or was_skipped else "test-skipped"
        yield fact(
            excerpt,
            range(number, number + 1),
            name,
            kind="test-skipped/only" if is_focus else kind,
            identity=(name, squeezed(line)),
            likeness=test and test.name,
            trace=line if is_new else "",
        )


def _early_returns(excerpt: Excerpt, found: set[Test]) -> Iterator[int]:
    for test in (each for each in found if not is_replaced(excerpt, each)):
        lines = [(n, excerpt.line(n)) for n in test.body if excerpt.code([n])]
        indent = re.sub(r"\S.*", "", lines[0][1]) if lines else ""
        for (_, above), (number, text) in pairwise([(0, ""), *(lines[:-2] or lines[:1])]):
            step = text.strip() if above.startswith(f"{indent}if ") else text[len(indent) :]
            if not step[:1].isspace() and _GIVES_UP.fullmatch(excerpt.code([number])):
                yield number


def _helpers(code: str) -> set[str]:
    """Return the names of possible test helpers: those defined, or imported from test code."""
    return words_in(" ".join(map("".join, _HELPERS.findall(code))))


def empty_tests(excerpt: Excerpt) -> Iterator[Fact]:
    helpers = cache(partial(_helpers, excerpt.text))
    for test in tests_in(excerpt):
        is_one_line = not test.body and not re.search(r"\{ ?\}|pass$", excerpt.code(test.lines))
        if is_one_line or not excerpt.holds(test.lines):
            continue
        head = range(test.lines.start, test.body.start)
        header = excerpt.code(head).replace(test.name, "")
        body = without_strings(VACUOUS.sub("", excerpt.code(test.body)))
        if _MAY_ASSERT.search(body) or re.search(
            r"expected|panic|raises|skip|todo|timeout", header
        ):
            continue
        # In Ruby and Java, a bare call may be to a helper that the test inherits.
        inherits = excerpt.side.language in ("ruby", "java") and _BARE_CALL.search(body)
        if inherits or "@ts-expect-error" in "".join(map(excerpt.line, test.body)):
            continue
        if not (_ONLY_RUNS.search(test.name) or set(_CALLS.findall(body)) & helpers()):
            yield fact(
                excerpt,
                range(head[-1], test.lines.stop),
                test.name,
                kind="test-empty",
                identity=test.name,
                likeness=squeezed(body) or None,
                trace=test.name if is_replaced(excerpt, test) else "",
            )
