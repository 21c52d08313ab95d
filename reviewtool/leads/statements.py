"""Reads straight-line code: the steps that a function gained, lost or edited."""

import re
from collections import Counter
from collections.abc import Iterator

from reviewtool.leads.contrasts import QUOTED_CHARS, as_it_is_now, edit_of, shared_start
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import is_comment, squeezed, without_comments, words_of
from reviewtool.syntax import Construct

# Imports, declarations, logging, errors passed on, and what `condition` speaks for.
_NO_STEP = re.compile(
    r"""(?x) (?:import|from|use|using|package|require\w*|autoload|mod|(?:export\ )?type
      | (?:\}\ ?)?(?:if|elif|elsif|else|unless|while|try|begin|except|catch|rescue))\b
    | (?:@\S+\ )*(?:[\w()]+\ ){0,4}(?:def|fn|func|function|class|module|interface|struct|enum)\s
    | export\ [{*] | .*\ =\ require\( | [\W_]*$ | (?!case|when)[\w\ ]+(?::\ [^=(]+)?$
    | \w?["']{3}
    | return\ .*\b(?:err|Errorf|Err)\b | Err\( | (?i:.{0,30}version\w*\ =\ ["'\d])
    | (?i:(?:[\w@]+[.:]+)*(?:_?log(?:ger|ging)?|console|warn\w*|debug|info|error|trace
      |e?print\w*|puts))\b(?!\ =)"""
)
_ANNOTATION = re.compile(r"^([\w. ]+): [^=]+ = ")
_RAISES = re.compile(r"(?:raise|throw|bail|panic)\b")
_CASE = re.compile(r"(?:case|when) (?!<-)|[\w:]+(?:\(.*\))?(?: if .*)? => ")
_TARGET = re.compile(r"[^(=]+ [:+|]?= ")
_VARIABLE = re.compile(r"[\w, ]+(?:: [^=]+)? :?= ")
_LOCAL = re.compile(r"[\w, {}()]+(?:: [^=]+)? :?= |for\b|return\b")


def statements(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    headers = {x.header.start: f"{x.name}(" for x in passage.declarations if not x.text}
    for each in passage.statements if passage.structure else _lines(passage):
        text = _ANNOTATION.sub(r"\1 = ", each.text.rstrip(";{: ")).replace(" .", ".")
        function, declared = each.function, [headers[n] for n in each.head if n in headers]
        if (declared and (each.head != each.lines or declared[0] in text)) or _NO_STEP.match(text):
            continue
        goes_with_its_function = side.name == "old" and not side.is_on_both_sides(function)
        yield fact(
            passage,
            each.head,
            shortened(text, QUOTED_CHARS),
            identity=squeezed(text),
            is_quiet=goes_with_its_function or bool(_RAISES.match(text)),
            traits=passage.traits(
                each,
                case=_CASE.match(text),
                loop=text.startswith("for"),
                local=_VARIABLE.match(text),
            ),
            code=text,
        )


def _lines(passage: Passage) -> Iterator[Construct]:
    """Where nothing is parsed, each changed line stands for a statement."""
    for number in passage.side.changed_in(range(passage.start, passage.start + len(passage.lines))):
        if not is_comment(line := passage.line(number)):
            span, text = range(number, number + 1), without_comments(line).strip()
            yield Construct("statement", text, {}, span, span, None, None)


def contrast(old: Fact, new: Fact) -> str | None:
    """Two are one statement if they share a target, or half of their words."""
    was, now = words_of(old.code), words_of(new.code)
    shared, target = (Counter(was) & Counter(now)).total(), _TARGET.match(old.code)
    is_like = 2 * shared >= max(len(was), len(now)) or shared == min(len(was), len(now)) > 1
    if was == now or not (is_like or (target and new.code.startswith(target[0]))):
        return "" if was == now else None
    if not (said := edit_of(old, new)).startswith(("gains ", "loses ")):
        return said
    head = re.split(r"[({[]| =|$", new.code[: shared_start(old.code, new.code)])[0]
    return f"{shortened(head, 24)} {said}" if len(head) > 4 else as_it_is_now(old, new)


def places(passage: Passage) -> Iterator[Fact]:
    """Each changed call in a function, with the last untouched statement before it."""
    last: dict[str, str] = {}
    for each in passage.statements:
        function, text = each.function.name if each.function else "", each.text.rstrip(";{: ")
        if not passage.side.changed_in(each.head):
            last[function] = text
        elif function and "(" in text and not (_NO_STEP.match(text) or _LOCAL.match(text)):
            yield fact(
                passage,
                each.head,
                shortened(text, 32),
                identity=(function, text, last.get(function)),
                key=text,
                detail=passage.line(each.head.start),
                is_quiet=not passage.side.is_on_both_sides(each.function),
                shown=f"after {shortened(last[function], 20)}" if function in last else "first",
                function=function,
                code=text,
            )


def reordering(old: Fact, new: Fact) -> str | None:
    if old.is_quiet or new.is_quiet:
        return ""
    if old.function != new.function:
        return f"{new.name} is now in {new.function}"
    return f"{new.name} now comes {new.shown}" if old.detail == new.detail else ""
