"""Moved code and leads. In a large change they are found once the first screen is up."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary, WeakSet

from msgspec import Struct

from reviewtool.diff.moves import NO_MOVES, Moves, find_moves, finding_cost
from reviewtool.leads import Lead, find_leads
from reviewtool.review.layout.locator import Locator
from reviewtool.store.store import Store
from reviewtool.web.board import Board

# In changed lines. Each is worth about a tenth or a fifth of a second.
QUICK_MOVES = 8_000
QUICK_LEADS = 1_000


class Findings(Struct, frozen=True, dict=True):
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
    locator, change = board.placement.locator, board.change
    if found := _found.get(locator):
        return found
    if (
        locator.store in _searched and not board.span
    ) or change.added + change.removed <= QUICK_LEADS:
        return all_findings(board)
    moves = (
        find_moves(change)
        if finding_cost(change) <= QUICK_MOVES and not board.is_since
        else NO_MOVES
    )
    return _found.setdefault(locator, Findings(moves, [], is_complete=False))


def all_findings(board: Board) -> Findings:
    locator = board.placement.locator
    if (found := _found.get(locator)) and found.is_complete:
        return found
    with nullcontext() if board.span else _searching:
        found = _found.get(locator)
        if not (found and found.is_complete):
            moves = NO_MOVES if board.is_since else find_moves(board.change)
            found = _found[locator] = Findings(moves, _leads(board), is_complete=True)
            if not board.span:
                _searched.add(locator.store)
        return found


def leads_known(board: Board) -> Iterator[Lead]:
    """Any that a page on this board can name."""
    yield from all_findings(board).leads
    yield from all_findings(board.whole).leads


def _leads(board: Board) -> list[Lead]:
    """A round has its own, such as a weakened assertion in a test that the round before added."""
    leads = [] if board.is_past else find_leads(board.change)
    if not board.span:
        return leads
    # Its old lines have no numbers, and a round that changes no test is nothing unusual.
    own = (lead for lead in leads if lead.rule != "untested")
    return [lead if lead.side == "new" else replace(lead, line=None) for lead in own]
