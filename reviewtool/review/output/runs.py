"""Formats the commands recorded by `reviewtool run`, and their results, as JSON and text."""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import to_builtins
from msgspec.structs import asdict

from reviewtool.base.text import counted
from reviewtool.review.output.item_json import Json
from reviewtool.review.runs.evidence import CheckedRun, Evidence
from reviewtool.runs.wording import Finding, on_base_of, result_of

_LISTED = 20


def runs_json(evidence: Evidence) -> list[Json]:
    return [_run_json(each, evidence) for each in evidence.runs]


def started_at(checked: CheckedRun) -> str:
    started = datetime.fromtimestamp(checked.run.started, UTC)
    return started.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def staleness(checked: CheckedRun) -> str:
    """Returns why a recorded run says nothing about the current code, or "" if it is up to date."""
    if checked.edits_during:
        return f"proves nothing: {_files(checked.edits_during)} changed while it ran"
    if checked.edits_since is None:
        return "outdated: it may have run on other code"
    return f"outdated: {_files(checked.edits_since)} changed since" if checked.edits_since else ""


def run_lines(evidence: Evidence) -> list[tuple[str, str, str]]:
    """Returns the id, the command and a summary of the result, for each command's latest run."""
    rows = []
    for each in evidence.latest:
        run, tried = each.run, evidence.on_base(each)
        facts = [result_of(run).text, staleness(each), *run.problems]
        facts += [finding.text] if tried and (finding := on_base_of(tried.run)) else []
        if lines := [f"{x.file}:{x.from_line}-{x.to_line}" for x in evidence.not_run_by(each)]:
            more = f" and {len(lines) - _LISTED:,} more" * (len(lines) > _LISTED)
            facts.append(f"Never ran: {', '.join(lines[:_LISTED])}{more}")
        rows.append((run.id, run.command_line, "; ".join(filter(None, facts))))
    return rows


def overall(evidence: Evidence) -> Finding | None:
    """Summarises the latest recorded test runs in a few words, reporting the worst result."""
    current = [each for each in evidence.latest if each.is_current]
    if not current:
        return Finding("doubt", "No run on this code") if evidence.latest else None
    reports = [each.run.tests for each in current if each.run.tests]
    if failed := sum(each.failed for each in reports):
        return Finding("bad", f"{counted(failed, 'test')} failed")
    if failed := sum(each.run.has_failed for each in current):
        return Finding("bad", f"{counted(failed, 'run')} failed")
    # Take the largest count and not the sum, since two commands may run the same tests.
    passed = max((each.passed for each in reports), default=0)
    if reports and not passed:
        return Finding("doubt", "No test ran")
    text = f"{counted(passed, 'test') if passed else counted(len(current), 'run')} passed"
    doubt = next(_doubts(evidence, current), None)
    return Finding("doubt", f"{text}, but {doubt}") if doubt else Finding("good", text)


def _doubts(evidence: Evidence, current: list[CheckedRun]) -> Iterator[str]:
    tried = [each.run.on_base for each in map(evidence.on_base, current) if each]
    if any(each and (each.outcome == "passes" or each.passing) for each in tried):
        yield "a new test passes without the change"
    if any(each and each.not_run for each in tried):
        yield "a new test did not run without the change"
    if evidence.lines_not_run:
        yield f"{counted(evidence.lines_not_run, 'changed line')} never ran"
    if any(each.run.tests and not each.run.tests.passed for each in current):
        yield "one command ran no test"
    if any(each.run.problems for each in current):
        yield "a report could not be used"
    if outdated := len(evidence.latest) - len(current):
        yield f"{counted(outdated, 'other run')} {'is' if outdated == 1 else 'are'} outdated"


def _files(paths: list[str]) -> str:
    return paths[0].rpartition("/")[2] if len(paths) == 1 else counted(len(paths), "file")


def _run_json(checked: CheckedRun, evidence: Evidence) -> Json:
    run = checked.run
    found: Json = {
        "id": run.id,
        "command": list(run.command),
        "label": run.label,
        "exit": run.exit,
        "freshness": checked.freshness,
        "at": started_at(checked),
        "seconds": run.seconds,
    }
    if tests := run.tests:
        found["tests"] = {"passed": tests.passed, "failed": tests.failed, "skipped": tests.skipped}
    if run.missed is not None:
        found["not_run"] = [asdict(lines) for lines in evidence.not_run_by(checked)]
    optional = {
        "probe": run.probe,
        "folder": run.folder if run.folder != "." else None,
        "changed_while_running": checked.edits_during,
        "failures": tests and list(to_builtins(tests.failures)),
        "not_measured": evidence.unmeasured if checked in evidence.measuring else None,
        "problems": list(run.problems),
        "on_base": run.on_base and run.on_base.outcome,
        "on_base_reason": run.on_base and run.on_base.reason,
        "pass_on_base": run.on_base and list(run.on_base.passing),
        "not_run_on_base": run.on_base and run.on_base.not_run,
    }
    return found | {name: value for name, value in optional.items() if value}
