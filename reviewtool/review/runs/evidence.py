"""Works out what recorded test runs show about a diff: which are current, and which lines ran."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.diff.change import Change, FileDiff
from reviewtool.diff.file_roles import is_source, is_test
from reviewtool.review.review import Review
from reviewtool.review.runs.freshness import RunComparer, RunFilter
from reviewtool.runs.record import Run


class MissedLines(Struct, frozen=True):
    file: str
    from_line: int
    to_line: int

    @property
    def size(self) -> int:
        return self.to_line - self.from_line + 1


class CheckedRun(Struct, frozen=True):
    run: Run
    edits_since: list[str] | None  # the paths edited since the command ran; None if unknown
    edits_during: list[str]

    @property
    def is_current(self) -> bool:
        return self.edits_since == [] and not self.edits_during

    @property
    def freshness(self) -> Literal["current", "outdated"]:
        return "current" if self.is_current else "outdated"


class Evidence:
    def __init__(self, review: Review, change: Change, sealed: Collection[str] = ()) -> None:
        """Loads the runs recorded by `reviewtool run` that belong to `review`.

        `sealed` holds the ids of runs whose output reveals a quiz answer. All runs of their
        commands are left out.
        """
        self.change = change
        self.runs: list[CheckedRun] = []  # the review's `reviewtool run` executions, oldest first
        self.sealed: set[str] = set()
        if recorded := review.runs.read():
            commands = {_same(run) for run in recorded if run.id in sealed}
            self.sealed = {run.id for run in recorded if _same(run) in commands}
            comparer, own = RunComparer(review, change, recorded), RunFilter(review)
            for run in recorded:
                checked = CheckedRun(run, comparer.edits_since(run), comparer.edits_during(run))
                is_same_code = checked.edits_since == [] and review.target.needs_git
                if run.id not in self.sealed and (is_same_code or own.includes(run)):
                    self.runs.append(checked)

    def find(self, id: str) -> CheckedRun | None:
        return next((each for each in self.runs if each.run.id == id), None)

    def history(self, run: Run) -> list[CheckedRun]:
        return [each for each in self.runs if _same(each.run) == _same(run)]

    @cached_property
    def latest(self) -> list[CheckedRun]:
        """Each recorded command's latest result, except those run only to prove a quiz answer."""
        return list({_same(each.run): each for each in self.runs if not each.run.probe}.values())

    def on_base(self, latest: CheckedRun) -> CheckedRun | None:
        """Returns this command's newest up-to-date run that has a result for the base commit."""
        tried = (each for each in reversed(self.history(latest.run)) if each.run.on_base)
        return next((each for each in tried if each.is_current), None)

    @cached_property
    def measuring(self) -> list[CheckedRun]:
        """The latest run of each command that measured coverage on the current code."""
        runs = (each for each in self.runs if each.is_current and not each.run.probe)
        return list({_same(e.run): e for e in runs if e.run.missed is not None}.values())

    @cached_property
    def not_run(self) -> dict[str, list[MissedLines]]:
        """By path, the added lines that every coverage report on that file says never ran."""
        runs = [each.run for each in self.measuring]
        files = self.change.files if runs else ()
        return {file.path: lines for file in files if (lines := _not_run(file, runs))}

    @property
    def lines_not_run(self) -> int:
        return sum(each.size for lines in self.not_run.values() for each in lines)

    @cached_property
    def unmeasured(self) -> list[str]:
        """The changed source files that no coverage report mentions."""
        measured = {path for each in self.measuring for path in each.run.missed or ()}
        files = (file for file in self.change.files if file.added and not file.generated)
        paths = (file.path for file in files if self.measuring and is_source(file.path))
        return [path for path in paths if path not in measured]

    def not_run_by(self, checked: CheckedRun) -> list[MissedLines]:
        """The added lines that the command `checked` did not execute, in files not edited since."""
        if checked.edits_since is None:
            return []
        edited = {*checked.edits_since, *checked.edits_during}
        files = (file for file in self.change.files if file.path not in edited)
        return [lines for file in files for lines in _not_run(file, [checked.run])]


def _same(run: Run) -> object:
    return run.bare_command, run.folder, run.probe, run.input


def _not_run(file: FileDiff, runs: list[Run]) -> list[MissedLines]:
    reports = [run.missed[file.path] for run in runs if run.missed and file.path in run.missed]
    if not reports or not all(reports) or is_test(file.path):
        return []
    lines = (line for hunk in file.hunks for line in hunk.lines if line.kind == "added")
    added = {line.new: line.text.strip() for line in lines if line.new}
    missed, last = {number for number, text in added.items() if text}, max(added, default=0)
    for ranges in reports:
        missed &= {n for first, end in ranges for n in range(max(first, 1), min(end, last) + 1)}
    found: list[MissedLines] = []
    for number in sorted(missed):
        # Join two ranges if only blank lines lie between them.
        if found and all(added.get(n) == "" for n in range(found[-1].to_line + 1, number)):
            found[-1] = replace(found[-1], to_line=number)
        else:
            found.append(MissedLines(file.path, number, number))
    return found
