"""Code that only moved. docs/moves.md gives the rules.

`track` lists the changed lines, `blocks` matches them, `indentation` makes moves of the
matches, and `finder` runs the three. `folds` lays the result out for a reader.
"""

from reviewtool.diff.moves.finder import find_moves, finding_cost
from reviewtool.diff.moves.move import NO_MOVES, Edit, Move, Moves, Shift, Span, Tally

__all__ = [
    "NO_MOVES",
    "Edit",
    "Move",
    "Moves",
    "Shift",
    "Span",
    "Tally",
    "find_moves",
    "finding_cost",
]
