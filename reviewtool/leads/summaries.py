"""Words findings as leads, and folds many of a kind into one: in a file, and across files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewtool.base.text import counted
from reviewtool.diff.change import Side
from reviewtool.leads.contrasts import VALUE_CHARS
from reviewtool.leads.facts import Difference, Fact
from reviewtool.leads.lead import Lead, listed, shortened
from reviewtool.leads.rules import Rule

_MANY = 5
# A second lead of these that says the same tells nothing new.
_ONE_CHOICE = re.compile(
    "module-deleted|export|option|format|signature|limit|security|assertion-changed|check-silenced"
)
_TOLD_ONCE = re.compile(
    r"Module deleted|Export (?:added|removed)|Deprecation|Now runs|Security check"
    r"|Assertion changed(?!: weak)"
)
# These are one habit however each is spelled. A new default or signature is a choice of its own.
_HABITS = ("check-silenced", "error-swallowed", "test-deleted", "test-skipped", "assertion-removed")


class Finding(NamedTuple):
    event: str  # "gained", "lost" or "changed"
    fact: Fact  # whose line it stands at
    side: Side
    heading: str
    text: str
    before: Fact | None
    after: Fact | None


def findings(rule: Rule, found: Difference) -> Iterator[Finding]:
    for fact in (x for x in found.gained if rule.gained and x.changed and not x.is_quiet):
        yield Finding("gained", fact, "new", rule.gained.format(fact.sort), _text(fact), None, fact)
    for fact in (x for x in found.lost if rule.lost and x.changed and not x.is_quiet):
        yield Finding("lost", fact, "old", rule.lost.format(fact.sort), _text(fact), fact, None)
    for old, new, text in found.changed if rule.changed else ():
        side: Side = "old" if old.changed and not new.changed else "new"
        yield Finding("changed", old if side == "old" else new, side, rule.changed, text, old, new)


def _text(fact: Fact) -> str:
    return f"{fact.name} {shortened(fact.shown, VALUE_CHARS)}".strip()


def folded(rule: Rule, path: str, found: list[Finding]) -> Iterator[tuple[Lead, list[Finding]]]:
    """One lead for each name, or for all that were gained, lost or changed if those are many."""
    found = sorted(found, key=lambda each: (each.side == "old", each.fact.line))
    counts = Counter(event for event, _ in {(each.event, each.fact.name) for each in found})
    groups: defaultdict[str, list[Finding]] = defaultdict(list)
    for each in found:
        is_apart = each.fact.code or counts[each.event] <= rule.apart
        groups[f"{rule.id} {each.event} {each.fact.name if is_apart else ''}"].append(each)
    for subject, group in groups.items():
        first = group[0]
        texts = [each.text for each in group if each.heading == first.heading]
        places = f" ({len(group):,} places)" if len(set(texts)) < len(group) else ""
        summary = f"{first.heading}: {first.text if places else listed(texts)}{places}"
        sorts = tuple(rule.sort_of(each.fact) for each in group) if rule.sort_of else ()
        yield Lead(rule.name, path, first.fact.line, first.side, summary, subject, sorts), group


def fold_across_files(leads: list[Lead]) -> list[Lead]:
    """Each folded lead takes the place of the first of its parts."""
    groups: defaultdict[tuple[str, str], list[Lead]] = defaultdict(list)
    for lead in leads:
        groups[_kind(lead)].append(lead)
    files = {kind: {part.file for part in parts} for kind, parts in groups.items()}
    kept = []
    for lead in leads:
        parts = groups[_kind(lead)]
        if len(files[_kind(lead)]) < (2 if _ONE_CHOICE.match(lead.rule) else _MANY):
            kept.append(lead)
        elif lead is parts[0]:
            kept.append(replace(lead, summary=_summary(parts), parts=tuple(parts)))
    return kept


def _kind(lead: Lead) -> tuple[str, str]:
    if lead.rule == "edited-move":
        return lead.rule, lead.key  # each is an edit of its own
    if lead.rule in _HABITS or _TOLD_ONCE.match(lead.summary):
        return lead.rule, lead.summary.partition(": ")[0]
    return lead.rule, re.sub(r" \(\S+ places\)|; untouched.*", "", lead.summary)


def _summary(parts: list[Lead]) -> str:
    """Quotes no code of the other files, which a model that reads it may not be allowed to see."""
    rule, heading = _kind(parts[0])
    files = list(dict.fromkeys(part.file for part in parts))
    if rule == "module-deleted":
        return f"{len(files):,} modules deleted: {listed(files)}"
    if _TOLD_ONCE.match(heading):
        return f"{parts[0].summary}; more in {counted(len(files) - 1, 'other file')}"
    if rule not in _HABITS:
        callers = "".join(parts[0].summary.partition("; untouched")[1:])
        return f"{heading} (in {len(files):,} files){callers}"
    sorts = Counter(sort for part in parts for sort in part.sorts)
    named = [f"{sort} ({count:,})" for sort, count in sorts.most_common()]
    return f"{heading} in {len(files):,} files: {listed(named or files)}"
