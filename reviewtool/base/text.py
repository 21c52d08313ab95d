"""Decodes text in any common encoding, and makes text safe to print."""

import json
import re

from reviewtool.base.errors import BadInput

WESTERN = "cp1252"
_LEGACY = (
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# chardet's guess is ignored below this confidence, where it mistakes Western accents for another
# alphabet. A guess of Chinese, Japanese or Korean is trusted at any confidence.
_SURE = 0.2
BIDI_CONTROLS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_UNPRINTABLE = re.compile(f"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff{BIDI_CONTROLS}]")


def encoding_of(data: bytes) -> str:
    """Detect UTF-8, UTF-16 or UTF-32 from the first bytes. The default is UTF-8."""
    return json.detect_encoding(data)


def guess_encoding(data: bytes) -> str:
    """Guesses the encoding of non-Unicode text. Callers must tell the user that it is a guess."""
    import chardet

    guess = chardet.detect(data, include_encodings=_LEGACY, compat_names=False)
    is_sure = guess["confidence"] >= _SURE or guess["language"] in ("ja", "ko", "zh")
    return str((is_sure and guess["encoding"]) or WESTERN)


def is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def decode_line(line: bytes, legacy: str = WESTERN) -> str:
    """Decode a line as UTF-8 if it is valid, and else as `legacy`. Bad bytes become escapes."""
    return line.decode("utf-8" if is_utf8(line) else legacy, "backslashreplace")


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or UTF-32 and normalise line ends to LF, or raise BadInput."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f"{name} is not UTF-8 or UTF-16 text (line {line}). Save it as UTF-8."
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Replace terminal control and bidirectional characters with a visible `<U+XXXX>`."""
    return _UNPRINTABLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
