"""Splits a line into tokens for a word diff, in any writing system.

A token is a word, a run of white space or a symbol. In a script without spaces, such as Chinese, it
is one character. A grapheme is never split.
"""

import re
import unicodedata
from functools import lru_cache

_ASCII_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
# Matches one token in text whose characters were replaced with their class letters from `_role`.
_TOKEN = re.compile(r"w[wmj]*|s+|(?:ff|.)(?:m|j[uo]?)*")

# Matches the Unicode names of letters in scripts that put no spaces between words.
_UNSPACED = re.compile(
    "CJK|IDEOGRAPHIC|HIRAGANA|(?:HALFWIDTH )?KATAKANA|BOPOMOFO|YI |THAI|LAO|KHMER|MYANMAR|TIBETAN"
    "|(?:NEW )?TAI |JAVANESE|BALINESE"
)
# The zero-width joiner, and the signs that stack Khmer and Burmese consonants.
_JOINERS = "\u200d\u17d2\u1039"
# Characters that attach to the previous character, though Unicode does not class them as marks: the
# non-joiner, Thai and Lao "am", half-width voicing, skin tones and flag tags.
_CLINGING = re.compile("[\u200c\u0e33\u0eb3\uff9e\uff9f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")


def tokens_of(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    roles = "".join(map(_role, text))
    return [text[token.start() : token.end()] for token in _TOKEN.finditer(roles)]


def is_unspaced(token: str) -> bool:
    return _role(token[0]) == "u"


@lru_cache(8_192)
def _role(character: str) -> str:
    """Return the character's class, for splitting a line into words.

    The classes are j (joiner), m (combining mark), f (half of a flag emoji), s (space), u (letter
    of a script without spaces), w (other word character) and o (other).
    """
    if character in _JOINERS:
        return "j"
    if unicodedata.category(character).startswith("M") or _CLINGING.match(character):
        return "m"
    if "\U0001f1e6" <= character <= "\U0001f1ff":
        return "f"
    if character.isspace():
        return "s"
    if character.isalnum() or character == "_":
        return "u" if _UNSPACED.match(unicodedata.name(character, "")) else "w"
    return "o"
