"""Moved code and leads. In a large change they are found once the first screen is up."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary, WeakSet

from reviewtool.diff.moves import NO_MOVES, Moves, find_moves, finding_cost
from reviewtool.leads import Lead, find_leads
from reviewtool.review.layout.locator import Locator
from reviewtool.store.store import Store
from reviewtool.web.board import Board

# In changed lines. Each is worth about a tenth or a fifth of a second.
QUICK_MOVES = 8_000
QUICK_LEADS = 1_000


@dataclass(frozen=True)
class Findings:
    moves: Moves
    leads: list[Lead]
    is_complete: bool

    @cached_property
    def by_file(self) -> dict[str, list[Lead]]:
        grouped = defaultdict(list)
        for lead in self.leads:
            grouped[lead.file].append(lead)
        return dict(grouped)


_found: WeakKeyDictionary[Locator, Findings] = WeakKeyDictionary()  # a locator is of one change
_searched: WeakSet[Store] = WeakSet()  # after the first search, only edited files are read
_searching = Lock()


def findings_at_hand(board: Board) -> Findings:
    """Whatever is known or quickly found."""
    locator, change = board.locator, board.change
    if found := _found.get(locator):
        return found
    if locator.store in _searched or change.added + change.removed <= QUICK_LEADS:
        return all_findings(board)
    moves = find_moves(change) if finding_cost(change) <= QUICK_MOVES else NO_MOVES
    return _found.setdefault(locator, Findings(moves, [], is_complete=False))


def all_findings(board: Board) -> Findings:
    with _searching:
        found = _found.get(board.locator)
        if not (found and found.is_complete):
            found = Findings(find_moves(board.change), find_leads(board.change), is_complete=True)
            _found[board.locator] = found
            _searched.add(board.locator.store)
        return found
