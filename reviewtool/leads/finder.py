"""Runs the rules that detect risky edits over a change, and caches the warnings by file version."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.base.cache import Cache
from reviewtool.diff import file_roles
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.leads.elsewhere import RestOfChange
from reviewtool.leads.excerpts import FileSide
from reviewtool.leads.facts import Fact, compare
from reviewtool.leads.lead import Lead, listed
from reviewtool.leads.moved_edits import MovedEdits
from reviewtool.leads.readers import untouched_readers
from reviewtool.leads.rules import RULES, Rule, is_migration, wording
from reviewtool.leads.values import extent

CACHED_FILES = 8_192
# A file with more changed lines than this is taken for data, and not searched for risky edits.
CHANGED_LINES = 20_000
# Search the repository for the uses of at most this many changed constants, as searching is slow.
_SEARCHES = 10
_SEARCHED_FILES = 200


class _RuleHit(Struct, frozen=True):
    kind: str
    fact: Fact  # the matched code, at whose line the warning is shown
    side: Side
    edit: tuple[Fact, Fact] | None  # the old and new code; None if it was added or removed whole


class _Progress(Struct):
    searches: int  # how many more changed constants may have their uses searched for
    found: dict[str, list[Lead]]  # the warnings for each file searched so far, by path


class CachedLeads(Struct, frozen=True):
    """The cached warnings for a change, in a form that can be sent to another process."""

    progress: _Progress | None
    readings: dict[tuple[str, str], list[_RuleHit]]


_progress: WeakKeyDictionary[Change, _Progress] = WeakKeyDictionary()
_readings: Cache[tuple[str, str], list[_RuleHit]] = Cache(CACHED_FILES)


def export_cache(change: Change) -> CachedLeads:
    keys = ((file.path, file.version) for file in change.files)
    readings = {key: found for key in keys if (found := _readings.get(key)) is not None}
    return CachedLeads(_progress.get(change), readings)


def import_cache(change: Change, cached: CachedLeads) -> None:
    if cached.progress:
        _progress[change] = cached.progress
    for key, found in cached.readings.items():
        _readings.put(key, found)


def search(change: Change, only: Container[str] | None) -> list[Lead]:
    """Return the unmerged warnings about risky edits, in the `only` paths or in all files."""
    if (progress := _progress.get(change)) is None:
        # If some changed files were not loaded, their uses of a constant would wrongly look
        # unchanged, so do not search for uses.
        searches = _SEARCHES if len(change.files) <= _SEARCHED_FILES and not change.unread else 0
        progress = _progress[change] = _Progress(searches, {})
    files = [file for file in change.files if only is None or file.path in only]
    # The indexes of moved and of changed code use much memory, so they are not kept between calls.
    moved, elsewhere = MovedEdits(change), RestOfChange(change)
    for file in (file for file in files if file.path not in progress.found):
        leads = list(_whole_file_leads(file))
        if _is_read(file):
            leads += _line_leads(file, change, elsewhere, progress)
            taken = {(lead.side, lead.line) for lead in leads}
            leads += (x for x in moved.leads(file.path) if (x.side, x.line) not in taken)
        progress.found[file.path] = list(_numbered_copies(_in_row_order(file, leads)))
    return [lead for file in files for lead in progress.found[file.path]]


def _in_row_order(file: FileDiff, leads: list[Lead]) -> list[Lead]:
    rows = (line for hunk in file.hunks for line in hunk.lines) if len(leads) > 1 else ()
    order = {(side, x.number(side)): row for row, x in enumerate(rows) for side in ("old", "new")}
    return sorted(leads, key=lambda x: order.get((x.side, x.line), 0) if x.line else -1)


def _numbered_copies(leads: list[Lead]) -> Iterator[Lead]:
    """Number identical warnings, so that each has its own id and can be dismissed alone."""
    keys, digests = Counter[str](), Counter[str]()
    copies = Counter(x.digest for x in leads)
    for lead in leads:
        key, digest = lead.key, lead.digest
        if keys[key]:
            lead = replace(lead, subject=f"{lead.subject} {keys[key]}")
        # Put the count in the hash, so that adding a duplicate brings back dismissed warnings.
        if copies[digest] > 1:
            lead = replace(lead, evidence=f"{digest} {digests[digest]} of {copies[digest]}")
        keys[key] += 1
        digests[digest] += 1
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
    file: FileDiff, change: Change, elsewhere: RestOfChange, progress: _Progress
) -> Iterator[Lead]:
    taken: set[tuple[Side, int]] = set()
    for found in _reading(file, change):
        kind, fact, side, edit = found.kind, found.fact, found.side, found.edit
        if ((side, fact.line) in taken and kind != "dependency") or (
            elsewhere.accounts_for_edit(file.path, kind, *edit)
            if edit
            else elsewhere.accounts_for(file.path, side, fact)
        ):
            continue
        old, new = edit or (fact, fact)
        taken.update((side, number) for number in fact.changed)
        taken.update(("old", number) for number in old.changed if edit)
        name = f"{fact.name} {old.shown} → {new.shown}" if old.shown != new.shown else fact.name
        note = (kind != "ci" and extent(old.shown, new.shown)) or wording(kind)["note"]
        if kind == "constant" and progress.searches:
            progress.searches -= 1
            if readers := untouched_readers(change, file.path, fact.name):
                note += f" Also affects {listed(readers)}."
        event = "changed" if edit else "gained" if side == "new" else "lost"
        subject = f"{kind.partition('/')[0]} {event} {fact.name}"
        # Dismissals are keyed by this. It omits the old value, which a rebase may change.
        evidence = f"{kind} {new.identity!r}"
        line = fact.changed[-1] if kind.endswith("guard") else fact.line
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


def _reading(file: FileDiff, change: Change) -> list[_RuleHit]:
    if (found := _readings.get((file.path, file.version))) is None:
        old, new = FileSide(file, "old", change), FileSide(file, "new", change)
        rules = (rule for rule in RULES if file.status != "deleted" or rule.reads_deleted)
        found = [x for rule in rules if rule.applies(file.path) for x in _findings(rule, old, new)]
        _readings.put((file.path, file.version), found)
        old.forget()
        new.forget()
    return found


def _findings(rule: Rule, old: FileSide, new: FileSide) -> Iterator[_RuleHit]:
    # A rule reports either additions or removals. Scan that side first, and stop if it has none.
    needed, other = (new, old) if rule.event == "gained" else (old, new)
    if not (facts := _facts(rule, needed)):
        return
    sides = {needed.name: facts, other.name: _facts(rule, other)}
    lost, gained, changed = compare(sides["old"], sides["new"], rule.contrasts)
    for each in gained if rule.event == "gained" else lost:
        if each.kind and each.changed:
            yield _RuleHit(each.kind, each, needed.name, None)
    for before, after, kind in changed:
        if after.changed or before.changed:
            fact, side = (after, new) if after.changed else (before, old)
            yield _RuleHit(kind, fact, side.name, (before, after))


def _facts(rule: Rule, side: FileSide) -> list[Fact]:
    found = [
        x for each in (side.hunks if rule.reads_hunks else side.whole) for x in rule.read(each)
    ]
    if found and rule.applies is not file_roles.may_hold_tests:
        return [each for each in found if each.line not in side.inline_tests]
    return found
