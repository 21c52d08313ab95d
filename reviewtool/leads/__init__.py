"""Finds, from the diff alone, the choices that a reviewer may object to."""

from reviewtool.leads.finder import file_leads, find_leads
from reviewtool.leads.lead import Lead
from reviewtool.leads.rules import RULE_TITLES

__all__ = ["RULE_TITLES", "Lead", "file_leads", "find_leads"]
