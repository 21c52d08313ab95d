"""Finds, from the diff alone, the edits that are worth stopping for.

The rules load at the first search, since most commands only name a lead.
"""

from collections.abc import Container

from reviewtool.diff.change import Change
from reviewtool.leads.lead import Lead, fold

__all__ = ["Lead", "find_leads", "fold"]


def find_leads(change: Change, only: Container[str] | None = None) -> list[Lead]:
    """In page order. `only` picks the paths to read and fold, so each shows its own leads."""
    from reviewtool.leads.finder import search

    return fold(search(change, only))
