"""Moved code and leads. In a large change they are found once the first screen is up."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.diff.change import Change
from reviewtool.diff.moves import NO_MOVES, Moves, find_moves, finding_cost
from reviewtool.leads import Lead, find_leads, fold
from reviewtool.review.layout.locator import Locator
from reviewtool.store.store import Store
from reviewtool.web.board import Board

# In changed lines. Each is worth about a tenth or a fifth of a second.
QUICK_MOVES = 8_000
QUICK_LEADS = 1_000
QUICK_AGAIN = 15_000  # after the first search, only edited files are read


class Findings(Struct, frozen=True, dict=True):
    moves: Moves
    leads: list[Lead]
    has_all_moves: bool = True
    is_complete: bool = True

    def by_file(self, dismissed: frozenset[str]) -> dict[str, list[Lead]]:
        """What was dismissed is folded apart, so that a new finding stands at its own line."""
        if (grouped := self._by_dismissed.get(dismissed)) is None:
            found = [each for lead in self.leads for each in lead.findings]
            grouped = {}
            for state in (False, True):
                for lead in fold([x for x in found if x.is_among(dismissed) == state]):
                    grouped.setdefault(lead.file, []).append(lead)
            self._by_dismissed.clear()
            self._by_dismissed[dismissed] = grouped
        return grouped

    @cached_property
    def _by_dismissed(self) -> dict[frozenset[str], dict[str, list[Lead]]]:
        return {}


_NOTHING_YET = Findings(NO_MOVES, [], has_all_moves=False, is_complete=False)

_found: WeakKeyDictionary[Locator, Findings] = WeakKeyDictionary()  # a locator is of one change
_latest: WeakKeyDictionary[Store, tuple[Change, Findings]] = WeakKeyDictionary()
_searching = Lock()


def findings_at_hand(board: Board) -> Findings:
    """Whatever is known or quickly found."""
    locator, change = board.placement.locator, board.change
    if found := _found.get(locator):
        return found
    latest = None if board.span else _latest.get(locator.store)
    if change.added + change.removed <= (QUICK_AGAIN if latest else QUICK_LEADS):
        return all_findings(board)
    return _for_now(board, _carried(*latest, change) if latest else _NOTHING_YET)


def is_large(change: Change) -> bool:
    """Too large for its leads to be found before the first screen."""
    return change.added + change.removed > QUICK_LEADS


def put_off_leads(board: Board) -> None:
    """Loading their rules would hold up a page that is asked for as the server starts."""
    _for_now(board, _NOTHING_YET)


def find_quick_leads(board: Board) -> None:
    if not is_large(board.change):
        all_findings(board)


def search_further(boards: Sequence[Board]) -> bool:
    """Takes one step on the first board that needs one. True once all are complete."""
    unfinished = (board for board in boards if not findings_at_hand(board).is_complete)
    if board := next(unfinished, None):
        _step(board)
    return all(findings_at_hand(board).is_complete for board in boards)


def _step(board: Board) -> None:
    """The moves go first, since they take a tenth of the time."""
    if findings_at_hand(board).has_all_moves:
        all_findings(board)
        return
    with _turn(board):
        if not (found := _found[board.placement.locator]).has_all_moves:
            found = Findings(_moves(board), found.leads, is_complete=False)
            _found[board.placement.locator] = found


def all_findings(board: Board) -> Findings:
    locator = board.placement.locator
    if (found := _found.get(locator)) and found.is_complete:
        return found
    with _turn(board):
        found = _found.get(locator)
        if not (found and found.is_complete):
            found = _found[locator] = Findings(_moves(board), _leads(board))
            if not board.span:
                _latest[locator.store] = board.change, found
        return found


def leads_known(board: Board) -> Iterator[Lead]:
    """Any that a page on this board can name."""
    for each in (board, board.whole):
        for leads in all_findings(each).by_file(board.state.dismissed_leads).values():
            yield from leads


def _for_now(board: Board, found: Findings) -> Findings:
    if finding_cost(board.change) <= QUICK_MOVES:
        found = Findings(_moves(board), found.leads, is_complete=False)
    return _found.setdefault(board.placement.locator, found)


def _turn(board: Board) -> AbstractContextManager[object]:
    """Tabs share one search of the whole change. A span does not wait for it."""
    return nullcontext() if board.span else _searching


def _carried(earlier: Change, found: Findings, change: Change) -> Findings:
    """What an earlier search found in the files that have not been edited since."""
    same = {file.path for file in set(earlier.files).intersection(change.files)}
    moves = found.moves.where(lambda move: {move.source.file, move.target.file} <= same)
    # A lead can be about code that came from an edited file.
    same -= {move.target.file for move in found.moves if move.source.file not in same}
    leads = fold([x for lead in found.leads for x in lead.findings if x.file in same])
    return Findings(moves, leads, has_all_moves=False, is_complete=False)


def _moves(board: Board) -> Moves:
    return NO_MOVES if board.is_since else find_moves(board.change)


def _leads(board: Board) -> list[Lead]:
    """A round has its own, such as a weakened assertion in a test that the round before added."""
    leads = [] if board.is_past else find_leads(board.change)
    if not board.span:
        return leads
    # Its old lines have no numbers.
    found = (each for lead in leads for each in lead.findings)
    return fold([each if each.side == "new" else replace(each, line=None) for each in found])
