"""Code that only moved. docs/moves.md gives the rules.

`track` lists the changed lines, `pool` readies them, `blocks` matches them, `edges` settles where
each match ends, and `indentation` makes moves of the matches. `finder` runs it all, and `folds`
lays the result out for a reader.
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
