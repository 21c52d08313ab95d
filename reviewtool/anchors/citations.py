"""Checks that the lines and quote which a comment cites exist in the file's text."""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.passages import occurrences
from reviewtool.anchors.quotes import TextRange, find_quote
from reviewtool.base.text import counted
from reviewtool.diff.change import UNKNOWN_LINE, FileDiff, Text
from reviewtool.diff.compare import without_whitespace

_PLACES_WEIGHED = 100


class FalseClaim(Exception):
    """Raised when a comment cites a line or quote that is not there. The message says why."""


def cited_span(anchor: Anchor, file: FileDiff, text: Text, picked: bool) -> tuple[TextRange, bool]:
    """Return (cited range, True if the quote was not at the given lines), or raise FalseClaim."""
    cited = _as_cited(anchor)
    if anchor.quote is not None:
        return _quoted_span(anchor, anchor.quote, cited, text)
    if cited is None:
        raise FalseClaim("Cites neither a line nor a quote.")
    if problem := _missing_lines(anchor, cited, text) or _missing_columns(cited, text):
        raise FalseClaim(problem)
    if not picked and not _touches_hunk(anchor, cited, file):
        raise FalseClaim(f"Cites {_named(cited)}, away from every change, and gives no quote.")
    if anchor.kind == "text" and cited.from_col is None:
        cited = replace(cited, from_col=0, to_col=len(text.lines[cited.to_line - 1]))
    return cited, False


def whole_lines_span(anchor: Anchor, original: Sequence[str], text: Text) -> tuple[TextRange, bool]:
    """Return (where the lines `original` are in `text`, True if `anchor` misnumbered them)."""
    places = [TextRange(i + 1, i + len(original)) for i in occurrences(original, text.lines)]
    cited = _as_cited(anchor)
    for place in places:
        if cited and place.from_line == cited.from_line:
            return place, cited.to_line not in (place.from_line, place.to_line)
    if not places and (problem := _near_miss(anchor, original, text)):
        raise FalseClaim(problem)
    return _only_place(anchor, "The original", places, text), cited is not None


def _as_cited(anchor: Anchor) -> TextRange | None:
    if anchor.from_line is None:
        return None
    columns = (anchor.from_col, anchor.to_col) if anchor.kind == "text" else (None, None)
    return TextRange(anchor.from_line, anchor.to_line or anchor.from_line, *columns)


def _quoted_span(
    anchor: Anchor, quote: str, cited: TextRange | None, text: Text
) -> tuple[TextRange, bool]:
    if cited and not _missing_lines(anchor, cited, text):
        lines = text.lines[cited.from_line - 1 : cited.to_line]
        if found := next(find_quote(quote, lines, anchor.side, cited.from_line), None):
            if anchor.kind != "text" or _columns_agree(cited, quote, text):
                return cited, False
            return found, cited.from_col is not None
    places = list(islice(find_quote(quote, text.lines, anchor.side), _PLACES_WEIGHED))
    if anchor.kind != "text":
        places = [TextRange(place.from_line, place.to_line) for place in places]
        if len(places) < _PLACES_WEIGHED:
            places = list(dict.fromkeys(places))
    return _only_place(anchor, "The quote", places, text), cited is not None


def _only_place(anchor: Anchor, subject: str, places: list[TextRange], text: Text) -> TextRange:
    if len(places) == 1:
        return places[0]
    cited = _as_cited(anchor)
    where = f"the {anchor.side} side of this file" if text.complete else "what the patch shows"
    if places:
        some = f"stands more than once (lines {places[0].from_line} and {places[1].from_line})"
        if cited:
            raise FalseClaim(f"{subject} is not at {_named(cited)}, and {some}.")
        raise FalseClaim(f"{subject} {some}, and no line number says which is meant.")
    if cited:
        raise FalseClaim(
            _missing_lines(anchor, cited, text)
            or f"{subject} is not at {_named(cited)}, nor anywhere else in {where}."
        )
    raise FalseClaim(f"{subject} is nowhere in {where}.")


def _near_miss(anchor: Anchor, original: Sequence[str], text: Text) -> str | None:
    found = list(islice(find_quote("\n".join(original), text.lines, "new"), _PLACES_WEIGHED))
    if not found:
        return None
    place = min(found, key=lambda span: abs(span.from_line - (anchor.from_line or 0)))
    standing = "".join(text.lines[place.from_line - 1 : place.to_line])
    if len(without_whitespace(standing)) > len(without_whitespace("".join(original))):
        return f"The original is only part of {_named(place)}, but must be whole lines."
    return f"The original differs from {_named(place)} in indentation, spacing or diff signs."


def _missing_lines(anchor: Anchor, span: TextRange, text: Text) -> str | None:
    is_past_end = span.to_line > len(text.lines)
    if is_past_end and text.complete:
        subject = "this file has" if anchor.side == "new" else "the old side of this file has"
        return f"Cites {_named(span)}, but {subject} {counted(len(text.lines), 'line')}."
    if is_past_end or UNKNOWN_LINE in text.lines[span.from_line - 1 : span.to_line]:
        what = "it" if span.from_line == span.to_line else "all of them"
        return f"Cites {_named(span)}, but the patch does not show {what}."
    return None


def _missing_columns(span: TextRange, text: Text) -> str | None:
    for number, column in ((span.from_line, span.from_col), (span.to_line, span.to_col)):
        length = len(text.lines[number - 1])
        if column is not None and column > length:
            has = counted(length, "character")
            return f"Cites column {column} of line {number}, but that line has {has}."
    return None


def _columns_agree(span: TextRange, quote: str, text: Text) -> bool:
    if span.from_col is None or _missing_columns(span, text):
        return False
    lines = list(text.lines[span.from_line - 1 : span.to_line])
    lines[-1] = lines[-1][: span.to_col]
    lines[0] = lines[0][span.from_col :]
    marked, quoted = without_whitespace("".join(lines)), without_whitespace(quote)
    return bool(marked) and (quoted in marked or marked in quoted)


def _touches_hunk(anchor: Anchor, span: TextRange, file: FileDiff) -> bool:
    for hunk in file.hunks:
        lines = hunk.indexes(anchor.side)
        # A hunk with no lines on the cited side (old or new) counts as the two lines around it.
        first, last = (lines.start + 1, lines.stop) if lines else (lines.start, lines.start + 1)
        if span.from_line <= last and first <= span.to_line:
            return True
    return False


def _named(span: TextRange) -> str:
    first, last = span.from_line, span.to_line
    return f"line {first}" if first == last else f"lines {first}–{last}"
