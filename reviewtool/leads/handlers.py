"""Reads what code does with an error, to find where one is dropped."""

import re
from collections.abc import Iterator

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import Passage, nearby
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import squeezed, without_strings, words_in
from reviewtool.syntax import Construct

FAILS = re.compile(
    r"\b(?:raise|fail(?= [\"A-Z])|throw|panic|bail"
    r"|unreachable|abort|[eE]xit|Fatal\w*|reject|Err(?=\())\b"
    r"|\breturn\b[^;]{0,120}(?:\berr(?:or|[A-Z]\w*)?\b|\bErr|Error(?:f|\b)|\berrors\.)"
    r"|\b(?:next|cb|callback|done)\((?:e|err|error)\)"
)
LEAVES = re.compile(r"\b(?:return|continue|break)\b|(?:^| )next(?: |$)(?!=)")
_LOGGING = re.compile(
    r"(?i)(?:[\w@]+(?:\.|::))*(?:_?log(?:f|ger|ging)?|slog|console|warn\w*|debug|info|trace|error(?=!)"
    r"|(?:fmt\.f?|e)?print\w*|puts)\b(?!\.Fatal)[\w.:!]*"
    r"(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)| (?:\"\"|[\w.]+$))"
)
# These steer a program and report no fault.
_SIGNAL = re.compile(
    r"(?:Import|ModuleNotFound|(?<!\w)Load|Cancelled|NoClassDefFound)Error|Stop(?:Async)?Iteration"
    r"|KeyboardInterrupt|GeneratorExit|ClassNotFound"
)
_ANY_ERROR = re.compile(r"^$|\b(?:(?:Base|Runtime)?Exception|StandardError|Throwable)\b")
_WAITS = re.compile(r"(?:await )?[\w.:]*(?:[sS]leep|delay)[ (][^;]*")
_PASSES_ON = re.compile(r'(?i)err|exc|fail|rais|throw|retry|handle|report|\b(?:ex?|t)\b|= f?""')
_NOTHING = re.compile(r"(?:pass|\.\.\.|nil|null|undefined|\(\))?")
_PLAIN_VALUE = (
    r"(?:None|nil|null|undefined|[Ff]alse|[Tt]rue|-?\d+|\"\"|\[\]|\{\}?|\(\{\}\)|Ok\(\(\)\)"
    r"|\(?\{(?!.*(?i:err|fail|message|\be\b))[\w\s:,\"]+(?:\}\))?"
    r"|(?i:default|fallback)\w*|(?:[\w.]*(?:empty|of)\w*|list|dict|set|new \w+<>)\(\))"
)
_FALLS_BACK = re.compile(
    rf"(?:return|continue|break|next|(?:return |[\w.@]+ = )?{_PLAIN_VALUE}(?:, {_PLAIN_VALUE})*)"
)


def without_logging(body: str) -> str:
    return _LOGGING.sub("", without_strings(body)).strip("{}; ")


def handlers(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for handler in passage.constructs("handler"):
        caught, body = handler.parts.get("caught", ""), handler.parts.get("body", "").strip("{}; ")
        if _SIGNAL.search(caught) or not passage.holds(handler.lines):
            continue
        start, acts = handler.lines.start, without_logging(body)
        function = side.function_at(start)
        # Waiting to try again drops the last error, unless the function goes on to fail.
        if function and _WAITS.fullmatch(acts):
            acts = acts if FAILS.search(passage.code(nearby(function.lines, start))) else ""
        returns_words = re.search(r"""(?:return|=) f?["'`]\w""", body)
        drops = bool(_NOTHING.fullmatch(acts) or _FALLS_BACK.fullmatch(acts)) and not returns_words
        tried, name = _tried(passage, handler), function.name if function else ""
        # If what it tries is new here too, both may have come from another file.
        is_all_new = side.changed_in(range(start - 1, start)) and not side.opposite(start)
        yield fact(
            passage,
            handler.lines,
            name or shortened(handler.text),
            kind="error-swallowed" if drops and _is_suspect(passage, handler, body) else "",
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
    only_tidies = words_in(does) < words_in(did) and not FAILS.search(does)
    goes_on = drops or only_tidies or not (FAILS.search(does) or _PASSES_ON.search(does))
    is_emptied = not (does or dropped)
    is_lost = is_emptied or (drops and is_widened) or (FAILS.search(did) and goes_on)
    return "error-swallowed" if is_lost else ""


def _tried(passage: Passage, handler: Construct) -> str:
    """The last line of the code whose error it handles."""
    start = handler.lines.start
    own = re.split(r"\b(?:rescue|catch|except)\b|; err|err != nil|Err\(.*?\)", passage.line(start))
    inline = max(
        own[0].strip(" \t}).").removeprefix("if"), own[-1] if "if let" in own[0] else "", key=len
    )
    lines = [*passage.code(range(start - 3, start)).split("\n"), inline]
    return next((line.strip(" {=") for line in reversed(lines) if re.search(r"\w\w", line)), "")


def _is_suspect(passage: Passage, handler: Construct, body: str) -> bool:
    """New code often has reason to log an error and go on, or to ignore one that it names."""
    side, start, caught = passage.side, handler.lines.start, handler.parts.get("caught", "")
    tried = _tried(passage, handler)
    if is_test(side.path):
        catches_failure = _ANY_ERROR.search(caught) or "Assertion" in caught
        return bool(catches_failure and re.match(r"(?:self\.|await )?(?:assert|expect)", tried))
    call = re.search(r"[\w.:]+\(", tried)
    was_there = squeezed(call[0] if call else tried) in squeezed(side.opposite(start))
    is_silent = without_logging(body) == without_strings(body)
    if side.language == "go":
        function = side.function_at(start)
        header = passage.line(function.header[-1]) if function else ""
        says_all_is_well = re.search(r"error\)? \{$", header)
        return is_silent and (not body or bool(says_all_is_well and body.startswith("return ")))
    if side.language == "rust":
        return "?" in side.opposite(start) and (was_there or handler.text.startswith("let Ok"))
    is_same_handler = not side.changed_in(range(start, start + 1))
    was_there = was_there or not (side.opposite(start) or side.changed_in(range(start - 1, start)))
    # Logging alone is common in JavaScript, where every handler catches everything.
    gives_a_value = re.search(r"return [^\s;]|\b(?:false|nil)$", body)
    hides = is_silent or gives_a_value or re.search(r"print|\.debug\b", without_strings(body))
    return (was_there and not is_same_handler) or bool(hides and _ANY_ERROR.search(caught))
