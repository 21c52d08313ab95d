"""Lint rules for a right answer that stands out by its wording."""

import re

from reviewtool.records.lint.question_text import (
    CODE,
    CODE_BLOCK,
    READ_CHARS,
    key_and_wrong,
    quoted,
    without_code,
)
from reviewtool.records.question import ChoiceQuestion, DiagramQuestion, OptionsQuestion

# Warn if the right option repeats this many more of the question's words than any wrong one does.
ECHO_WEIGHT = 3
RARE_WORD_LETTERS = 10

_TOKEN = re.compile(r"\w+|\S")
_VERBATIM = re.compile(rf"""({CODE.pattern}|"[^"]*"|(?<!\w)'[^']*')""", re.S)
# Matches filler words, which are ignored when checking whether two options say the same thing.
_FILLER = re.compile(
    r"\b(?:the|an?(?= \w\w)|that|will|simply|just|actually|really|basically) "
    r"|\b(?:is|are|be|gets?) (?=(?:\w+ )?(?:\w+e[dn]|sent|kept|lost|thrown|run|made|set)\b)"
    r"|\*\*(?=[a-z])|(?<=[a-z])\*\*|(?<=[a-z]),(?= )",
    re.I,
)
_SPELLINGS = (
    (r"\b(?:can't|cannot)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"\b([Ii]t)'s\b", r"\1 is"),
    (r"\b(?:two|2) times\b", "twice"),
)
_COMMON_WORDS = """
    about after again all also and any are because been before being both but call called calls can
    case change changed changes code could does each else every file for from function get gets
    had happen happens has have here how into its just line lines make makes may method more most
    must new next not now off old once one only other out over return returned returns same should
    some still such than that the their them then there these they this those time times two under
    until use used uses using value was were what when where which while who why will with without
    would you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_ABSOLUTE = re.compile(
    r"\b(?:always|never|completely|entirely|totally|absolutely|impossible|guarantee[sd]?|forever"
    r"|whatsoever|without exception|no matter|under no|(?:in|under) (?:all|every|any) "
    r"(?:cases?|circumstances|conditions|situations?))\b",
    re.I,
)
# The lint warning that only wrong options say "always" or "never" is skipped if the right option
# has one of these words, since it then sounds just as absolute.
_SWEEPING = re.compile(r"\b(?:all|every\w*|none|nothing)\b", re.I)


def near_duplicate(question: OptionsQuestion) -> str | None:
    seen: dict[tuple[str, ...], int] = {}
    for index, option in enumerate(question.options):
        claim = _drawing(option) if isinstance(question, DiagramQuestion) else _claim(option)
        if (first := seen.setdefault(claim, index)) != index:
            return (
                f"Options {first} and {index} say the same thing, so both are right or both can "
                "be ruled out. Replace one with a different claim."
            )
    return None


def _drawing(source: str) -> tuple[str, ...]:
    lines = ("".join(line.split()) for line in re.split(r"[;\n]", source))
    return tuple(line for line in lines if line and not line.startswith("%%"))


def _claim(option: str) -> tuple[str, ...]:
    """Normalise an option by dropping filler words, so that duplicates compare equal."""
    text = re.sub(r"(?<=[\w`)*])\.$", "", option.strip())
    if len(text) > READ_CHARS or " " not in text:
        return (text.strip("`"),)
    text = text.replace("’", "'")
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    claim: list[str] = []
    for index, part in enumerate(_VERBATIM.split(text)):
        if index % 2:
            claim.append(part.strip("`"))
        else:
            words = _TOKEN.findall(_FILLER.sub(" ", part.replace("\n", " ")))
            claim += [word.lower() if word[1:].islower() else word for word in words]
    return tuple(claim)


def echoed_words(question: ChoiceQuestion) -> str | None:
    asked = _uncommon_words(CODE_BLOCK.sub(" ", question.prompt))
    key, wrong = key_and_wrong(question)
    in_key = asked.keys() & _uncommon_words(key)
    in_wrong = [asked.keys() & _uncommon_words(option) for option in wrong]
    only_in_key = [word for stem, word in asked.items() if stem in in_key.difference(*in_wrong)]
    rival = max(sum(_weight(asked[stem]) for stem in stems - in_key) for stems in in_wrong)
    if sum(map(_weight, only_in_key)) - rival < ECHO_WEIGHT:
        return None
    return (
        f"Only the right option repeats the prompt's {quoted(only_in_key)}. Use those words in "
        "the wrong options too, or reword the right one."
    )


def _uncommon_words(text: str) -> dict[str, str]:
    words = re.findall(r"\b[^\W\d]\w{2,}", text[:READ_CHARS])
    return {_stem(word.lower()): word for word in words if word.lower() not in _COMMON}


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ie[sd]|e[sd]|(?<!s)s|[ey])$", "", word)


def _weight(word: str) -> int:
    return 2 if len(word) >= RARE_WORD_LETTERS else 1


def absolutes(question: ChoiceQuestion) -> str | None:
    key, wrong = key_and_wrong(question)
    key, *wrong = (without_code(option[:READ_CHARS]) for option in (key, *wrong))
    found = [match[0].lower() for option in wrong if (match := _ABSOLUTE.search(option))]
    if len(found) < max(2, len(wrong) / 2) or _ABSOLUTE.search(key) or _SWEEPING.search(key):
        return None
    return (
        f"Only wrong options use absolutes ({quoted(found)}), which readers learn to rule out. "
        "Make them as measured as the right one."
    )
