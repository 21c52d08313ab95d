"""Finds and caches a change's moved code and its leads (warnings about risky edits).

A small change is searched at once, and a large one in steps after the first screen is shown.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from threading import Lock
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.diff.change import Change
from reviewtool.diff.moves.finder import find_moves, finding_cost
from reviewtool.diff.moves.move import NO_MOVES, Moves
from reviewtool.leads import Lead, find_leads, fold
from reviewtool.review.layout.locator import Locator
from reviewtool.store.store import Store
from reviewtool.web.page_state import PageState

# Up to these sizes in changed lines, a request waits (0.1 to 0.2 s) for the search for moved code
# (QUICK_MOVES) or for risky edits (QUICK_LEADS). Larger changes are searched after the page loads.
QUICK_MOVES = 8_000
QUICK_LEADS = 1_000
QUICK_AGAIN = 15_000  # the limit in changed lines for a repeat search, which is faster
CHILD_PROCESS_LINES = 15_000  # a change with more changed lines is searched in a child process


class Findings(Struct, frozen=True):
    moves: Moves
    leads: list[Lead]
    has_all_moves: bool = True
    is_complete: bool = True
    _by_dismissed: dict[frozenset[str], dict[str, list[Lead]]] = {}  # the last result of `by_file`

    def by_file(self, dismissed: frozenset[str]) -> dict[str, list[Lead]]:
        """Groups the warnings about risky edits by file path.

        Similar warnings are merged. Dismissed ones are merged separately, so they hide no others.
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


_NOTHING_YET = Findings(NO_MOVES, [], has_all_moves=False, is_complete=False)

# The moved code and risky edits found in each version of the diff. A version has one Locator.
_found: WeakKeyDictionary[Locator, Findings] = WeakKeyDictionary()
_latest: WeakKeyDictionary[Store, tuple[Change, Findings]] = WeakKeyDictionary()
_children: WeakKeyDictionary[Store, tuple[Change, Iterator[None]]] = WeakKeyDictionary()
_searching = Lock()


def findings_so_far(page: PageState) -> Findings:
    """Returns the moved code and risky edits found so far. Searches first if the diff is small."""
    locator, change = page.placement.locator, page.change
    if found := _found.get(locator):
        return found
    latest = None if page.span else _latest.get(locator.store)
    if change.added + change.removed <= (QUICK_AGAIN if latest else QUICK_LEADS):
        return all_findings(page)
    return _for_now(page, _carried(*latest, change) if latest else _NOTHING_YET)


def is_large(change: Change) -> bool:
    """Whether the change is too large to check for risky edits before the page is first shown."""
    return change.added + change.removed > QUICK_LEADS


def put_off_leads(page: PageState) -> None:
    """Defers a small change's risky-edit warnings, so that its first page is rendered sooner."""
    if not is_large(page.change):
        _for_now(page, _NOTHING_YET)


def was_searched_in_child(store: Store) -> bool:
    return store in _children


def find_quick_leads(page: PageState) -> None:
    if not is_large(page.change):
        all_findings(page)


def search_further(pages: Sequence[PageState]) -> bool:
    """Runs one more step of the search for moved code and warnings. Returns whether it is done."""
    unfinished = (page for page in pages if not findings_so_far(page).is_complete)
    if page := next(unfinished, None):
        _step(page)
    return all(findings_so_far(page).is_complete for page in pages)


def _step(page: PageState) -> None:
    """Finds the moved code or, if that is already known, the warnings about risky edits."""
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
    """Yields the risky-edit warnings of the diff on the page, then those of the whole change."""
    for each in (page, page.whole):
        for leads in all_findings(each).by_file(page.state.dismissed_leads).values():
            yield from leads


def _for_now(page: PageState, found: Findings) -> Findings:
    if finding_cost(page.change) <= QUICK_MOVES:
        found = Findings(_moves(page), found.leads, is_complete=False)
    return _found.setdefault(page.placement.locator, found)


def _child_steps(page: PageState) -> Iterator[None]:
    """Returns an iterator that waits for a child process to find moved code, then risky edits.

    It is empty unless the change is very large. A call with a newer change ends the old process.
    """
    change, store = page.change, page.placement.locator.store
    if page.span or change.added + change.removed <= CHILD_PROCESS_LINES:
        return iter(())
    if store not in _children or _children[store][0] is not change:
        from reviewtool.web.search_process import search_in_child

        _children[store] = change, search_in_child(store, change)
    return _children[store][1]


def _turn(page: PageState) -> AbstractContextManager[object]:
    """Returns the lock for analysing the full diff, or a no-op for one round's or commit's diff."""
    return nullcontext() if page.span else _searching


def _carried(earlier: Change, found: Findings, change: Change) -> Findings:
    """Reuses the results `found` for the `earlier` diff, for files that `change` has unaltered."""
    same = {file.path for file in set(earlier.files).intersection(change.files)}
    moves = found.moves.where(lambda move: {move.source.file, move.target.file} <= same)
    # Also drop a file that received moved code from an edited file: its warnings may be stale.
    same -= {move.target.file for move in found.moves if move.source.file not in same}
    leads = fold([x for lead in found.leads for x in lead.findings if x.file in same])
    return Findings(moves, leads, has_all_moves=False, is_complete=False)


def _moves(page: PageState) -> Moves:
    return NO_MOVES if page.is_since else find_moves(page.change)


def _leads(page: PageState) -> list[Lead]:
    """Finds risky edits in the displayed diff. A diff of past versions of the code gets none."""
    leads = [] if page.is_past else find_leads(page.change)
    if not page.span:
        return leads
    # A round's or commit's diff shows no old line numbers, so removed-line warnings go on the file.
    found = (each for lead in leads for each in lead.findings)
    return fold([each if each.side == "new" else replace(each, line=None) for each in found])
