"""Runs the rules over a change, and remembers what each version of a file gave."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.diff import file_roles
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.leads.callers import untouched_calls
from reviewtool.leads.excerpts import FileSide
from reviewtool.leads.facts import Fact, compare
from reviewtool.leads.interfaces import is_public_module
from reviewtool.leads.lead import Lead, listed
from reviewtool.leads.moved import MovedLines
from reviewtool.leads.patterns import Patterns
from reviewtool.leads.ranking import Candidate, best, candidate
from reviewtool.leads.rules import PATH_RULES, RULES, Rule
from reviewtool.leads.summaries import Finding, findings, fold_across_files, folded
from reviewtool.leads.vocabulary import Vocabulary

CACHED_FILES = 8_192
# A file with more changed lines than this is data or machine output.
CHANGED_LINES = 20_000
_FEW_LINES = 20
# Each search for callers goes through the repository, and again after every edit.
_SEARCHES = 10
_SEARCHED_FILES = 200
# The rules that read a deleted file. `module-deleted` speaks for the rest.
_OUTLASTING = ("test-deleted", "route")
# These come with changes that need no new test.
_TIDYING = ("edited-move", "check-silenced", "export", "signature")
_RUST_TEST = re.compile(r"#\[(?:\w+::)?test\b|\bassert\w*!")


class _Setting(Struct):
    """What is kept of a change between searches."""

    searches: int  # for callers, still to spend
    is_huge: bool  # so that statements would cost much and win almost no place
    found: dict[str, list[Candidate]]  # by path


_settings: WeakKeyDictionary[Change, _Setting] = WeakKeyDictionary()


def search(change: Change, only: Container[str] | None) -> list[Lead]:
    if (setting := _settings.get(change)) is None:
        # A caller in a changed file that was not read would pass for untouched.
        searches = _SEARCHES if len(change.files) <= _SEARCHED_FILES and not change.unread else 0
        is_huge = sum(x.added + x.removed for x in change.files if _is_read(x)) > CHANGED_LINES
        setting = _settings[change] = _Setting(searches, is_huge, {})
    files = [file for file in change.files if only is None or file.path in only]
    moved, words = MovedLines(change), Vocabulary(change)  # large once used, so not kept
    for file in (file for file in files if file.path not in setting.found):
        whole = map(Candidate, _whole_file_leads(file, change, moved))
        setting.found[file.path] = [*whole, *_line_leads(file, change, moved, words, setting)]
    sources = [file for file in files if _is_read(file) and file_roles.is_source(file.path)]
    found = [each for file in files for each in setting.found[file.path]]
    size = sum(file.added + file.removed for file in sources)
    chosen = best(found, size)
    # In a few lines, even a weak finding is what the change is for.
    strong = [lead for lead in chosen if lead.rule != "behaviour"]
    telling = [each.lead for each in found] if size <= _FEW_LINES else strong
    by_file = {file.path: list[Lead]() for file in files}
    for lead in (*_untested(change, sources, telling), *chosen):
        by_file[lead.file].append(lead)
    return fold_across_files([x for file in files for x in _in_row_order(file, by_file[file.path])])


def _in_row_order(file: FileDiff, leads: list[Lead]) -> list[Lead]:
    rows = (line for hunk in file.hunks for line in hunk.lines) if len(leads) > 1 else ()
    order = {(side, x.number(side)): row for row, x in enumerate(rows) for side in ("old", "new")}
    return sorted(leads, key=lambda x: order.get((x.side, x.line), 0) if x.line else -1)


def _line_leads(
    file: FileDiff, change: Change, moved: MovedLines, words: Vocabulary, setting: _Setting
) -> Iterator[Candidate]:
    if not _is_read(file):
        return
    yield from map(Candidate, moved.edits(file.path))
    taken: set[tuple[Side, int]] = set()
    for rule, found in _reading(file, change, setting.is_huge).items():
        kept = [
            each
            for each in found
            if not moved.accounts_for(rule.id, file.path, each)
            and not (rule.gives_way and (each.side, each.fact.line) in taken)
        ]
        taken.update((each.side, each.fact.line) for each in kept)
        for lead, group in folded(rule, file.path, kept):
            named = (each.before.callee for each in group if each.before)
            callees = list(filter(None, named))[: setting.searches]
            setting.searches -= len(callees)
            calls = [call for name in callees for call in untouched_calls(change, file.path, name)]
            clause = f"; untouched callers: {listed(calls, length=30)}" if calls else ""
            lead = replace(lead, summary=lead.summary + clause)
            yield candidate(lead, rule.weights.get(group[0].event), group[0], words)


def _whole_file_leads(file: FileDiff, change: Change, moved: MovedLines) -> Iterator[Lead]:
    if file_roles.is_vendored(file.path):
        return
    side: Side = "new" if file.has_side("new") else "old"
    is_gone = file.status == "deleted" and _is_read(file) and not moved.lives_on(file)
    if is_gone and is_public_module(FileSide(file, "old", change)):
        yield Lead("module-deleted", file.path, None, side, f"Module deleted: {file.path}")
    happened = file.status if file.status in ("added", "deleted", "renamed") else "changed"
    for rule, pattern, noun in PATH_RULES:
        if re.search(pattern, file.path) and (rule == "ci" or not file_roles.is_test(file.path)):
            yield Lead(rule, file.path, None, side, f"{noun} {happened}")
    for note in file.notes:
        if note.startswith("Mode changed"):
            yield Lead("permissions", file.path, None, side, note, "mode")


def _untested(change: Change, sources: list[FileDiff], leads: list[Lead]) -> Iterator[Lead]:
    """One lead for the change, at the file that changed most of those that behave differently."""
    led = {lead.file for lead in leads if lead.line and lead.rule not in _TIDYING}
    files = [file for file in sources if file.path in led and file.has_side("new")]
    if (
        files
        and not change.unread
        and not any(x.is_whole or _changes_a_test(x, change) for x in change.files)
    ):
        file = max(files, key=lambda file: file.added + file.removed)
        others = f" and {counted(len(files) - 1, 'other file')}" if len(files) > 1 else ""
        summary = f"No test changed, though {file.path.rpartition('/')[2]}{others} did"
        yield Lead("untested", file.path, None, "new", summary)


def _changes_a_test(file: FileDiff, change: Change) -> bool:
    if not (file.path.endswith(".rs") and _is_read(file)):
        return file_roles.is_test(file.path)
    lines = [x for hunk in file.hunks for x in hunk.lines if x.kind != "context"]
    return (
        file_roles.is_test(file.path)
        or any(_RUST_TEST.search(line.text) for line in lines)
        or not FileSide(file, "new", change).inline_tests.isdisjoint(x.new for x in lines)
    )


def _is_read(file: FileDiff) -> bool:
    return (
        file.content == "text"
        and not file.generated
        and 0 < file.added + file.removed <= CHANGED_LINES
        and not file_roles.is_vendored(file.path)
    )


@lru_cache(CACHED_FILES)
def _known(path: str, version: str, is_huge: bool) -> list[dict[Rule, list[Finding]]]:
    """Filled in by its caller, so that the cache keeps no change alive."""
    return []


def _reading(file: FileDiff, change: Change, is_huge: bool) -> dict[Rule, list[Finding]]:
    if not (known := _known(file.path, file.version, is_huge)):
        old, new = FileSide(file, "old", change), FileSide(file, "new", change)
        rules = (x for x in RULES if file.status != "deleted" or x.name in _OUTLASTING)
        rules = (x for x in rules if not (is_huge and x.name == "behaviour"))
        found = ((rule, _findings(rule, old, new)) for rule in rules if rule.applies(file.path))
        known.append({rule: each for rule, each in found if each})
        old.forget()
        new.forget()
    return known[0]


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
