"""The diff row that stands in for a collapsed block of moved code, or heads an expanded one."""

from typing import ClassVar

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.diff.change import Side, other_side
from reviewtool.diff.moves.folds import Fold
from reviewtool.diff.moves.move import LineRange, Move
from reviewtool.web.dom_ids import file_id, line_id

MOST_OPENED = 400  # the most lines that one press of an expand button shows
_HEADING = 80


class MovedView(Struct, frozen=True):
    shape: ClassVar[str] = "moved"

    side: Side
    words: str  # The start of the row's label, such as "212 lines moved from".
    place: str  # Where the code moved from or to, such as "a.py:12"; empty if only re-indented.
    path: str
    file_id: str
    target: str
    remarks: str
    heading: str
    # The line range that the Show button expands, such as "3-22". None if already expanded.
    opens: str | None


def moved_view(fold: Fold, *, is_shown: bool = False) -> MovedView:
    move, other, lines = fold.move, fold.other, counted(fold.size, "line")
    remarks = [] if move.in_place else [move.shift.words]
    if move.in_place:
        words = (
            f"{lines} {move.shift.words}" if fold.side == "new" else f"{lines} before re-indenting"
        )
    else:
        words = f"{lines} moved {'from' if fold.side == 'new' else 'to'}"
    if move.edit_count and (is_shown or fold.side == "old"):
        remarks.append(f"with {counted(move.edit_count, 'edit')}")
    return MovedView(
        side=fold.side,
        words=words,
        place="" if move.in_place else _place(move.span(fold.side).file, other),
        path=other.file,
        file_id=file_id(other.file),
        target=line_id(other.file, other_side(fold.side), other.first),
        remarks=", ".join(filter(None, remarks)),
        heading="" if is_shown else fold.heading[:_HEADING],
        opens=None if is_shown else f"{fold.first}-{min(fold.last, fold.first + MOST_OPENED - 1)}",
    )


def move_heading(move: Move, side: Side) -> MovedView:
    span = move.span(side)
    return moved_view(Fold(move, side, span.first, span.last), is_shown=True)


def _place(here: str, other: LineRange) -> str:
    """Name `other` briefly, as seen from the file `here`: "line 7", "b.py:7" or "src/a.py:7"."""
    if other.file == here:
        return f"line {other.first}"
    name = other.file.rpartition("/")[2]
    return f"{other.file if name == here.rpartition('/')[2] else name}:{other.first}"
