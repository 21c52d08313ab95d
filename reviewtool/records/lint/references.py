"""Lint rules for quiz text that refers to options by position, though options are shuffled."""

import re

from reviewtool.records.lint.question_text import READ_CHARS, without_code
from reviewtool.records.question import DiagramQuestion, OptionsQuestion

_OPTIONS = r"(?:options|answers|choices|statements)"
_ALL_OR_NONE = re.compile(
    r"\b(?:all|none|both|neither|any|either) (?:of )?(?:the |these )?"
    rf"(?:{_OPTIONS} )?(?:listed )?(?:above|below)\b(?! (?:the|an?|it|its|this|that|zero|\d+)\b)"
    r"|^\W*(?:all|none|both|neither) of "
    rf"(?:(?:these|those|them|the others)(?: {_OPTIONS})?|the (?:other |listed )?{_OPTIONS})"
    r"(?: (?:is|are) (?:right|correct|true))?\W*$",
    re.I,
)
# Matches options like "None of them", which are allowed: they can answer "Which callers break?".
_PLAIN_COUNT = re.compile(r"\W*\w+ of them\W*", re.I)

_NOUN = r"(?i:option|choice|answer|distractor|diagram)"
_LETTER = r"(?:[A-H]|\([A-Ha-h]\))(?![\w+#/-])"
_ORDINAL = r"(?i:first|second|third|fourth|fifth|sixth|seventh|eighth|last|1st|2nd|3rd|[4-8]th)"
_NEIGHBOUR = r"(?i:previous|preceding|next|top|bottom|middle)"
_VERDICT = r"(?:is|are|would be) (?:the )?(?:right|wrong|correct|incorrect|tempting)\b"
# A lookahead that skips phrases like "the last option wins", which are about command-line options.
_OF_A_PROGRAM = r"(?! (?:wins|passed|given|parsed|set|that|on|in|of|to|overrides|takes)\b)"
_BY_POSITION = re.compile(
    r"\b(?:"
    + "|".join(
        (
            rf"{_NOUN}s? {_LETTER}",
            r"(?i:option|choice|diagram)s? (?:[b-h]|#?[0-8]|one|two|three|four)\b(?![-.,]?\w)",
            rf"(?i:answer)s? #?[0-8] {_VERDICT}",
            rf"(?i:answer) is {_LETTER}",
            rf"(?:{_ORDINAL}|{_NEIGHBOUR}) (?:two |three )?(?:option|diagram|distractor)s?\b"
            + _OF_A_PROGRAM,
            rf"{_ORDINAL} (?:two |three )?(?:(?:answer|choice|one)s? )?{_VERDICT}",
            r"(?i:option|choice|answer) (?:above|below)\b(?! (?:the|an?|\d+)\b)",
            rf"[A-H] {_VERDICT}",
        )
    )
    + ")"
)
_OTHER_LETTERS = re.compile(
    rf"(?i:both |only |either |neither )?{_LETTER}(?:(?:,|,? (?:and|or|nor|&)) {_LETTER})+"
    rf"(?: only| {_VERDICT})?\.?|(?i:same as) (?:{_LETTER}|(?:the )?above).*"
)
_LABEL = re.compile(r"\(?([A-Ha-h1-8])[.):] ")


def all_or_none(question: OptionsQuestion) -> str | None:
    for index, option in enumerate(question.options):
        text = " ".join(without_code(option[:READ_CHARS]).split())
        if (match := _ALL_OR_NONE.search(text)) and not _PLAIN_COUNT.fullmatch(text):
            return (
                f'Option {index} says "{match[0][:60]}", which can be settled by elimination and '
                "means nothing once shuffled. Replace it with a claim about the code."
            )
    return None


def option_position(question: OptionsQuestion) -> str | None:
    texts = {"The prompt": question.prompt, "`why`": question.why}
    if not isinstance(question, DiagramQuestion):
        if _labelled(question.options):
            return "The options carry letters or numbers, but are shuffled. Remove the labels."
        texts |= {f"Option {n}": text[:READ_CHARS] for n, text in enumerate(question.options)}
    # If the prompt itself names things A and B, those letters do not refer to options.
    named = re.search(r"\b[B-H]\b", question.prompt)
    for place, text in texts.items():
        plain = " ".join(without_code(text).replace("*", "").split())
        match = _BY_POSITION.search(plain) or (None if named else _OTHER_LETTERS.fullmatch(plain))
        if match:
            return (
                f'{place} says "{match[0][:60]}", but the options are shuffled and have no '
                "letters. Name the option by what it says."
            )
    return None


def _labelled(options: tuple[str, ...]) -> bool:
    labels = "".join(match[1].lower() for option in options if (match := _LABEL.match(option)))
    return labels in ("abcdefgh"[: len(options)], "12345678"[: len(options)])
