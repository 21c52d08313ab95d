"""Data for the list of recorded test runs, and for the notes on changed lines that no test ran."""

import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.text import counted
from reviewtool.diff.change import FileDiff
from reviewtool.review.output.runs import staleness
from reviewtool.review.pull_request.checks import checks_line
from reviewtool.review.reviewer.runs import is_rerun_asked, is_test_asked
from reviewtool.review.runs.evidence import CheckedRun, MissedLines
from reviewtool.runs.record import Run
from reviewtool.runs.wording import on_base_of, result_of
from reviewtool.web import assets
from reviewtool.web.dom_ids import file_id
from reviewtool.web.page_state import PageState
from reviewtool.web.urls import url

ICONS = {"good": "right", "doubt": "warning", "bad": "wrong"}
NOT_MEASURED = "Not measured: no coverage report names this file"
_ROWS = 5
_COMMAND_CHARS = 200
_NEAR_LINES = 5  # Untested ranges at most this many lines apart share one note.


class RunRow(Struct, frozen=True):
    """One row of the test results: a recorded command, the CI checks, or missing coverage."""

    key: str
    icon: str
    text: str
    sheet: str
    detail: str = ""
    command: str = ""
    run: str | None = None
    freshness: str | None = None
    can_rerun: bool = False
    is_asked: bool = False


class RunsView(Struct, frozen=True):
    styles: Markup
    rows: list[RunRow] = []
    folded: list[RunRow] = []
    fold: str = ""
    warning: str = ""


class NotRun(Struct, frozen=True):
    """The "No test ran these lines" note under a group of changed lines."""

    file_id: str
    version: str
    ranges: tuple[MissedLines, ...]
    is_asked: bool

    @property
    def first(self) -> int:
        return self.ranges[0].from_line

    @property
    def last(self) -> int:
        return self.ranges[-1].to_line

    @property
    def count(self) -> int:
        return sum(each.size for each in self.ranges)

    def has(self, number: int) -> bool:
        return any(each.from_line <= number <= each.to_line for each in self.ranges)


def runs_view(page: PageState) -> RunsView:
    evidence = page.evidence
    has_rows = evidence.runs or page.pull_request.fetched
    styles = assets.styles("runs/runs.css") if has_rows else Markup()
    if page.is_past:
        return RunsView(styles)
    rows, paths = run_rows(page), page.whole.change.by_path
    is_prose = all(path.lower().endswith((".md", ".markdown", ".mdx")) for path in paths)
    is_missed = not (evidence.latest or is_prose or page.review.target.kind == "plain")
    warning = "No run is recorded for this change." if is_missed else ""
    # Keep one row of each status visible. Other passed and outdated runs may be collapsed.
    firsts = {row.icon: row for row in reversed(rows)}.values()
    folded = [row for row in rows if row.icon in ("right", "pending") and row not in firsts]
    if len(rows) <= _ROWS or len(folded) < 2:
        return RunsView(styles, rows, warning=warning)
    outdated = sum(row.icon == "pending" for row in folded)
    counts = (len(folded) - outdated, "passed"), (outdated, "outdated")
    fold = "Also " + " and ".join(f"{count:,} {word}" for count, word in counts if count)
    return RunsView(styles, [row for row in rows if row not in folded], folded, fold, warning)


def run_rows(page: PageState) -> list[RunRow]:
    """Lists the runs with failures first, then warnings, passes and outdated runs."""
    return sorted(_rows(page), key=_rank)


def _rows(page: PageState) -> Iterator[RunRow]:
    evidence = page.evidence
    by_weight = sorted(evidence.latest, key=lambda each: _weight(each.run), reverse=True)
    rows = {latest.run.id: run_row(page, latest) for latest in by_weight}
    tried = filter(None, map(evidence.on_base, reversed(by_weight)))
    for found, id in {on_base_of(each.run): each.run.id for each in tried}.items():
        if found and found.grade == "good" and id in rows and rows[id].icon == "right":
            rows[id] = replace(rows[id], detail=found.text)
        elif found:
            key = f"{id}-base"
            rows[key] = RunRow(key, ICONS[found.grade], found.text, url("run", id=id))
    yield from rows.values()
    if checks := checks_line(page.review, page.whole.change, page.pull_request.fetched):
        yield RunRow("checks", checks.icon, checks.text, url("checks"), checks.detail)
    missed, unmeasured = evidence.lines_not_run, len(evidence.unmeasured)
    facts = [f"{counted(missed, 'changed line')} never ran"] if missed else []
    facts += [f"{counted(unmeasured, 'file')} not measured"] if unmeasured else []
    if facts:
        yield RunRow("not-run", "warning", " · ".join(facts), url("not-run"))


def run_row(page: PageState, checked: CheckedRun) -> RunRow:
    run, result = checked.run, result_of(checked.run)
    program, *arguments = run.bare_command
    command = shlex.join([PurePosixPath(program).name, *arguments])[:_COMMAND_CHARS]
    icon = "warning" if run.problems and result.grade == "good" else ICONS[result.grade]
    if not checked.is_current:
        icon = "warning" if checked.edits_during and not checked.edits_since else "pending"
    detail = staleness(checked) or next(iter(run.problems), "")
    return RunRow(
        key=run.id,
        icon=icon,
        # The agent chooses the label, which could mislead, so the real command is shown too.
        text=f"{run.label}: {result.text}" if run.label else result.text,
        sheet=url("run", id=run.id),
        detail=detail[:1].upper() + detail[1:],
        command=command,
        run=run.id,
        freshness=checked.freshness,
        can_rerun=not checked.is_current and not page.review.is_gone,
        is_asked=is_rerun_asked(page.state, run),
    )


def _weight(run: Run) -> tuple[bool, int, float]:
    """Return a key that ranks runs by failure, then by number of passed tests, then by recency."""
    return run.has_failed, run.tests.passed if run.tests else 0, run.started


def _rank(row: RunRow) -> int:
    return ("wrong", "warning", "right", "pending").index(row.icon)


def not_run_in(page: PageState, file: FileDiff) -> list[NotRun]:
    """Return a note per group of untested changed lines, or none if the page shows past code."""
    groups: list[list[MissedLines]] = []
    for lines in () if page.is_past else page.evidence.not_run.get(file.path, ()):
        if groups and lines.from_line - groups[-1][-1].to_line <= _NEAR_LINES:
            groups[-1].append(lines)
        else:
            groups.append([lines])
    version = page.whole.change.by_path[file.path].version if groups else ""
    return [
        NotRun(
            file_id(file.path),
            version,
            tuple(group),
            is_test_asked(page.state, version, group[0].from_line),
        )
        for group in groups
    ]


def coverage_notes(page: PageState, file: FileDiff) -> list[str]:
    return [NOT_MEASURED] if not page.is_past and file.path in page.evidence.unmeasured else []
