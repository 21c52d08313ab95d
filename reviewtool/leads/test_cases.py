"""Reads the tests in a passage: which there are, which are skipped, and which assert nothing."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed, without_comments, without_strings, words_in

_NAMED = {"python": "test", "ruby": "test_", "go": "Test(?!Main$)|Fuzz"}
_MARKED = re.compile(r"#\[(?:\w+::)?(?:rs)?test\b|@[\w.]*Test\b")
_CALLED = re.compile(
    r"[xf]?(?:it|test|specify|scenario)(?:\.(?:only|skip|todo|concurrent|serial|each\b.*))?"
)
_BODY_LINES = 200

_SKIPS = {
    "python": r"\bmark\.(?:skip|skipif|xfail)\b|pytest\.(?:\w*skip|xfail)\(|self\.skipTest\b"
    r"|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|raise (?:unittest\.)?SkipTest\b"
    r"|__test__ = False",
    "javascript": r"\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)?"
    r"\.(?:skip|skipIf|runIf|fixme|todo|fails|failing|only)\b"
    r"|(?<![.\w])(?:xit|xtest|xdescribe|fdescribe|fit)\(|(?<=[\"'`]), \{ ?(?:skip|todo|only):",
    "go": r"\b\w+(?:\.T\(\))?\.Skip(?:f|Now)?\(|\b[XPF](?:It|Describe|Context)\("
    r"|^//go:build (?!\w*(?:linux|unix|windows|darwin|bsd))\w+$",
    "rust": r"#\[(?:ignore\b|cfg_attr\(.*\bignore\b|cfg\((?!.*\btest\b))",
    "ruby": r"^[ \t]*(?:skip\w*|pending|omit|[xf](?:it|describe|context)|xspecify)\b(?![ \t]*[=.:])"
    r"|\bskip: (?:true|[\"'])|, :(?:skip|focus)\b",
    "java": r"@[\w.]*(?:(?:Dis|En)abled\w*|Ignore)\b|@Test\(enabled ?= ?false"
    r"|\bassume[A-Z]\w+\(|Assumptions\.abort",
    "other": r"\bGTEST_SKIP\(|\bmarkTestSkipped\(|\bXCTSkip|[@\[](?:Ignore|Disabled)\b|\(Skip ?=",
}
_CONDITIONAL = re.compile(
    r"(?i)if\b|unless\b|cfg(?!\(any\(\))|assume\w+\((?!false)|abled(?:On|For)|importor"
    r"|(?m:^[?:] )|go:build|skip_\w|skip: (?!true|['\"])"
    r"|\b(?:except|catch|rescue|else|case|default)\b|(?:xfail|skip)\(\s*(?!reason)[a-z]\w+[. ]"
)
_GIVES_UP = re.compile(
    r"(?:if\b.*\W)?(?:return|next)(?: (?:if|unless) .*| [\w.]+\((?:\(\))?\))?;?(?: \})?"
)

# An assertion that holds whatever the code does.
VACUOUS = re.compile(
    r"(?m)(?:\b(?:\w+\.)?assert\w*(?:\.\w+)?!?|\bexpect|\brequire\.\w+|\bt\.\w+)[ (](?:t, )?"
    r"(?:(?:[Tt]rue|1)\)?(?:\.(?:to|is)\w*[ (]?.*|, [\"'].*)?;?$"
    r"|([\w.]+)(?:, | == |\)\.(?:to|is)\w*(?:\(| eq[ (]))\1\)*;?$)"
    r"|^.*(?:assert|expect).*"
    r"(?: or True|\|\| true|t None or \S+ is None|_ok\(\) \|\| \S+_err)\b.*"
    r"|^(?:assert|expect).*\b(?:len|length|size)\b[\w.()]*(?: >= |OrEqual\()0\)?;?$"
    r"|^expect\(.*\)\.to(?:Be|Have)\w+;?$|^[\w.]+\.assert_\w+$|^assert \([^()]*, \"[^\"]*\"\)$"
    r"|^(?:expect|assertThat)\((?:[^(),]|\([^()]*\))*\);?$(?!\n\.)"
)
# Any of these may fail a test, if only through a helper.
_MAY_ASSERT = re.compile(
    r"(?im)assert|expect(?!ed)|verif|should|must|requir|refute|raise|throw|fail|fatal|panic|warns"
    r"|snapshot|unwrap|reject|wait_?for|(?:get|find)By|\bcy\.|\b(?:run|done|exec|pass\(|flunk)"
    r"|^(?![\w ]+ = ).*(?:check|error|match|equal|compar|valid|ensure|test|expected)"
    r"|\bt\.(?!log|parallel|helper)|^self\.\w+\(|[(,] ?[tf][,)]|\?[;.]"
    r"|\b(?!e?print|vec|format|dbg)\w+! ?[({\[]"
)
_CALLS = re.compile(r"(?<![\w.:])\w+")  # and not a method, which may have a namesake
_BARE_CALL = re.compile(r"(?m)^(?!end$|pass$|puts )[a-z_]\w*(?:$|\(| (?!=))")
_HELPERS = re.compile(
    r"(?m)\b(?:def|fn|func|function|void|struct|class) (\w+)"
    r"|\bconst (\w+) = (?:async )?(?:\(|function)"
    r"|^from (?:\.|\S*(?:test|helper))\S* import (\([^()]*|.*)"
    r"|^import static .*(?:Test|Helper).*\.(\w+)"
    r"|^(?:import|const) (\{[^{}]*\}|\w+) (?:from |= require\()\S*(?:test|helper|util)"
)
_ONLY_RUNS = re.compile(
    r"(?i)(?:no|not|n't|never|without)[ _]?\w*(?:rais|throw|crash|panic|err|exc|fail|hang|warn)"
    r"|smoke|accept|idempot|compil|typ(?:e|ing)"
)


class Test(NamedTuple):
    name: str
    lines: range  # with its decorators
    body: range


def tests_in(passage: Passage) -> Iterator[Test]:
    prefix = _NAMED.get(passage.side.language)
    for each in passage.declarations:
        is_named = prefix and re.match(prefix, each.name) and "fixture" not in each.marks
        if each.kind in ("function", "method") and (is_named or _MARKED.search(each.marks)):
            yield Test(each.name, each.lines, range(each.header.stop, each.lines.stop))
    for call in passage.constructs("call"):
        title = re.match(rf"\(? ?({STRING})", call.parts.get("arguments", ""))
        if title and _CALLED.fullmatch(call.parts["name"]):
            yield Test(title[1][1:-1], call.lines, call.lines[1:])


def tests_by_line(passage: Passage) -> dict[int, Test]:
    return {number: test for test in tests_in(passage) for number in test.lines}


def is_replaced(passage: Passage, test: Test) -> bool:
    """Whether it came or went whole. A diff may take its brackets and blank lines for another's."""
    changed = set(passage.side.changed_in(test.lines))
    kept = [n for n in test.lines if n not in changed and re.search(r"\w{4}", passage.line(n))]
    return test.body.start - 1 in changed and 2 * len(kept) < len(test.lines)


