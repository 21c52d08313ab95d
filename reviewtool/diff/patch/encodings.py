"""Detects a file's text encoding, and writes the notes that tell the reviewer about it."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from reviewtool.base.text import WESTERN, decode_line, encoding_of, guess_encoding, is_utf8

_SNIFFED_BYTES = 8_000  # git calls a file binary if it finds a zero byte within this many bytes
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19]")
_NAMES = {
    "euc_jis_2004": "EUC-JP",
    "cp932": "Shift_JIS",
    "cp949": "EUC-KR",
    "cp874": "Windows-874",
    "big5hkscs": "Big5",
}


class Encodings(Struct, frozen=True):
    """The encodings of a file's old and new version, used only for lines that are not UTF-8."""

    old: str = WESTERN
    new: str = WESTERN


class Unicode(Struct, frozen=True):
    data: bytes  # the file's content, converted to UTF-8 if it was UTF-16 or UTF-32
    was: str | None = None


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SNIFFED_BYTES]


def as_lines(data: bytes, declared: str | None = None) -> Unicode | None:
    """Convert UTF-16 and UTF-32 to UTF-8, and leave other text alone. None if it is binary."""
    form = encoding_of(data)
    if not form.startswith(("utf-16", "utf-32")) and is_binary(data):
        form = _known(declared) or form
    if form.startswith(("utf-16", "utf-32")):
        with suppress(UnicodeError):
            text = data.decode(form)
            # Almost any bytes decode as UTF-16, so require a byte-order mark or a newline.
            if (form in ("utf-16", "utf-32") or "\n" in text) and not _CONTROLS.search(text):
                return Unicode(text.encode(), form)
    has_stray_zeros = data.count(0) * 20 < len(data) and b"\n" in data and is_utf8(data)
    return Unicode(data) if has_stray_zeros or not is_binary(data) else None


def choose_encodings(
    old: bytes, new: bytes, declared: str | None = None
) -> tuple[Encodings, tuple[str, ...]]:
    """Return the encodings of a file's old and new bytes, and notes on them for the reviewer."""
    before, after = _legacy_lines(old), _legacy_lines(new)
    if not before and not after:
        return Encodings(), ()
    if (known := _known(declared)) and not known.startswith(("utf-16", "utf-32")):
        encodings, why = Encodings(known, known), "as .gitattributes says"
    else:
        encodings, why = _guessed(before, after), "which is a guess"
        if declared:
            why += f"; the `{declared}` in .gitattributes does not fit"
    name = name_of(encodings.new)
    notes = [f"Not UTF-8: read as {name}, {why}"]
    old_name = name_of(encodings.old) if before else "UTF-8"
    new_name = name if after else "UTF-8"
    if old_name != new_name and not old.isascii() and not new.isascii():
        notes.append(f"Encoding changed from {old_name} to {new_name}")
    return encodings, tuple(notes)


def wide_notes(old: Unicode | None, new: Unicode | None) -> Iterator[str]:
    """Yield a note for the reviewer if either side was UTF-16 or UTF-32."""
    forms = [name_of(side.was or "utf-8") for side in (old, new) if side]
    if len(set(forms)) > 1:
        yield f"Encoding changed from {forms[0]} to {forms[1]}"
    elif forms[0] != "UTF-8":
        yield f"Not UTF-8: read as {forms[0]}"


def name_of(codec: str) -> str:
    return _NAMES.get(codec) or re.sub("^CP(?=125)", "Windows-", codec.upper().replace("_", "-"))


def _guessed(before: list[bytes], after: list[bytes]) -> Encodings:
    # Separate guesses for the old and new lines often differ by chance. So assume that the encoding
    # changed only if some old line and some new line then decode to the same text.
    if before and after and set(before).isdisjoint(after):
        old, new = (guess_encoding(b"\n".join(lines)) for lines in (before, after))
        spelled = {decode_line(line, old) for line in before}
        if any(decode_line(line, new) in spelled for line in after):
            return Encodings(old, new)
    both = guess_encoding(b"\n".join(dict.fromkeys([*after, *before])))
    return Encodings(both, both)


def _legacy_lines(data: bytes) -> list[bytes]:
    lines = () if is_utf8(data) else data.split(b"\n")
    return [line.removesuffix(b"\r") for line in lines if not is_utf8(line)]


def _known(declared: str | None) -> str | None:
    """The canonical name of a declared encoding. None if it is not a real character set."""
    with suppress(LookupError, ValueError):
        if b"\\n\xff\xff".decode(declared or "?", "backslashreplace").count("\n") == 0:
            return codecs.lookup(declared or "?").name
    return None
