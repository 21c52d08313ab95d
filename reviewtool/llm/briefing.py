"""Selects the parts of a change that fit into a model's prompt, and lists what is left out."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from reviewtool.base.credentials import PRIVATE_KEY
from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import UNKNOWN_LINE, Change, FileDiff
from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.moves.move import Moves
from reviewtool.leads import Lead, find_leads
from reviewtool.llm.withheld_files import SECRET, holds_private_key, reason_to_withhold
from reviewtool.review.output.diff_text import numbered_diff
from reviewtool.review.output.runs import run_lines
from reviewtool.review.review import Review
from reviewtool.review.rounds.spans import since_last_verdict
from reviewtool.review.runs.evidence import Evidence
from reviewtool.store.task import read_task

_MOST_FILES = 300
# the fewest characters of a prompt to allot to one file's diff, if there is room
_LEAST_SHARE = 3_000
_CONTEXT_LINES = 40
_NAMES_SHOWN = 6


class Briefing(Struct, frozen=True):
    sections: dict[str, str]
    shown: frozenset[str]
    unshown: frozenset[str]
    leads: tuple[Lead, ...]
    note: str  # tells the reviewer what the model was not shown

    def hides(self, spellings: Iterable[str]) -> bool:
        """Whether a changed file was kept from the model. `spellings` are variants of its path."""
        paths = set(spellings)
        return bool(paths & self.unshown) and not paths & self.shown

    def require_shown(self, path: str | None) -> None:
        if not self.shown or path in self.unshown:
            raise ReviewError(
                f"There is nothing here that the model may read. {self.note} Cancel the request, "
                "or leave it to a watching agent."
            )


def brief(review: Review, budget: int, focus: str | None = None, only: bool = False) -> Briefing:
    """Build about `budget` characters of prompt text: the diff, commit messages and test results.

    Secret and generated files are left out. File `focus` has priority; `only` omits other files.
    """
    change = review.change()
    files = [file for file in change.files if not only or file.path == focus]
    left_out: dict[str, list[str]] = defaultdict(list)
    all_leads = find_leads(change)
    led = {part.file for lead in all_leads for part in lead.findings}
    ranked = sorted(files, key=lambda f: (f.path != focus, f.path not in led, f.added + f.removed))
    over_budget = f"over the budget of {budget:,} characters"

    moves = _foldable_moves(change, files)
    listings: dict[str, str] = {}
    for file in ranked:
        reason = reason_to_withhold(file) or (len(listings) >= _MOST_FILES and over_budget)
        listing = "" if reason else numbered_diff([file], moves)
        if reason := reason or (_holds_key(file, listing, change) and SECRET):
            left_out[reason].append(file.path)
        else:
            listings[file.path] = listing

    commits = _cut("\n\n".join(commit.message for commit in review.commits()), budget // 10)
    asked = _task(review, budget // 10)
    runs = _runs(review, change, budget // 20)
    room = budget - len(commits) - len(asked) - len(runs) - budget // 10 * bool(all_leads)
    fitted = _fit(listings, room, focus)
    for path, listing in listings.items():
        if fitted.get(path) != listing:
            left_out[over_budget].append(f"the end of {path}" if path in fitted else path)
    leads = find_leads(change, fitted)
    shown = [file for file in files if file.path in fitted]
    sections = {
        "what-the-user-asked-the-author": asked,
        "commit-messages": commits,
        "recorded-runs": runs,
        "diff": "\n".join(fitted[file.path] for file in shown),
        "leads": _cut("\n".join(map(_lead_line, leads)), budget // 10),
    }
    room = budget - sum(map(len, sections.values()))
    sections["context"] = _context([file for file in ranked if file.path in fitted], change, room)
    listed = "; ".join(f"{_names(paths)} ({reason})" for reason, paths in left_out.items())
    return Briefing(
        sections={**sections, "left-out": listed},
        shown=frozenset(fitted),
        unshown=frozenset(change.by_path) - frozenset(fitted),
        leads=tuple(part for lead in leads for part in lead.findings),
        note=f"The model was not shown: {listed}." if listed else "",
    )


def this_round(review: Review, briefing: Briefing, budget: int) -> str:
    """Return the diff since the reviewer's last verdict, for the files the model may see."""
    change = since_last_verdict(review, review.change())
    files = (file for file in change.files if file.path in briefing.shown)
    return _cut(numbered_diff(file for file in files if not _holds_key(file, "", change)), budget)


def _task(review: Review, room: int) -> str:
    text = "\n\n".join(each.text for each in read_task(review.store.places.data).messages)
    return _cut(text, room)


def _runs(review: Review, change: Change, room: int) -> str:
    """List the recorded commands and their results, but not their output, which may be secret."""
    rows = run_lines(Evidence(review, change))
    return _cut("\n".join(f"- {id}: `{command}`: {found}" for id, command, found in rows), room)


def _foldable_moves(change: Change, files: list[FileDiff]) -> Moves:
    """Return the code moves whose source and destination are both files the model may see."""
    moves = find_moves(change)
    allowed = {
        file.path
        for file in files
        if moves.touches(file.path)
        and not (reason_to_withhold(file) or _holds_key(file, "", change))
    }
    return moves.where(lambda move: {move.source.file, move.target.file} <= allowed)


def _holds_key(file: FileDiff, listing: str, change: Change) -> bool:
    sides = change.text(file, "old"), change.text(file, "new")
    return PRIVATE_KEY.search(listing) is not None or holds_private_key(*sides)


def _fit(listings: dict[str, str], room: int, focus: str | None) -> dict[str, str]:
    """Truncate or drop files' diffs to fit `room` characters. File `focus` gets the most room."""
    fitted: dict[str, str] = {}
    needed = sum(len(listing) + 1 for listing in listings.values())
    for index, (path, listing) in enumerate(listings.items()):
        needed -= len(listing) + 1
        equal = room * 3 // 4 if path == focus else room // (len(listings) - index)
        share = min(room, max(room - needed, equal, _LEAST_SHARE)) - 1
        if len(listing) <= share or share >= _LEAST_SHARE // 6:
            fitted[path] = _cut(listing, share)
            room -= len(fitted[path]) + 1
    return fitted


def _cut(text: str, room: int) -> str:
    marker = "\n[the rest is left out]"
    return text if len(text) <= room else text[: room - len(marker)].rsplit("\n", 1)[0] + marker


def _context(files: list[FileDiff], change: Change, room: int) -> str:
    parts = []
    for file in files:
        text = change.text(file, "new") if file.has_side("old") else None
        if text is None:
            continue
        spans = [(hunk.new_start, hunk.new_start + hunk.new_count) for hunk in file.hunks]
        near = {n for a, b in spans for n in range(a - _CONTEXT_LINES, b + _CONTEXT_LINES)}
        near -= {n for a, b in spans for n in range(a, b)}
        lines = [
            f"{number} {text.lines[number - 1]}"
            for number in sorted(near)
            if 1 <= number <= len(text.lines) and text.lines[number - 1] != UNKNOWN_LINE
        ]
        part = "\n".join([f"{file.path}, unchanged lines by their new numbers:", *lines, ""])
        if lines and len(part) <= room:
            parts.append(part)
            room -= len(part)
    return "".join(parts)


def _lead_line(lead: Lead) -> str:
    place = f"{lead.file}, {lead.side} line {lead.line}" if lead.line else lead.file
    return f"- {place}: {lead.summary}"


def _names(paths: list[str]) -> str:
    more = len(paths) - _NAMES_SHOWN
    return ", ".join(paths[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
