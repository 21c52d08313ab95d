"""Runs the rules over a change, and remembers what each version of a file gave."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.leads import file_roles
from reviewtool.leads.excerpts import Passages
from reviewtool.leads.facts import Difference, Fact, compare, excused
from reviewtool.leads.lead import Lead
from reviewtool.leads.modules import deleted_modules
from reviewtool.leads.repeats import fold_across_files
from reviewtool.leads.rules import PATH_RULES, RULES, Rule
from reviewtool.leads.summaries import folded
from reviewtool.leads.untested import Logic, changes_a_test, logic_of, untested_lead

CACHED_FILES = 8_192
# A file with more changed lines than this is data or machine output.
CHANGED_LINES = 20_000


@dataclass
class _Known:
    differences: dict[Rule, Difference] | None = None
    logic: Logic | None = None


@lru_cache(CACHED_FILES)
def _known(path: str, version: str) -> _Known:
    """Filled in by its callers, so that the cache keeps no change alive."""
    return _Known()


def find_leads(change: Change, only: Container[str] | None = None) -> list[Lead]:
    """In page order. What only moved from one file to another is left out.

    `only` picks paths before folding, so that a few files show each of their own leads.
    """
    differences = [_differences(file, change) for file in change.files]
    lost: Counter[Hashable] = Counter()
    gained: Counter[Hashable] = Counter()
    for by_rule in differences:
        for rule, found in by_rule.items():
            lost.update((rule, fact.identity) for fact in found.lost)
            gained.update((rule, fact.identity) for fact in found.gained)
    sources = [file for file in change.files if _is_read(file) and file_roles.is_source(file.path)]
    untested, deleted = _untested(change, sources), deleted_modules(sources, _logic)
    leads = []
    for file, by_rule in zip(change.files, differences, strict=True):
        if untested and untested.file == file.path:
            leads.append(untested)
        if file.path in deleted:
            leads.append(deleted[file.path])
        unmoved = {
            rule: found._replace(
                lost=_unmoved(rule, found.lost, gained), gained=_unmoved(rule, found.gained, lost)
            )
            for rule, found in by_rule.items()
        }
        leads += _leads(file, unmoved)
    return fold_across_files([lead for lead in leads if only is None or lead.file in only])


def file_leads(file: FileDiff, change: Change) -> list[Lead]:
    """What one file shows alone: no moves between files, `untested` or `module-deleted`."""
    return _leads(file, _differences(file, change))


def _leads(file: FileDiff, differences: dict[Rule, Difference]) -> list[Lead]:
    leads = [lead for rule, found in differences.items() for lead in folded(rule, file.path, found)]
    if len(leads) > 1:
        rows = [line for hunk in file.hunks for line in hunk.lines] if _mixed(leads) else []
        order = {
            (side, line.number(side)): row
            for row, line in enumerate(rows)
            for side in ("old", "new")
        }
        leads.sort(key=lambda lead: order.get((lead.side, lead.line), lead.line or 0))
    return [*_whole_file_leads(file), *leads]


def _mixed(leads: list[Lead]) -> bool:
    return len({lead.side for lead in leads}) > 1


def _whole_file_leads(file: FileDiff) -> Iterator[Lead]:
    if file_roles.is_vendored(file.path):
        return
    side: Side = "new" if file.has_side("new") else "old"
    happened = file.status if file.status in ("added", "deleted", "renamed") else "changed"
    for rule, pattern, noun in PATH_RULES:
        if pattern.search(file.path) and (rule == "ci" or not file_roles.is_test(file.path)):
            yield Lead(rule, file.path, None, side, f"{noun} {happened}")
    for note in file.notes:
        if note.startswith("Mode changed"):
            yield Lead("permissions", file.path, None, side, note)


def _is_read(file: FileDiff) -> bool:
    return (
        file.content == "text"
        and not file.generated
        and 0 < file.added + file.removed <= CHANGED_LINES
        and not file_roles.is_vendored(file.path)
    )


def _differences(file: FileDiff, change: Change) -> dict[Rule, Difference]:
    if not _is_read(file):
        return {}
    known = _known(file.path, file.version)
    if known.differences is None:
        known.differences = dict(_compared(file, change))
    return known.differences


def _compared(file: FileDiff, change: Change) -> Iterator[tuple[Rule, Difference]]:
    one_sided = file.status in ("added", "deleted")
    rules = [
        rule
        for rule in RULES
        if rule.applies(file.path) and (rule.gained or rule.lost or not one_sided)
    ]
    sides = (Passages(file, "old", change), Passages(file, "new", change)) if rules else ()
    for rule in rules:
        whole = rule.needs_whole_text(file)
        old, new = (
            [
                fact
                for passage in (side.whole if whole else side.hunks)
                for fact in rule.read(passage)
            ]
            for side in sides
        )
        found = compare(old, new)
        if rule.excuses:
            found = excused(found, rule.excuses)
        if not (rule.gained or rule.lost):
            found = Difference([], [], found.changed)
        if any(found):
            yield rule, found


def _unmoved(rule: Rule, facts: list[Fact], opposite: Counter[Hashable]) -> list[Fact]:
    """Each fact on the opposite side, anywhere in the change, accounts for one of these."""
    kept = []
    for fact in facts:
        if opposite[rule, fact.identity] > 0:
            opposite[rule, fact.identity] -= 1
        else:
            kept.append(fact)
    return kept


def _untested(change: Change, sources: list[FileDiff]) -> Lead | None:
    if any(changes_a_test(file) for file in change.files):
        return None
    return untested_lead({file: _logic(file) for file in sources})


def _logic(file: FileDiff) -> Logic:
    known = _known(file.path, file.version)
    known.logic = known.logic or logic_of(file)
    return known.logic
