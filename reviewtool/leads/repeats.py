"""Folds the same finding in many files into one lead."""

from collections import Counter, defaultdict
from dataclasses import replace

from reviewtool.leads.lead import Lead, listed

_MANY_FILES = 5
# These are one habit however each is spelled. A new default or signature is a choice of its own.
_HABITS = ("check-silenced", "error-swallowed", "test-deleted", "test-skipped", "assertion-removed")


def fold_across_files(leads: list[Lead]) -> list[Lead]:
    """Each folded lead takes the place of the first of its parts."""
    groups: defaultdict[tuple[str, str], list[Lead]] = defaultdict(list)
    for lead in leads:
        groups[_kind(lead)].append(lead)
    kept = []
    for lead in leads:
        parts = groups[_kind(lead)]
        if len(parts) < (2 if lead.rule == "module-deleted" else _MANY_FILES):
            kept.append(lead)
        elif lead is parts[0]:
            kept.append(replace(lead, summary=_summary(parts), parts=tuple(parts)))
    return kept


def _kind(lead: Lead) -> tuple[str, str]:
    by_heading = lead.rule in (*_HABITS, "module-deleted")
    return lead.rule, lead.summary.partition(": ")[0] if by_heading else lead.summary


def _summary(parts: list[Lead]) -> str:
    """Quotes no code of the other files, which a model that reads it may not be allowed to see."""
    rule, heading = _kind(parts[0])
    files = [part.file for part in parts]
    if rule == "module-deleted":
        return f"{len(files):,} modules deleted: {listed(files)}"
    if rule not in _HABITS:
        return f"{heading} (in {len(files):,} files)"
    sorts = Counter(sort for part in parts for sort in part.sorts)
    named = [f"{sort} ({count:,})" for sort, count in sorts.most_common()]
    return f"{heading} in {len(files):,} files: {listed(named or files)}"
