"""Describes a recorded command's result in words, for the page, the terminal and LLM prompts."""

from typing import Literal

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.runs.record import Run

Severity = Literal["good", "doubt", "bad"]


class Finding(Struct, frozen=True):
    grade: Severity
    text: str


def result_of(run: Run) -> Finding:
    tests = run.tests
    if tests and tests.failed:
        return Finding("bad", f"{tests.failed:,} failed, {tests.passed:,} passed")
    ran_none = tests is not None and not tests.passed
    if run.exit:
        why = "command not found" if run.exit == 127 else f"exit {run.exit}"
        return Finding("bad", f"failed, {why}{', and no test ran' * ran_none}")
    if not tests:
        return Finding("good", "passed")
    skipped = f", {tests.skipped:,} skipped" if tests.skipped else ""
    if ran_none:
        return Finding("doubt", f"no test ran{skipped}")
    return Finding("good", f"{tests.passed:,} passed{skipped}")


def on_base_of(run: Run) -> Finding | None:
    base = run.on_base
    if base is None:
        return None
    if base.outcome == "unknown":
        return Finding("doubt", "Unknown whether the tests need the change")
    new, passing = base.new_tests, len(base.passing)
    rest = f", and {base.not_run:,} did not run" if base.not_run else ""
    if passing and passing < new:
        verb = "passes" if passing == 1 else "pass"
        return Finding("doubt", f"{passing:,} of {new:,} new tests {verb} without the change{rest}")
    if base.outcome == "fails" and base.not_run:
        if not (failing := new - base.not_run):
            return Finding("doubt", f"Without the change, {counted(new, 'new test')} did not run")
        verb = "fails" if failing == 1 else "fail"
        return Finding("doubt", f"{failing:,} of {new:,} new tests {verb} without the change{rest}")
    passes = base.outcome == "passes" or passing > 0
    if base.outcome == "passes" and not passing:
        new = 0  # without a JUnit report, the number of new tests is not known
    subject = {0: "The tests", 1: "The new test"}.get(new, f"The {new:,} new tests")
    verbs = ("pass", "passes") if passes else ("fail", "fails")
    return Finding("doubt" if passes else "good", f"{subject} {verbs[new == 1]} without the change")


def run_report(run: Run) -> list[str]:
    """Returns the lines that `reviewtool run` prints after the command's own output."""
    lines = [f"recorded as {run.id}: {result_of(run).text}", *run.problems]
    if run.edited:
        files = run.edited[0] if len(run.edited) == 1 else counted(len(run.edited), "file")
        lines.append(f"{files} changed while it ran, so it proves nothing. Run it again.")
    if run.on_base and run.probe and run.on_base.outcome != "unknown":
        last = run.on_base.output.rstrip().rpartition("\n")[2][:300]
        lines.append(f"On the base: exit {run.on_base.exit}, ending with: {last}")
    elif run.on_base and (finding := on_base_of(run)):
        lines.append(". ".join(filter(None, (finding.text, run.on_base.reason))))
        lines += (f"Passes on the base: {name}" for name in run.on_base.passing[:20])
    return lines
