"""Formats moved code for the `diff` command: one-line summaries of moves, counts, and JSON."""

from reviewtool.base.text import counted
from reviewtool.diff.change import Side, other_side
from reviewtool.diff.moves.folds import Fold
from reviewtool.diff.moves.move import LineRange, Move, Tally
from reviewtool.leads.refactor import Refactor
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.terms import gist, one_line

LEGEND = (
    "~ stands for moved lines, which can be cited by the numbers that it gives. Edits to them are\n"
    "shown where they arrived; an old number in brackets is a line of the file that they left.\n"
    "`reviewtool diff --full PATH` writes them out."
)
_HEADING_CHARS = 60
_MENTIONS = 30


def fold_row(fold: Fold) -> str:
    row = _journey(fold.move, fold.side, LineRange("", fold.first, fold.last), fold.other)
    if fold.side == "old" and fold.move.edit_count:
        row += f", with {counted(fold.move.edit_count, 'edit')} shown there"
    return f"{row}: {one_line(gist(fold.heading, _HEADING_CHARS))}" if fold.heading else row


def arrival_row(move: Move) -> str:
    """Returns the line that says where moved code came from, printed just above that code."""
    return f"{_journey(move, 'new', move.target, move.source)}, as follows"


def tally_words(tally: Tally) -> list[str]:
    moved = [f"+{tally.moved_in}"] * bool(tally.moved_in)
    moved += [f"-{tally.moved_out}"] * bool(tally.moved_out)
    edits = [f"{counted(tally.edits, 'edit')} in moved code"] if tally.edits else []
    return [f"of which {' '.join(moved)} only moved", *edits] if moved else []


def refactor_rows(refactor: Refactor | None) -> list[str]:
    if refactor is None:
        return []
    rows = [f"\n{refactor.headline}"]
    for title, mentions in refactor.lists.items():
        for each in mentions[:_MENTIONS]:
            place = f"{each.file}:{each.line}{' (old)' if each.side == 'old' else ''}"
            rows.append(one_line(f"  {title}: {each.label}  {place}"))
        if len(mentions) > _MENTIONS:
            rows.append(f"  {title}: {len(mentions) - _MENTIONS:,} more")
    return [*rows, f"  {refactor.outside}"] if refactor.outside else rows


def move_json(move: Move) -> Json:
    return {
        "from": _span_json(move.source),
        "to": _span_json(move.target),
        "edited": list(move.edited),
        "dropped": sorted(move.dropped),
        "shifted": list(move.shifted),
        "indentation": move.shift.words or None,
    }


def _journey(move: Move, side: Side, here: LineRange, there: LineRange) -> str:
    if move.in_place:
        route = "became" if side == "old" else "were"
    else:
        route = f"moved {'to' if side == 'old' else 'from'} {there.file}"
    row = f"~ {side} {here.first}-{here.last} {route} {other_side(side)} {there.first}-{there.last}"
    return one_line(f"{row}, {move.shift.words}" if move.shift.words else row)


def _span_json(span: LineRange) -> Json:
    return {"file": span.file, "from_line": span.first, "to_line": span.last}
