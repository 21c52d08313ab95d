"""Reads the assertions in tests, and tells whether an edited one expects less or something else."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.handlers import without_logging
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import STRING, squeezed, without_strings, words_in
from reviewtool.leads.test_cases import VACUOUS, is_replaced, tests_by_line

_ASSERTION = (
    r"\b(?:_?assert\w*|refute\w*|(?:(?<!\.)e|E)xpect(?= ?[({])|(?<!\.)verify\w*(?=\()"
    r"|pytest\.(?:raises|warns)|(?:Assert\w*\.|(?<!\.))fail(?=\()"
    r"|require\.[A-Z]\w+|t\.(?:Error|Fatal)f?(?=\()"
    r"|t\.(?:is|not|tru\w+|fals\w|ok|\w*[sS]ame|like|match|regex|throws\w*|\w*[eE]qual)\("
    r"|should(?:_not)?(?=\(|[. ](?:be|eq|have|not))|must_\w+)"
)
# The words of an assertion itself, and not of what it is about.
_MATCHER = re.compile(
    r"(?i)_?(?:assert|expect|refute|require|should|must|raise|match|contain|includ|starts_?with|any)\w*"
    r"|(?:to|be|is|not|have)(?:_\w+|(?-i:[A-Z])\w*)?|\w*(?:equal|nil|null|empty)\w*|self|t|if|in|or"
    r"|len|length|size|isinstance|set|dict|list|String|strings|times|atLeast\w*|Error(?:Is)?|hasSize"
    r"|eql?|ok|same|Some|class|new|pytest|approx|abs|rel|(?:Base)?Exception|Throwable"
)
_AND = re.compile(r" (?:and|&&) ")
# Each of these, if an assertion gains it, lets more results pass.
_WILDCARD = re.compile(
    r"\b(?:any\w*|atLeast\w*|sorted|sort|set|lower|toLowerCase|isArray|hasattr|is_ok|is_some)\("
    r"|\bANY\b|CountEqual|ElementsMatch|[aA]nyOrder|raises\(\(| or |\.\.\s?\}"
)
_BOOLEAN = re.compile(r"\b(?:true|false)\b")
_ROUGHLY = re.compile(r"(?i)approx|almost|close|delta|containing|includ")
_KEYWORD = re.compile(r"\w(?:=(?!=)|: )")
_SIZE = re.compile(r"\b(?:len|length|size|count)\b|Length|Len\(|Size\(")
_CHAIN = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*")
_HELPER = re.compile(r"(?i)(?:.*\.)?_?(?:check|expect|ensure|validate|require)\w")
_EXPECTED = re.compile(r"(?i)_?(?:want|expect)\w*")
_LITERAL = re.compile(rf"{STRING}|-?\b\d[\w.]*|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b")
_SEAM = re.compile(r"""(?<=[^\s(\[,=])["'] (?:\+ )?b?["']""")  # between the pieces of one string
_FILLER = words_in(
    "pass let _ allow catch await with contextlib suppress ok void rescue nil try except"
)
_CONTAINS = re.compile(r"(?i)(?:contain|include|starts_?with)s?\(")
_LINES = 40

# How much an assertion pins down: that there is a value, something about it, or all of it.
_ANY_VALUE = re.compile(
    r"is not None|!==? ?(?:null|nil|undefined)|refute_(?:nil|empty)|[tT]ruthy|Defined"
    r"|(?i:not_?\(?\.?(?:to\w*[ (]?)?(?:be_?)?(?:nil|null|empty|undefined|\w*equal\())"
    r"|[( ](?:(?:Base|Runtime)?Exception|StandardError)\b|Throwable|not_to raise_error"
    r"|Property\(\"\"\)|(?:toThrow\w*|raise_error)(?:\(\))?$"
)
_PARTLY = re.compile(
    r"(?<![-=])[<>]=? | in [\w(\[{]| or | \|\| |(?i:greater|less|at_?(?:least|most)|contain|includ"
    r"|match(?!=)|starts_?with|approx|almost|close_?to|in_?delta|instance|kind_of|be_an?\(|type(?:of|\()|isIn\(|operator|any\b)"
    r"|\.regex\("
)
_EXACTLY = re.compile(
    r"==|(?i:equal|same(?![a-z])|nil|null|none|length\(|len\(|size\()|\btoBe(?:Undefined)?\("
    r"|(?<![a-z])eql?\b|\bbe[ (]\w"
    r"|\bis (?!not)|\.is\(|CalledWith|_with\(|match=|[rR]aises?|[tT]hrow"
)


class _Assertion(NamedTuple):
    text: str
    test: str | None
    is_sure: bool  # and not only a helper's call
    stays: bool  # its test does
    opposite_lines: int  # the size of the other side of its edit
    has_same_input: bool  # nothing but assertions changed in its test
    is_conditional: bool


def assertions(passage: Passage) -> Iterator[Fact]:
    side, by_line = passage.side, tests_by_line(passage)
    found = [
        (text, span, is_sure)
        for text, span, is_sure in _assertions(passage)
        if len(span) <= _LINES and (is_test(side.path) or span.start in side.inline_tests)
    ]
    asserting = {number for _, span, _ in found for number in span}
    # Those that came or went with a whole test are told of with it.
    replaced = {test for test in set(by_line.values()) if is_replaced(passage, test)}
    reworked = {
        test
        for number, test in by_line.items()
        if number not in asserting and side.changed_in(range(number, number + 1))
        if re.search(r"\w", passage.code([number]))
    }
    words = {x: words_in(passage.code(x.lines)) for x in set(by_line.values())}
    edits = {
        test: {n for n in side.changed_in(test.body) if _may_check(side.opposite(n), known)}
        for test, known in words.items()
    }
    # What is set up outside a test, and expected back inside it.
    inputs = {
        x
        for span, line in passage.changed_lines()
        if span.start not in by_line
        for x in _texts(line)
    }
    branches = {n for each in passage.constructs("branch") for n in each.lines[1:_LINES]}
    for text, span, is_sure in found:
        is_conditional = span.start in branches
        test, changed = by_line.get(span.start), side.changed_in(span)
        function = side.function_at(span.start)
        stays = test not in replaced if test else side.is_on_both_sides(function)
        put = side.opposite(changed[0]) if changed else ""
        size, name = len(put.splitlines()), test.name if test else None
        # If other code came with its removal, what it checked may be checked in another way.
        is_among_edits = not edits[test].issubset(span) if test else side.is_new_block(span.start)
        is_only_edited = span.start not in changed and not text.startswith("if ")
        known = words[test] if test else words_in(text)
        is_rewritten = is_among_edits or is_only_edited or _may_check(put, known)
        has_same_input = test not in reworked and not inputs.intersection(_texts(text))
        yield fact(
            passage,
            span,
            shortened(name or text),
            kind="assertion-removed" if is_sure and stays and not is_rewritten else "",
            identity=(stays and name, squeezed(text), is_conditional),
            likeness=(squeezed(text), is_conditional) if put and _literals(text) else None,
            trace=squeezed(text) if re.search(STRING, text) else "",
            detail=_Assertion(text, name, is_sure, stays, size, has_same_input, is_conditional),
            uses=words_in(text),
        )


def _may_check(code: str, known_words: set[str]) -> bool:
    new_words = words_in(without_logging(code)) - known_words - _FILLER
    return bool(new_words or re.search(_ASSERTION, code))


def contrast(old: Fact, new: Fact) -> str | None:
    was, now = old.detail, new.detail
    if not (was.stays and now.stays and was.is_sure and now.is_sure) or was.test != now.test:
        return None
    if squeezed(was.text) == squeezed(now.text):
        is_wrapped = now.is_conditional and was.has_same_input and was.opposite_lines <= 3
        return "assertion-changed/loosened" if is_wrapped else ""
    # One that became several may check as much as before.
    is_one_for_one = was.opposite_lines <= now.opposite_lines
    if VACUOUS.search(now.text) and not VACUOUS.search(was.text):
        return "assertion-changed/loosened" if is_one_for_one else ""
    before, after = _subject(was.text), _subject(now.text)
    is_same_call = was.text.split("(")[0] == now.text.split("(")[0] or not before
    is_same_subject = (after <= before and (after or is_same_call)) or set() < before < after
    has_same_input = was.has_same_input and now.has_same_input
    roots = [{each.partition(".")[0] for each in subject} for subject in (before, after)]
    is_related = has_same_input and roots[0] & roots[1]
    if (is_same_subject or is_related) and is_one_for_one and _is_looser(was.text, now.text):
        return "assertion-changed/loosened"
    if not is_same_subject:
        # In `a.should.equal(b)`, the same call with another argument is the same check.
        return "" if is_same_call and ".should." in was.text else None
    lost = {x for x in _literals(was.text) - _literals(now.text) if not _is_reworded(x, now.text)}
    # Put in another form, it may say `true` or nothing by the name of its matcher.
    if _shape(was.text) != _shape(now.text):
        lost = {x for x in lost if re.match(r"[1-9]|\W\w", x) and before == after}
    is_same_check = is_one_for_one and has_same_input and _inputs(was.text) == _inputs(now.text)
    is_other_result = lost and not _is_message(was.text, now.text)
    return "assertion-changed" if is_same_check and is_other_result else ""


def _is_looser(was: str, now: str) -> bool:
    def gain(pattern: re.Pattern[str]) -> int:
        before, after = (len(pattern.findall(_without_texts(each))) for each in (was, now))
        return after - before

    if _BOOLEAN.search(was) and re.search(r"(?:assert|is|\.)(?:True|False)\(|assert!", now):
        return False
    # It names more fields, and expects what it did of the others.
    if gain(_KEYWORD) > 0 and _literals(was) <= _literals(now) and not _ROUGHLY.search(now):
        return False

    # As in `toHaveBeenCalledTimes` to `toHaveBeenCalled`, or `strictEqual` to `equal`.
    dropped, come = (words_in(a.lower()) - words_in(b.lower()) for a, b in ((was, now), (now, was)))
    stems = {re.sub(r"strict|_?(?:times|with|once\w*|exactly|is|as)$", "", x) for x in dropped}
    return bool(
        _strength(now) < _strength(was)
        or stems & come
        or _is_cut_short(was, now)
        or (gain(_CONTAINS) > 0 and ".assert(" in squeezed(now) and _literals(was))
        or (gain(_AND) > 0 if now.startswith("if ") else gain(_AND) < 0)
        or (gain(_WILDCARD) > 0 and gain(_KEYWORD) <= 0)
        or (gain(_SIZE) > 0 and not _SIZE.search(was) and _strength(was) == 3 and "0" not in now)
    )


def _is_cut_short(was: str, now: str) -> bool:
    """Whether it lost the last check in a chain of them, or the error that it expected."""
    whole, start = squeezed(was), squeezed(now)
    if whole.startswith(f"{start}.") and re.search(r"\.(?:assert|expect)\(", start):
        return True
    tail = whole.removeprefix(start.removesuffix(")"))
    return bool(re.match(r"(?i)[\w.]*(?:throws|rejects)\(", start) and re.match(r',[^"]', tail))


def _is_reworded(literal: str, now: str) -> bool:
    """Whether it is a sentence, such as an error's message, and much of it is still expected."""
    words = words_in(literal.lower())
    is_sentence = re.search(r"[a-zA-Z]+ +[a-zA-Z]+:? +\w", literal)
    return bool(is_sentence) and 2 * len(words & words_in(now.lower())) >= len(words)


def replacement(old: Fact, new: Fact) -> str | None:
    """A test that gains an assertion as it loses one was rewritten, and did not just lose it."""
    return "" if old.detail.test == new.detail.test and old.detail.is_sure else None


def _is_message(was: str, now: str) -> bool:
    """Whether all that differs is the text to show on failure, or a template's placeholders."""
    pattern = rf"((?<!\(t),[^,()]*|^assert .*), f?(?:{STRING})(?=\)?$)|\bf(?:{STRING})"
    if _strength(was) == 1 and not re.search(r"(?i)has|have|to[_A-Z.]", was):
        pattern += rf"|, (?:{STRING})(?=\)$)"
    return re.sub(pattern, r"\1", was) == re.sub(pattern, r"\1", now) and "(t, " not in was


def _inputs(text: str) -> list[str]:
    """What it passes to the code under test."""
    calls = re.finditer(r"(\w+)[(\[](?=((?:[^()\[\]]|\([^()]*\))*))", text)
    return [squeezed(x[2]) for x in calls if x[1][0].islower() and not _MATCHER.fullmatch(x[1])]


def _without_texts(code: str) -> str:
    """Without its strings and regular expressions, whose words are not the assertion's."""
    return re.sub(r"(?<=[ (])/\S.*?/", "", without_strings(code))


def _strength(text: str) -> int:
    code = _without_texts(text).rstrip(";")
    if code.startswith("if "):  # Go says when to fail, so the sense is the other way round
        return 3 if re.search(r"!= (?!nil)|!\S*(?:Equal|\.[IA]s\()|[dD]iff", code) else 1
    levels = enumerate((_ANY_VALUE, _PARTLY, _EXACTLY), 1)
    return next((level for level, pattern in levels if pattern.search(code)), 1)


def _subject(text: str) -> set[str]:
    """The expressions that it is about, such as `reply.status`."""
    chains = (chain.split(".") for chain in _CHAIN.findall(_LITERAL.sub("", text)))
    return {".".join(x for x in chain if not _MATCHER.fullmatch(x)) for chain in chains} - {""}


def _literals(text: str) -> Counter[str]:
    found = _LITERAL.findall(_SEAM.sub("", text))
    return Counter(
        each.replace("_", "") if each[0].isdigit() else each.replace("'", '"') for each in found
    )


def _texts(code: str) -> list[str]:
    return [each for each in re.findall(STRING, code) if len(each) > 8]


def _shape(text: str) -> str:
    return squeezed(_LITERAL.sub("", _SEAM.sub("", text)))


def _assertions(passage: Passage) -> Iterator[tuple[str, range, bool]]:
    """The text and lines of each, and whether it is sure to be one: a helper's call is not."""
    if passage.structure is None:
        for match in passage.matches(_ASSERTION):
            span = passage.span(*match.span())
            text = passage.code(span)
            if not re.match(r"(?:import|use|using|#include)\b", text):
                yield text, span, True
    asserting = set()
    for call in passage.constructs("call"):
        name, outer = call.parts["name"], call.outer
        callee = f"{call.parts.get('receiver', '')}.{name}(".lstrip(".")
        if outer in asserting or re.search(_ASSERTION, callee):
            asserting.add(call)
            if outer and outer.kind in ("branch", "handler") and re.match(r"t\.[EF]", name):
                condition = outer.parts.get("condition") or outer.parts.get("caught")
                yield f"if {condition}", range(outer.head.start, call.head.stop), True
            elif outer not in asserting:
                # The block of an `assert_raises` is what it tries, not what it expects.
                yield re.sub(r" do .* end\b", "", call.text), call.lines, True
        elif _HELPER.match(name):
            yield call.text, call.lines, False
    for each in passage.constructs("binding"):
        is_variable = re.match(r"(?:const |let )?\w+ = ", passage.line(each.lines.start))
        if _EXPECTED.fullmatch(each.parts["name"]) and _literals(each.text) and not is_variable:
            yield each.text, each.lines, True
