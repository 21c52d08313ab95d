"""Runs the rules over a change, and remembers what each version of a file gave."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.diff import file_roles
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.leads.elsewhere import Elsewhere
from reviewtool.leads.excerpts import FileSide
from reviewtool.leads.facts import Fact, compare
from reviewtool.leads.lead import Lead, listed
from reviewtool.leads.moved_edits import MovedEdits
from reviewtool.leads.readers import untouched_readers
from reviewtool.leads.rules import RULES, Rule, is_migration, wording
from reviewtool.leads.values import extent

CACHED_FILES = 8_192
# A file with more changed lines than this is data or machine output.
CHANGED_LINES = 20_000
# Each search for a constant's readers goes through the repository, and again after every edit.
_SEARCHES = 10
_SEARCHED_FILES = 200


class _Finding(NamedTuple):
    kind: str
    fact: Fact  # whose line it stands at
    side: Side
    edit: tuple[Fact, Fact] | None  # before and after, if it was neither gained nor lost


class _Progress(Struct):
    """What is kept of a change between searches."""

    searches: int  # for readers, still to spend
    found: dict[str, list[Lead]]  # by path


_progress: WeakKeyDictionary[Change, _Progress] = WeakKeyDictionary()


def search(change: Change, only: Container[str] | None) -> list[Lead]:
    """One lead for each finding."""
    if (progress := _progress.get(change)) is None:
        # A reader in a changed file that was not read would pass for untouched.
        searches = _SEARCHES if len(change.files) <= _SEARCHED_FILES and not change.unread else 0
        progress = _progress[change] = _Progress(searches, {})
    files = [file for file in change.files if only is None or file.path in only]
    moved, elsewhere = MovedEdits(change), Elsewhere(change)  # large once used, so not kept
    for file in (file for file in files if file.path not in progress.found):
        leads = list(_whole_file_leads(file))
        if _is_read(file):
            leads += _line_leads(file, change, elsewhere, progress)
            taken = {(lead.side, lead.line) for lead in leads}
            leads += (x for x in moved.leads(file.path) if (x.side, x.line) not in taken)
        progress.found[file.path] = list(_told_apart(_in_row_order(file, leads)))
    return [lead for file in files for lead in progress.found[file.path]]


def _in_row_order(file: FileDiff, leads: list[Lead]) -> list[Lead]:
    rows = (line for hunk in file.hunks for line in hunk.lines) if len(leads) > 1 else ()
    order = {(side, x.number(side)): row for row, x in enumerate(rows) for side in ("old", "new")}
    return sorted(leads, key=lambda x: order.get((x.side, x.line), 0) if x.line else -1)


def _told_apart(leads: list[Lead]) -> Iterator[Lead]:
    """Gives exact copies keys and stamps of their own."""
    keys, stamps, copies = Counter[str](), Counter[str](), Counter(x.stamp for x in leads)
    for lead in leads:
        key, stamp = lead.key, lead.stamp
        if keys[key]:
            lead = replace(lead, subject=f"{lead.subject} {keys[key]}")
        # Nothing tells which copy is the one that was dismissed, so a new one brings all back.
        if copies[stamp] > 1:
            lead = replace(lead, evidence=f"{stamp} {stamps[stamp]} of {copies[stamp]}")
        keys[key] += 1
        stamps[stamp] += 1
        yield lead


def _whole_file_leads(file: FileDiff) -> Iterator[Lead]:
    is_rewritten = file.status == "modified" and file.removed and is_migration(file.path)
    if is_rewritten or file.content == "withheld":
        kind = "secret/withheld" if file.content == "withheld" else "migration/edited"
        yield _lead(kind, file.path, None, "new", "", evidence=file.own_version)


def _lead(kind: str, path: str, line: int | None, side: Side, name: str, **fields: str) -> Lead:
    words, rule = wording(kind), kind.partition("/")[0]
    summary = f"{words['heading']}: {name}" if name else words["heading"]
    fields = {"note": words["note"], "fix": words["fix"], **fields}
    return Lead(rule, path, line, side, summary, parts=(), **fields)


def _line_leads(
    file: FileDiff, change: Change, elsewhere: Elsewhere, progress: _Progress
) -> Iterator[Lead]:
    taken: set[tuple[Side, int]] = set()
    for kind, fact, side, edit in _reading(file, change):
        is_repeat = (side, fact.line) in taken and kind != "dependency"
        if is_repeat or (not edit and elsewhere.holds(file.path, side, fact)):
            continue
        taken.update((side, number) for number in fact.changed)
        old, new = edit or (fact, fact)
        name = f"{fact.name} {old.shown} → {new.shown}" if old.shown != new.shown else fact.name
        note = (kind != "ci" and extent(old.shown, new.shown)) or wording(kind)["note"]
        if kind == "constant" and progress.searches:
            progress.searches -= 1
            if readers := untouched_readers(change, file.path, fact.name):
                note += f" Also affects {listed(readers)}."
        event = "changed" if edit else "gained" if side == "new" else "lost"
        subject = f"{kind.partition('/')[0]} {event} {fact.name}"
        # What it is now, and not what it was, so that a round and the whole change agree.
        evidence = f"{kind} {new.identity!r}"
        line = fact.changed[-1] if kind.endswith("guard") else fact.line  # under its whole block
        yield _lead(
            kind, file.path, line, side, name, subject=subject, note=note, evidence=evidence
        )


def _is_read(file: FileDiff) -> bool:
    return (
        file.content == "text"
        and not file.generated
        and 0 < file.added + file.removed <= CHANGED_LINES
        and not file_roles.is_vendored(file.path)
    )


@lru_cache(CACHED_FILES)
def _known(path: str, version: str) -> list[list[_Finding]]:
    """Filled in by its caller, so that the cache keeps no change alive."""
    return []


def _reading(file: FileDiff, change: Change) -> list[_Finding]:
    if not (known := _known(file.path, file.version)):
        old, new = FileSide(file, "old", change), FileSide(file, "new", change)
        rules = (rule for rule in RULES if file.status != "deleted" or rule.reads_deleted)
        known.append(
            [x for rule in rules if rule.applies(file.path) for x in _findings(rule, old, new)]
        )
        old.forget()
        new.forget()
    return known[0]


def _findings(rule: Rule, old: FileSide, new: FileSide) -> Iterator[_Finding]:
    # Most rules find nothing on the side that they need, which spares reading the other.
    needed, other = (new, old) if rule.event == "gained" else (old, new)
    if not (facts := _facts(rule, needed)):
        return
    sides = {needed.name: facts, other.name: _facts(rule, other)}
    lost, gained, changed = compare(sides["old"], sides["new"], rule.contrasts)
    for each in gained if rule.event == "gained" else lost:
        if each.kind and each.changed:
            yield _Finding(each.kind, each, needed.name, None)
    for before, after, kind in changed:
        if after.changed or before.changed:
            fact, side = (after, new) if after.changed else (before, old)
            yield _Finding(kind, fact, side.name, (before, after))


def _facts(rule: Rule, side: FileSide) -> list[Fact]:
    found = [
        x for each in (side.hunks if rule.reads_hunks else side.whole) for x in rule.read(each)
    ]
    if found and rule.applies is not file_roles.may_hold_tests:
        return [each for each in found if each.line not in side.inline_tests]
    return found
