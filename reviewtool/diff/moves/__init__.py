"""Detects moved code. docs/checks.md gives the rules.

`finder` runs the steps: `track` lists the changed lines, `pool` indexes them, `blocks` matches
them, `edges` adjusts where each match ends, and `indentation` turns matches into moves. `folds`
lays the moves out for display.
"""

from reviewtool.diff.moves.finder import find_moves, finding_cost, note_moves
from reviewtool.diff.moves.move import NO_MOVES, LineRange, Move, MoveEdit, Moves, Shift, Tally

__all__ = [
    "NO_MOVES",
    "LineRange",
    "Move",
    "MoveEdit",
    "Moves",
    "Shift",
    "Tally",
    "find_moves",
    "finding_cost",
    "note_moves",
]
