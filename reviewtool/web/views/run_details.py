"""Data for one recorded command run: its dialog, and its inline form where text cites `run:r2`."""

import re

from msgspec import Struct

from reviewtool.review.output.runs import staleness, started_at
from reviewtool.review.runs.evidence import CheckedRun
from reviewtool.runs.record import Failure, Run
from reviewtool.runs.wording import on_base_of, result_of
from reviewtool.web.page_state import PageState
from reviewtool.web.templates import render
from reviewtool.web.views.place_links import PlaceLink, place_link
from reviewtool.web.views.runs import ICONS, RunRow, run_row

_MARKED = re.compile(r'<span data-shows="(r\d+)"></span>')
_SHORT_LINES, _SHORT_CHARS = 12, 1_200
_HISTORY = 20


class OutputView(Struct, frozen=True):
    title: str
    text: str
    exit: int

    @property
    def caption(self) -> str:
        return ", ".join(filter(None, [self.title, f"exit {self.exit}" if self.exit else ""]))


class RunDetails(Struct, frozen=True):
    row: RunRow
    title: str
    at: str
    took: str
    script: str
    outputs: list[OutputView]
    notes: list[tuple[str, str]]  # Remarks on the run, each an icon's name and a sentence.
    failures: list[tuple[Failure, PlaceLink | None]]
    unlisted: int  # How many failed tests are missing from `failures`, whose length is capped.
    passing_on_base: tuple[str, ...]
    others: list[tuple[RunRow, str]]


def run_details(page: PageState, checked: CheckedRun) -> RunDetails:
    run, change = checked.run, page.whole.change
    failures = run.tests.failures if run.tests else ()
    others = [each for each in page.evidence.history(run) if each is not checked][-_HISTORY:]

    def link(failure: Failure) -> PlaceLink | None:
        """Links to a failure's file, without the line if the file was edited since the run."""
        if not failure.file or checked.edits_since is None:
            return None
        line = None if failure.file in checked.edits_since else failure.line
        return place_link(change, failure.file, "new", line)

    return RunDetails(
        row=run_row(page, checked),
        title=run.label or f"Run {run.id}",
        at=started_at(checked),
        took=f"{run.seconds:,.1f} s",
        script=_script(run),
        outputs=_outputs(run),
        notes=_notes(checked),
        failures=[(failure, link(failure)) for failure in failures],
        unlisted=run.tests.failed - len(failures) if run.tests else 0,
        passing_on_base=run.on_base.passing if run.on_base else (),
        others=[(run_row(page, each), started_at(each)) for each in reversed(others)],
    )


class InlineRun(Struct, frozen=True):
    freshness: str
    script: str
    outputs: list[OutputView]
    notes: list[tuple[str, str]]


def with_runs_shown(html: str, page: PageState) -> str:
    """Replace each reference to a recorded command run in `html` with its command and output."""

    def shown(mark: re.Match[str]) -> str:
        checked = page.evidence.find(mark[1])
        if checked is None:
            is_sealed = mark[1] in page.evidence.sealed
            return render("runs/shown.html", id=mark[1], run=None, is_sealed=is_sealed)
        run = checked.run
        outputs = [OutputView(each.title, _end_of(each.text), each.exit) for each in _outputs(run)]
        script, notes = _start_of(_script(run)), _notes(checked)
        return render(
            "runs/shown.html", id=run.id, run=InlineRun(checked.freshness, script, outputs, notes)
        )

    return _MARKED.sub(shown, html)


def _script(run: Run) -> str:
    # Show an inline script, as in `python -c`, unquoted, since shell escapes are hard to read.
    *start, last = run.command
    is_script = start[-1:] in (["-c"], ["-e"]) and "'" in last
    command = " ".join(run.command[:-1]) + f"\n{last}" if is_script else run.command_line
    folder = "" if run.folder == "." else f"{run.folder} "
    return f"{folder}$ {command}\n{run.input}".rstrip()


def _outputs(run: Run) -> list[OutputView]:
    base = run.on_base
    # `base` is the same command run before the change. Omit it if it has no clear result.
    if base is None or base.exit is None or (run.probe and base.outcome == "unknown"):
        return [OutputView("", run.output.rstrip(), run.exit)]
    before = OutputView("Before the change", base.output.rstrip(), base.exit)
    after = OutputView("With the change", run.output.rstrip(), run.exit)
    return [before, after] if run.probe else [after, before]


def _notes(checked: CheckedRun) -> list[tuple[str, str]]:
    run, result = checked.run, result_of(checked.run)
    notes = [] if run.probe else [(ICONS[result.grade], result.text)]
    notes += [("warning", text) for text in (staleness(checked), *run.problems) if text]
    found = on_base_of(run)
    if run.on_base and run.on_base.reason:
        start = "It could not be run before the change" if run.probe else found and found.text
        notes.append(("warning", f"{start}. {run.on_base.reason}."))
    elif found and not run.probe:
        notes.append((ICONS[found.grade], found.text))
    return [(icon, text[0].upper() + text[1:]) for icon, text in notes]


def _start_of(text: str) -> str:
    start = "\n".join(text.split("\n")[:_SHORT_LINES])[:_SHORT_CHARS]
    return text if start == text else f"{start}\n[… more in Details]"


def _end_of(text: str) -> str:
    end = "\n".join(text.split("\n")[-_SHORT_LINES:])[-_SHORT_CHARS:]
    return text if end == text else f"[… more in Details]\n{end}"
