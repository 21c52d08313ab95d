"""Finds errors that the change swallows, in exception handlers and in ignored return values."""

import re
from collections.abc import Iterator

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import squeezed, without_logging, without_strings, words_in
from reviewtool.syntax.structure import Construct

FAILS = re.compile(
    r"""(?x) \b(?: throw | panic | bail | unreachable | abort | [eE]xit | Fatal\w* )\b
    | \braise\b (?!\ [\w.]*\b(?:Return|StopIteration)\b)  # except to end a generator
    | \breject\( | \bfail\ ["A-Z] | \bErr\( | \b(?:next|cb|callback|done)\((?:e|err|error)\)
    | \breturn\b [^;]{0,120} (?: \berr(?:or|[A-Z]\w*)?\b | \bErr | Error(?:f|\b) | \berrors\. )"""
)
LEAVES = re.compile(r"\b(?:return|continue|break)\b|(?:^| )next(?: |$)(?!=)")
# Matches exceptions that serve as control flow, so swallowing one gets no warning.
_SIGNAL = re.compile(
    r"(?:Import|ModuleNotFound|(?<!\w)Load|NoClassDefFound)Error|[cC]ancell?ed"
    r"|Stop(?:Async)?Iteration|KeyboardInterrupt|GeneratorExit|ClassNotFound"
)
_ANY_ERROR = re.compile(r"^$|\b(?:(?:Base|Runtime)?Exception|StandardError|Throwable)\b")
_PASSES_ON = re.compile(
    r"(?i)err|exc|fail|\Brais|rais(?!e\b)|throw|retry|handle|report|should|expect|assert"
    r'|\b(?:ex?|t)\b|= f?""'
)
# Matches a value that says nothing about an error, such as None, 0 or an object with no error key.
_PLAIN_VALUE = r"""(?: None | nil | null | undefined | [Ff]alse | [Tt]rue | -?\d+ | "" | \[\]
    | Ok\(\(\)\) | \(?\{ (?!.*(?i:err|fail|message|\be\b)) [\w\s:,"]* (?:\}\)?)?
    | (?i:default|fallback)\w* | (?:[\w.]*(?:empty|of)\w*|list|dict|set|new\ \w+<>)\(\) )"""
_DROPS = re.compile(
    rf"""(?x) | pass | \.\.\. | \(\) | return | continue | break | next
    | (?:return\ |[\w.@]+\ =\ )? {_PLAIN_VALUE} (?:,\ {_PLAIN_VALUE})*"""
)
# Matches clean-up and parsing calls, whose errors are commonly ignored on purpose.
_OFTEN_FAILS = re.compile(r"(?i)cancel|close|destroy|abort|URL\(|parse|[de][en]code")
_REASON = re.compile(r"(?:#|//)(?: \S+){4}")
_WAITS = re.compile(r"(?:await )?[\w.]*[sS]leep[( ][^;]*")
_NEARBY = 60  # the lines to scan below an error handler, to keep long functions fast
_RETURN_ERRORS = ("go", "rust", "javascript")
# Matches code that checks or propagates a call's error: Go's `err :=`, or Rust's `?` or `unwrap`.
_CHECKED = re.compile(r"\berr :?= |\?(?:[;.,)]|$)|\.(?:unwrap|expect|all)\(", re.M)
_DISCARDED = re.compile(
    r"\b(?:_ :?= |drop\(|if let (?:Ok|Err)\()|\.(?:ok|unwrap_or\w*|allSettled)\(.*"
)


def handlers(excerpt: Excerpt) -> Iterator[Fact]:
    side = excerpt.side
    for handler in excerpt.constructs("handler"):
        caught, body = handler.parts.get("caught", ""), handler.parts.get("body", "").strip("{}; ")
        if _SIGNAL.search(caught) or not excerpt.holds(handler.lines):
            continue
        start, acts = handler.lines.start, without_logging(body)
        function = side.function_at(start)
        # A handler that only sleeps swallows the error, unless the function later raises.
        if function and _WAITS.fullmatch(acts):
            rest = range(start, function.lines.stop)[:_NEARBY]
            acts = acts if FAILS.search(excerpt.code(rest)) else ""
        returns_words = re.search(r"""(?:return|=) f?["'`]\w""", body)
        drops = bool(_DROPS.fullmatch(acts)) and not returns_words
        tried, name = _tried(excerpt, handler), function.name if function else ""
        # If the protected line is new too, the `try` may have been moved here from another file.
        is_all_new = side.changed_in(range(start - 1, start)) and not side.opposite(start)
        yield fact(
            excerpt,
            handler.lines,
            name or handler.text,
            kind="error-swallowed" if drops and _is_suspect(excerpt, handler, body) else "",
            identity=(name, tried, caught, squeezed(acts)),
            likeness=(side.hunk_of(handler.lines), caught, drops) if drops else None,
            trace=tried if is_all_new else "",
            detail=(caught, tried, drops, acts),
        )


