"""Renders one line of code as HTML, with colours, changed words and invisible characters shown."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from markupsafe import Markup

from reviewtool.base import limits
from reviewtool.base.text import BIDI_CONTROLS
from reviewtool.diff.change import Side
from reviewtool.diff.cuts import Cut, cuts_in

Piece = tuple[str, str]
Mark = tuple[int, int, str]  # A range to highlight in a line: start, end and CSS class.

_HIDDEN = re.compile(f"[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028\u2029\u2060\ufeff{BIDI_CONTROLS}]")
_BREAK_AFTER = re.compile(r"(?<=[(\[{,])(?=[^\s)\]}])|(?<=[\w)\]])(?=\.[A-Za-z_])")
_MARKS = ("word", "quoted")
# The placeholder for text omitted from a long line. `data-size` is the omitted length.
_CUT = Markup('<span class="cut" data-size="{size}" data-note="… {note}"></span>')
_CUT_BUTTON = Markup(
    '<button type="button" class="cut" data-size="{size}" data-note="… {note} · Show"'
    ' aria-label="Show {note}" data-open="{line}-{line}" data-side="{side}"></button>'
)
_FITS_A_PHONE = 32
_TAB = 4
_DEEPEST_HANG = 16


def cut_html(text: str, spans: Sequence[Mark], opens: tuple[Side, int] | None) -> Markup:
    """Render a very long line as HTML, leaving out text that is far from any highlighted range.

    Given the line's side and number in `opens`, each gap is a button that shows the whole line.
    """
    changes, cited = ([(a, b) for a, b, mark in spans if mark == name] for name in _MARKS)
    html, at = [], 0
    for cut in (*cuts_in(text, changes, cited), Cut(len(text), len(text), "")):
        moved = [(start - at, end - at, mark) for start, end, mark in spans]
        html.append(line_html(text[at : cut.start], None, moved))
        if cut.note:
            side, line = opens or ("", 0)
            tag = _CUT_BUTTON if opens else _CUT
            html.append(tag.format(note=cut.note, size=cut.end - cut.start, side=side, line=line))
        at = cut.end
    return Markup().join(html)


def line_html(text: str, pieces: Sequence[Piece] | None, spans: Sequence[Mark] = ()) -> Markup:
    if pieces is None or "".join(piece for _, piece in pieces) != text:
        pieces = [("", text)]
    wraps = _FITS_A_PHONE < len(text) <= limits.SHOWN_LINE_CHARS
    breaks = {match.start() for match in _BREAK_AFTER.finditer(text)} if wraps else set()
    edges = breaks.union(*((start, end) for start, end, _ in spans))
    html = []
    for start, name, part in _split(pieces, sorted(edges)):
        names = " ".join([name, *(mark for a, b, mark in spans if a <= start < b)]).strip()
        # Escape after splitting, so that no split falls inside an entity such as &amp;.
        safe = _HIDDEN.sub(spelled_out, escape(part, quote=False))
        html.append("<wbr>" if start in breaks else "")
        html.append(f'<span class="{names}">{safe}</span>' if names else safe)
    return Markup("".join(html))


def hang(text: str) -> int:
    """Return how many columns to indent the continuation of this line if it wraps."""
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    return min(len(indent.expandtabs(_TAB)), _DEEPEST_HANG) if len(text) > 20 else 0


def _split(pieces: Sequence[Piece], edges: list[int]) -> Iterator[tuple[int, str, str]]:
    start, index = 0, 0
    for name, text in pieces:
        end, cuts = start + len(text), [start]
        while index < len(edges) and edges[index] < end:
            cuts += [edges[index]] if edges[index] > start else []
            index += 1
        for left, right in pairwise([*cuts, end]):
            yield left, name, text[left - start : right - start]
        start = end


def spelled_out(match: re.Match[str]) -> str:
    # Use one placeholder for one invisible character, so that column offsets stay correct.
    return f'<span class="hidden-char" data-note="U+{ord(match[0]):04X}">\ufffd</span>'
