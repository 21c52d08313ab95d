"""Words findings as leads, and folds many of a kind into one: in a file, and across files."""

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

_MANY_FILES = 5
# The same summary of one of these in a second file tells nothing new.
_ONE_CHOICE = ("module-deleted", "export", "option", "condition")
_TOLD_ONCE = ("Module deleted", "Export added")
# These are one habit however each is spelled. A new default or signature is a choice of its own.
_HABITS = ("check-silenced", "error-swallowed", "test-deleted", "test-skipped", "assertion-removed")


class Finding(NamedTuple):
    event: str  # "gained", "lost" or "changed"
    fact: Fact  # whose line it stands at
    side: Side
    heading: str
    text: str
    callee: str  # if callers knew it by a name


def findings(rule: Rule, found: Difference) -> Iterator[Finding]:
    events: tuple[tuple[str, str, Side, list[Fact]], ...] = (
        ("gained", rule.gained, "new", found.gained),
        ("lost", rule.lost, "old", found.lost),
    )
    for event, heading, side, facts in events:
        for fact in facts if heading else ():
            if fact.changed and not fact.is_quiet:
                text = f"{fact.name} {shortened(fact.shown, VALUE_CHARS)}".strip()
                callee = fact.callee if side == "old" else ""
                yield Finding(event, fact, side, heading.format(fact.sort), text, callee)
    for old, new, text in found.changed if rule.changed else ():
        if old.changed and not new.changed:
            yield Finding("changed", old, "old", rule.changed, text, old.callee)
        else:
            yield Finding("changed", new, "new", rule.changed, text, old.callee)


def folded(rule: Rule, path: str, found: list[Finding]) -> Iterator[tuple[Lead, list[Finding]]]:
    """One lead for each name, or for all that were gained, lost or changed if those are many."""
    found = sorted(found, key=lambda each: (each.side == "old", each.fact.line))
    subjects = [("in", x.fact.within) if x.fact.within else (x.event, x.fact.name) for x in found]
    counts = Counter(event for event, _ in set(subjects))
    groups: defaultdict[str, list[Finding]] = defaultdict(list)
    for each, (event, name) in zip(found, subjects, strict=True):
        groups[f"{rule.id} {event} {name if counts[event] <= rule.apart else ''}"].append(each)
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
        if len(files[_kind(lead)]) < (2 if lead.rule in _ONE_CHOICE else _MANY_FILES):
            kept.append(lead)
        elif lead is parts[0]:
            kept.append(replace(lead, summary=_summary(parts), parts=tuple(parts)))
    return kept


def _kind(lead: Lead) -> tuple[str, str]:
    if lead.rule == "edited-move":
        return lead.rule, lead.key  # each is an edit of its own
    heading = lead.summary.partition(": ")[0]
    by_heading = lead.rule in _HABITS or heading in _TOLD_ONCE
    return lead.rule, heading if by_heading else lead.summary


def _summary(parts: list[Lead]) -> str:
    """Quotes no code of the other files, which a model that reads it may not be allowed to see."""
    rule, heading = _kind(parts[0])
    files = list(dict.fromkeys(part.file for part in parts))
    if rule == "module-deleted":
        return f"{len(files):,} modules deleted: {listed(files)}"
    if heading in _TOLD_ONCE:
        return f"{parts[0].summary}; more in {counted(len(files) - 1, 'other file')}"
    if rule not in _HABITS:
        return f"{heading} (in {len(files):,} files)"
    sorts = Counter(sort for part in parts for sort in part.sorts)
    named = [f"{sort} ({count:,})" for sort, count in sorts.most_common()]
    return f"{heading} in {len(files):,} files: {listed(named or files)}"