def contrast(old: Fact, new: Fact) -> str | None:
    (old_caught, old_tried, dropped, did), (caught, tried, drops, does) = old.detail, new.detail
    if old_tried != tried:
        return None
    is_widened = _ANY_ERROR.search(caught) and not _ANY_ERROR.search(old_caught)
    passed_on, passes_on = (FAILS.search(x) or _PASSES_ON.search(x) for x in (did, does))
    only_tidies = FAILS.search(did) and words_in(does) < words_in(did) and not FAILS.search(does)
    stops_passing = only_tidies or (passed_on and (drops or not passes_on))
    is_lost = stops_passing or not (does or dropped) or (drops and is_widened)
    return "error-swallowed" if is_lost else ""


def discards(excerpt: Excerpt) -> Iterator[Fact]:
    """Find calls whose returned error used to be checked, and is now ignored."""
    for span, line in excerpt.changed_lines() if excerpt.side.language in _RETURN_ERRORS else ():
        is_bare = excerpt.side.language == "go" and re.fullmatch(r"[\w.]+\(.*\)", line)
        edit = excerpt.side.edit_at(span.start)
        is_old = line in edit.opposite.split("\n")
        if not (is_bare or _DISCARDED.search(line)) or len(edit.lines) > 6 or is_old:
            continue
        called = re.search(r"(?<![\w.:])[\w.:]+\(", _DISCARDED.sub(" ", line))
        # Warn about a bare Go call only if the old code assigned its result, as in `err := f()`.
        kept = "= " if is_bare else ""
        is_same = kept + called[0] in edit.opposite if called else len(edit.lines) == 1
        checks_less = len(_CHECKED.findall(edit.code)) < len(_CHECKED.findall(edit.opposite))
        was_returned = edit.opposite == f"return {line.removeprefix('_ = ')}"
        if (is_same and checks_less) or (was_returned and edit.code.endswith("return nil")):
            yield fact(excerpt, span, line, kind="error-swallowed", identity=line)


def _tried(excerpt: Excerpt, handler: Construct) -> str:
    """Return the last line of the code that this handler protects."""
    start = handler.lines.start
    own = re.split(r"\b(?:rescue|catch|except)\b|; err|err != nil|Err\(.*?\)", excerpt.line(start))
    inline = max(
        own[0].strip(" \t}).").removeprefix("if"), own[-1] if "if let" in own[0] else "", key=len
    )
    lines = [*excerpt.code(range(start - 3, start)).split("\n"), inline]
    return next((line.strip(" {=") for line in reversed(lines) if re.search(r"\w\w", line)), "")


def _is_suspect(excerpt: Excerpt, handler: Construct, body: str) -> bool:
    """Whether a handler that ignores its error deserves a warning; many do so on purpose."""
    side, start, caught = excerpt.side, handler.lines.start, handler.parts.get("caught", "")
    tried = _tried(excerpt, handler)
    if is_test(side.path):
        catches_failure = _ANY_ERROR.search(caught) or "Assertion" in caught
        return bool(catches_failure and re.match(r"(?:self\.|await )?(?:assert|expect)", tried))
    call = re.search(r"[\w.:]+\(", tried)
    was_there = squeezed(call[0] if call else tried) in squeezed(side.opposite(start))
    is_silent = without_logging(body) == without_strings(body)
    if side.language == "go":
        function = side.function_at(start)
        header = excerpt.line(function.header[-1]) if function else ""
        says_all_is_well = re.search(r"error\)? \{$", header)
        return is_silent and (not body or bool(says_all_is_well and body.startswith("return ")))
    if side.language == "rust":
        return "?" in side.opposite(start) and (was_there or handler.text.startswith("let Ok"))
    is_same_handler = not side.changed_in(range(start, start + 1))
    was_there = was_there or not (side.opposite(start) or side.changed_in(range(start - 1, start)))
    # A handler that only logs a warning or error does not count as hiding the error.
    gives_a_value = re.search(r"return [^\s;]|\b(?:false|nil)$", body)
    hides = is_silent or gives_a_value or re.search(r"print|\.debug\b", without_strings(body))
    gives_reason = any(_REASON.search(excerpt.line(n)) for n in handler.lines)
    is_excused = gives_reason or _OFTEN_FAILS.search(tried) or not _ANY_ERROR.search(caught)
    return (was_there and not is_same_handler) or bool(hides and not is_excused)
