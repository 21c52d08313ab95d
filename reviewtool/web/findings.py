"""Finds and caches a change's moved code and leads.

A small change is searched at once. A large one is searched in steps after the first screen is
shown.
"""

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
from reviewtool.web.page_state import PageState

# The most changed lines for which each search runs during a request: about 0.1 to 0.2 s of work.
QUICK_MOVES = 8_000
QUICK_LEADS = 1_000
QUICK_AGAIN = 15_000  # changed lines; a repeat search reads only edited files, so it can take more
CHILD_PROCESS_LINES = (
    15_000  # a larger change is searched in a child process, which takes 1 s to start
)


class Findings(Struct, frozen=True, dict=True):
    moves: Moves
    leads: list[Lead]
    has_all_moves: bool = True
    is_complete: bool = True

    def by_file(self, dismissed: frozenset[str]) -> dict[str, list[Lead]]:
        """Groups the leads by path.

        Dismissed findings are merged separately from the others, so that a new finding is never
        hidden inside a dismissed lead.
        """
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

# Each version of the change has its own Locator.
_found: WeakKeyDictionary[Locator, Findings] = WeakKeyDictionary()
_latest: WeakKeyDictionary[Store, tuple[Change, Findings]] = WeakKeyDictionary()
_children: WeakKeyDictionary[Store, tuple[Change, Iterator[None]]] = WeakKeyDictionary()
_searching = Lock()


def findings_so_far(page: PageState) -> Findings:
    """Returns the findings without blocking for long, so a large change's may be incomplete."""
    locator, change = page.placement.locator, page.change
    if found := _found.get(locator):
        return found
    latest = None if page.span else _latest.get(locator.store)
    if change.added + change.removed <= (QUICK_AGAIN if latest else QUICK_LEADS):
        return all_findings(page)
    return _for_now(page, _carried(*latest, change) if latest else _NOTHING_YET)


def is_large(change: Change) -> bool:
    """Whether the change is too large for its leads to be found before the first screen."""
    return change.added + change.removed > QUICK_LEADS


def put_off_leads(page: PageState) -> None:
    """Lets the first page of a small change be drawn without leads. It fetches them afterwards."""
    if not is_large(page.change):
        _for_now(page, _NOTHING_YET)


def was_searched_in_child(store: Store) -> bool:
    return store in _children


def find_quick_leads(page: PageState) -> None:
    if not is_large(page.change):
        all_findings(page)


def search_further(pages: Sequence[PageState]) -> bool:
    """Advances the first unfinished search by one step. Returns whether all are now complete."""
    unfinished = (page for page in pages if not findings_so_far(page).is_complete)
    if page := next(unfinished, None):
        _step(page)
    return all(findings_so_far(page).is_complete for page in pages)


def _step(page: PageState) -> None:
    """Finds the moves, or if those are known, the leads, which take ten times as long."""
    if findings_so_far(page).has_all_moves:
        all_findings(page)
        return
    with _turn(page):
        if not (found := _found[page.placement.locator]).has_all_moves:
            next(_child_steps(page), None)
            found = Findings(_moves(page), found.leads, is_complete=False)
            _found[page.placement.locator] = found


def all_findings(page: PageState) -> Findings:
    locator = page.placement.locator
    if (found := _found.get(locator)) and found.is_complete:
        return found
    with _turn(page):
        found = _found.get(locator)
        if not (found and found.is_complete):
            list(_child_steps(page))
            found = _found[locator] = Findings(_moves(page), _leads(page))
            if not page.span:
                _latest[locator.store] = page.change, found
        return found


def known_leads(page: PageState) -> Iterator[Lead]:
    """Every lead that a request can refer to: those of the diff shown and of the whole change."""
    for each in (page, page.whole):
        for leads in all_findings(each).by_file(page.state.dismissed_leads).values():
            yield from leads


def _for_now(page: PageState, found: Findings) -> Findings:
    if finding_cost(page.change) <= QUICK_MOVES:
        found = Findings(_moves(page), found.leads, is_complete=False)
    return _found.setdefault(page.placement.locator, found)


def _child_steps(page: PageState) -> Iterator[None]:
    """The remaining steps of the child process that searches a very large change.

    For any other change there are none. A newer change replaces the iterator, which ends the old
    process.
    """
    change, store = page.change, page.placement.locator.store
    if page.span or change.added + change.removed <= CHILD_PROCESS_LINES:
        return iter(())
    if store not in _children or _children[store][0] is not change:
        from reviewtool.web.search_process import search_in_child

        _children[store] = change, search_in_child(store, change)
    return _children[store][1]


def _turn(page: PageState) -> AbstractContextManager[object]:
    """The lock that keeps two tabs from both searching the whole change, but not a part of it."""
    return nullcontext() if page.span else _searching


def _carried(earlier: Change, found: Findings, change: Change) -> Findings:
    """Reuses an earlier search's results for the files that have not been edited since."""
    same = {file.path for file in set(earlier.files).intersection(change.files)}
    moves = found.moves.where(lambda move: {move.source.file, move.target.file} <= same)
    # Also drop files that code moved into from an edited file, since their leads may be stale.
    same -= {move.target.file for move in found.moves if move.source.file not in same}
    leads = fold([x for lead in found.leads for x in lead.findings if x.file in same])
    return Findings(moves, leads, has_all_moves=False, is_complete=False)


def _moves(page: PageState) -> Moves:
    return NO_MOVES if page.is_since else find_moves(page.change)


def _leads(page: PageState) -> list[Lead]:
    """Finds the leads. A partial diff has its own, such as a test weakened since last round."""
    leads = [] if page.is_past else find_leads(page.change)
    if not page.span:
        return leads
    # A partial diff shows no old line numbers, so a lead on a removed line goes atop its file.
    found = (each for lead in leads for each in lead.findings)
    return fold([each if each.side == "new" else replace(each, line=None) for each in found])