def tests(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for test in tests_in(passage):
        head = range(test.lines.start, test.body.start)
        body = passage.code(test.body[:_BODY_LINES])
        words, changed = words_in(body), side.changed_in(test.body)
        # Its body and name are still there, but no longer as a test's.
        is_named = side.keeps(head[-1], re.sub(r"(?i)^test_?", "", test.name))
        is_unmarked = bool(body) and not changed and is_named and test.name.isidentifier()
        # Tests that were merged or made into a table leave their words on the added lines.
        lost = words - side.opposite_words - words_in(passage.code(set(test.body) - set(changed)))
        is_rewritten = len(lost) < 0.2 * len(words) and side.swaps_in(head)
        is_rewritten = is_rewritten or not side.changed_in(head)
        # One that never ran is no loss.
        is_idle = re.search(r"\.(?:skip|todo)\b|^xit|#\[ignore|@Disabled\b", passage.code(head))
        kind = "" if is_rewritten or is_idle else "test-deleted"
        trace = test.name if test.name.isidentifier() else passage.code(head[:1])
        yield fact(
            passage,
            test.lines,
            shortened(test.name),
            kind="test-deleted/unmarked" if is_unmarked else kind,
            uses=words - _helpers(body),
            identity=test.name,
            likeness=squeezed(body) or None,
            trace="" if is_unmarked else trace,
            detail=(words, set(re.findall(r"[A-Z]?[a-z0-9]+", test.name.lower())) - {"test"}),
        )


def renaming(old: Fact, new: Fact) -> str | None:
    """A test in the place of another is the same test if their bodies or names are much alike."""
    pairs = zip(old.detail, new.detail, strict=True)
    was, now = old.detail[0], new.detail[0]
    is_shortened = len(now) < 0.7 * len(was) and len(was & now) > max(0.6 * len(now), 8)
    return "" if is_shortened or any(len(a & b) > 0.6 * len(a) for a, b in pairs) else None


def skips(passage: Passage) -> Iterator[Fact]:
    side, by_line = passage.side, tests_by_line(passage)
    hunks = side.hunks if passage.heading is None else [passage]
    pattern = _SKIPS[side.language]
    found = {x.line_at(match.end() - 1) for x in hunks for match in x.matches(pattern)}
    for number in sorted(found | set(_early_returns(passage, set(by_line.values())))):
        test, line = by_line.get(number), passage.line(number)
        marks_new_code = len(side.changed_in(range(number, number + 3))) == 3
        is_new = is_replaced(passage, test) if test else marks_new_code
        # A new test may well be for one platform alone.
        around = passage.code(range(number - 2, number + 1 + line.endswith("(")))
        is_conditional = _CONDITIONAL.search(without_strings(around))
        is_routine = is_new and (is_conditional or side.is_habit(line))
        was_skipped = re.search(pattern, side.opposite(number))
        if line.lstrip().startswith("#[cfg(") and not (test or "any()" in line):
            continue  # on the product's own code
        is_focus = re.search(r"\b(?:only|focus|f(?:it|describe|context))\b", without_strings(line))
        name = test.name if test else line.strip()
        kind = "" if is_routine or was_skipped else "test-skipped"
        yield fact(
            passage,
            range(number, number + 1),
            shortened(name),
            kind="test-skipped/only" if is_focus else kind,
            identity=(name, squeezed(line)),
            likeness=test and test.name,
            trace=line if is_new else "",
        )


def _early_returns(passage: Passage, found: set[Test]) -> Iterator[int]:
    """A `return` at a test's top level, or in a branch there, with more of the test after it."""
    for test in (each for each in found if not is_replaced(passage, each)):
        lines = [(n, x) for n in test.body if (x := without_comments(passage.line(n)).rstrip())]
        indent = re.sub(r"\S.*", "", lines[0][1]) if lines else ""
        for (_, above), (number, text) in pairwise([(0, ""), *(lines[:-2] or lines[:1])]):
            step = text.strip() if above.startswith(f"{indent}if ") else text[len(indent) :]
            if _GIVES_UP.fullmatch(step):
                yield number


def _helpers(code: str) -> set[str]:
    """What it defines, or takes from other test code. Any of it may assert."""
    return words_in(" ".join(map("".join, _HELPERS.findall(code))))


def empty_tests(passage: Passage) -> Iterator[Fact]:
    helpers = cache(partial(_helpers, passage.text))
    for test in tests_in(passage):
        is_one_line = not test.body and not re.search(r"\{ ?\}|pass$", passage.code(test.lines))
        if is_one_line or not passage.holds(test.lines):
            continue
        head = range(test.lines.start, test.body.start)
        marks = passage.code(head).replace(test.name, "")
        body = without_strings(VACUOUS.sub("", passage.code(test.body)))
        if _MAY_ASSERT.search(body) or re.search(r"expected|panic|raises|skip|todo|timeout", marks):
            continue
        # In Ruby and Java, a bare call may be to a helper that the test inherits.
        inherits = passage.side.language in ("ruby", "java") and _BARE_CALL.search(body)
        if inherits or "@ts-expect-error" in "".join(map(passage.line, test.body)):
            continue
        if not (_ONLY_RUNS.search(test.name) or set(_CALLS.findall(body)) & helpers()):
            yield fact(
                passage,
                range(head[-1], test.lines.stop),
                shortened(test.name),
                kind="test-empty",
                identity=test.name,
                likeness=squeezed(body) or None,
                trace=test.name if is_replaced(passage, test) else "",
            )
