"""Finds leads: risky edits, such as a deleted test, that a reviewer should look at.

The rules are imported at the first search, since most commands never search.
"""

from collections.abc import Container

from reviewtool.diff.change import Change
from reviewtool.leads.lead import Lead, fold

__all__ = ["Lead", "find_leads", "fold"]


def find_leads(change: Change, only: Container[str] | None = None) -> list[Lead]:
    """Returns the leads in page order, with similar ones merged. `only` limits the paths."""
    from reviewtool.leads.finder import search

    return fold(search(change, only))
