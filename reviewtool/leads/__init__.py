"""Finds, from the diff alone, the choices that a reviewer may object to.

The rules load at the first search, since most commands only name a lead.
"""

from collections.abc import Container

from reviewtool.diff.change import Change
from reviewtool.leads.lead import RULE_TITLES, Lead

__all__ = ["RULE_TITLES", "Lead", "find_leads"]


def find_leads(change: Change, only: Container[str] | None = None) -> list[Lead]:
    """In page order. `only` picks the paths to read, rank and fold, so each shows its own leads."""
    from reviewtool.leads.finder import search

    return search(change, only)
