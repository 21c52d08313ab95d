"""Runs the rules over a change, and remembers what each version of a file gave."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from reviewtool.diff import file_roles
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.leads.callers import untouched_calls
from reviewtool.leads.excerpts import FileSide
from reviewtool.leads.facts import Fact, compare
from reviewtool.leads.interfaces import deleted_modules
from reviewtool.leads.lead import Lead, listed
from reviewtool.leads.moved import MovedLines
from reviewtool.leads.patterns import Patterns
from reviewtool.leads.rules import PATH_RULES, RULES, Rule
from reviewtool.leads.summaries import Finding, findings, fold_across_files, folded
from reviewtool.leads.untested import Logic, changes_a_test, logic_of, untested_lead

CACHED_FILES = 8_192
# A file with more changed lines than this is data or machine output.
CHANGED_LINES = 20_000
# Each search for callers reads every changed file, and again after every edit.
_SEARCHES = 10
_SEARCHED_FILES = 200
# The rules that read a deleted file. `module-deleted` speaks for the rest.
_OUTLASTING = ("test-deleted", "route")


@dataclass
class _Reading:
    """Of one version of a file."""

    findings: dict[Rule, list[Finding]] | None = None
    logic: Logic = field(default_factory=lambda: Logic([], []))


@dataclass
class _Setting:
    """What the rest of a change means for the leads of its files."""

    moved: MovedLines
    searches: int  # for callers, still to spend
    leads: dict[str, list[Lead]] = field(default_factory=dict)


_settings: WeakKeyDictionary[Change, _Setting] = WeakKeyDictionary()


def find_leads(change: Change, only: Container[str] | None = None) -> list[Lead]:
    """In page order. `only` picks paths before folding, so that each shows its own leads."""
    sources = [file for file in change.files if _is_read(file) and file_roles.is_source(file.path)]
    deleted = deleted_modules(sources, lambda file: _reading(file, change).logic)
    untested = None
    if not any(file.is_whole or changes_a_test(file) for file in change.files):
        untested = untested_lead({file: _reading(file, change).logic for file in sources})
    leads, setting = [], _setting(change)
    for file in (file for file in change.files if only is None or file.path in only):
        leads += [
            lead for lead in (untested, deleted.get(file.path)) if lead and lead.file == file.path
        ]
        leads += _file_leads(file, change, setting)
    return fold_across_files(leads)


def file_leads(file: FileDiff, change: Change) -> list[Lead]:
    """As `find_leads` gives for this path, but for `untested` and `module-deleted`.

    It parses no other file of the change.
    """
    return _file_leads(file, change, _setting(change))


def _setting(change: Change) -> _Setting:
    if (setting := _settings.get(change)) is None:
        # A caller in a changed file that was not read would pass for untouched.
        searches = _SEARCHES if len(change.files) <= _SEARCHED_FILES and not change.unread else 0
        setting = _settings[change] = _Setting(MovedLines(change), searches)
    return setting


def _file_leads(file: FileDiff, change: Change, setting: _Setting) -> list[Lead]:
    if file.path not in setting.leads:
        leads = list(_line_leads(file, change, setting)) if _is_read(file) else []
        rows = (line for hunk in file.hunks for line in hunk.lines) if len(leads) > 1 else ()
        order = {
            (side, x.number(side)): row for row, x in enumerate(rows) for side in ("old", "new")
        }
        leads.sort(key=lambda lead: order.get((lead.side, lead.line), 0))
        setting.leads[file.path] = [*_whole_file_leads(file), *leads]
    return list(setting.leads[file.path])


def _line_leads(file: FileDiff, change: Change, setting: _Setting) -> Iterator[Lead]:
    yield from setting.moved.edits(file.path)
    taken: set[tuple[Side, int]] = set()
    for rule, found in (_reading(file, change).findings or {}).items():
        kept = [
            each
            for each in found
            if not setting.moved.only_moved(file.path, each.side, each.fact)
            and not (
                rule.id == "export"
                and setting.moved.is_defined_elsewhere(file.path, each.side, each.fact.name)
            )
            and not (rule.gives_way and (each.side, each.fact.line) in taken)
        ]
        taken.update((each.side, each.fact.line) for each in kept)
        for lead, group in folded(rule, file.path, kept):
            callees = [each.callee for each in group if each.callee][: setting.searches]
            setting.searches -= len(callees)
            calls = [call for name in callees for call in untouched_calls(change, file.path, name)]
            clause = f"; untouched callers: {listed(calls, length=30)}" if calls else ""
            yield replace(lead, summary=lead.summary + clause)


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
            yield Lead("permissions", file.path, None, side, note, "mode")


def _is_read(file: FileDiff) -> bool:
    return (
        file.content == "text"
        and not file.generated
        and 0 < file.added + file.removed <= CHANGED_LINES
        and not file_roles.is_vendored(file.path)
    )


@lru_cache(CACHED_FILES)
def _known(path: str, version: str) -> _Reading:
    """Filled in by its caller, so that the cache keeps no change alive."""
    return _Reading()


def _reading(file: FileDiff, change: Change) -> _Reading:
    reading = _known(file.path, file.version)
    if reading.findings is None:
        old, new = FileSide(file, "old", change), FileSide(file, "new", change)
        if file_roles.is_source(file.path):
            reading.logic = logic_of(file, old, new)
        rules = (x for x in RULES if file.status != "deleted" or x.name in _OUTLASTING)
        found = ((rule, _findings(rule, old, new)) for rule in rules if rule.applies(file.path))
        reading.findings = {rule: each for rule, each in found if each}
    return reading


def _findings(rule: Rule, old: FileSide, new: FileSide) -> list[Finding]:
    # Most rules find nothing on the side that they need, which spares reading the other.
    if rule.gained and not rule.lost:
        after = _facts(rule, new)
        before = _facts(rule, old) if after else []
    else:
        before = _facts(rule, old)
        after = _facts(rule, new) if before or rule.gained else []
    return list(findings(rule, compare(before, after, rule.contrast))) if before or after else []


def _facts(rule: Rule, side: FileSide) -> list[Fact]:
    passages = side.hunks if isinstance(rule.read, Patterns) else side.whole
    left_out = side.inline_tests if rule.applies is not file_roles.may_hold_tests else ()
    return [fact for each in passages for fact in rule.read(each) if fact.line not in left_out]
