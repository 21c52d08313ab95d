"""Finds "leads": warnings about risky edits, such as a deleted test, for a reviewer to check.

The rules are imported lazily, since most commands never need them.
"""

from collections.abc import Container

from reviewtool.diff.change import Change
from reviewtool.leads.lead import Lead, fold

__all__ = ["Lead", "find_leads", "fold"]


def find_leads(change: Change, only: Container[str] | None = None) -> list[Lead]:
    """Return the warnings about risky edits, with similar ones merged. `only` limits the paths."""
    from reviewtool.leads.finder import search

    return fold(search(change, only))
