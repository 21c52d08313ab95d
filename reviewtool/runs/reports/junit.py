"""Parses JUnit XML. Its dialects disagree on totals, so this counts the <testcase> elements."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Literal

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.diff.file_roles import is_test
from reviewtool.runs.output import plain
from reviewtool.runs.record import Failure, Tests
from reviewtool.runs.reports.paths import ProjectFiles
from reviewtool.runs.reports.xml_stream import xml_events

_TRACE_CHARS = 20_000
_SHOWN_CHARS = 300
_PLACE = re.compile(r"""(?<![^\s("'])([^\s("']{1,500}\.\w{1,8})(?::|", line |:line )(\d{1,8})""")
# The attributes of a <testsuite> as jest-junit writes them, in an order that is its own.
_JEST_SUITE = ["name", "errors", "failures", "skipped", "timestamp", "time", "tests"]


class Case(Struct):
    name: str
    group: str  # the test's class, module or file, from the `classname` attribute
    file: str
    result: Literal["passed", "failed", "skipped"] = "passed"
    message: str = ""
    trace: str = ""
    # jest-junit writes an `it.todo` as a pass, but leaves it out of its suite's totals. That tells
    # how many there are and not which, so this marks the passes beyond the total, for counting.
    is_surplus: bool = False


def read_cases(file: IO[bytes]) -> Iterator[Case]:
    case: Case | None = None
    passes_left = math.inf
    is_in_trace, is_todo, suites, events = False, False, list[str](), xml_events(file)
    if next(events)[1] not in ("testsuites", "testsuite"):
        raise ValueError("it is not JUnit XML")
    for kind, value, fields in events:
        if kind == "text":
            if case and is_in_trace:
                case.trace = (case.trace + value)[:_TRACE_CHARS]
        elif value == "testsuite":
            suites = [*suites, fields.get("name", "")] if kind == "start" else suites[:-1]
            passes_left = _jest_passes(fields)
        elif value == "testcase":
            if case:
                passes_left -= case.result == "passed"
                case.is_surplus = case.result == "passed" and passes_left < 0
                yield case
            name, group, path = (fields.get(each, "") for each in ("name", "classname", "file"))
            # Node's test runner sets every classname to "test", so add the suite names to it.
            group = " ".join([group, *suites]) if group == "test" else group
            case, is_todo = Case(name, group, path) if kind == "start" else None, False
            if case and fields.get("status") in ("notrun", "disabled", "skipped"):
                case.result = "skipped"
        elif case and value in ("failure", "error") and not is_todo:
            is_in_trace = kind == "start"
            case.result, case.message = "failed", case.message or fields.get("message", "")
        elif case and (kind, value) == ("start", "skipped") and case.result == "passed":
            # Node reports a failing `todo` test as both skipped and failed. Count it as skipped.
            case.result, is_todo = "skipped", fields.get("type") == "todo"


def count_cases(cases: Iterable[Case], files: ProjectFiles) -> Tests:
    counts, failures = Counter[str](), list[Failure]()
    for case in cases:
        counts["skipped" if case.is_surplus else case.result] += 1
        if case.result == "failed" and len(failures) < limits.RUN_FAILURES:
            is_vague = case.message in ("", "Failed")  # go-junit-report's message is only "Failed"
            message = (case.trace if is_vague else case.message).strip()[:_TRACE_CHARS]
            name, message = (plain(text)[:_SHOWN_CHARS] for text in (case.name, message))
            failures.append(Failure(name.strip(), message, *_place_of(case, files)))
    return Tests(counts["passed"], counts["failed"], counts["skipped"], tuple(failures))


def _jest_passes(suite: dict[str, str]) -> float:
    """Returns how many tests of a Jest suite passed. Other runners' totals set no limit."""
    if list(suite) != _JEST_SUITE:
        return math.inf
    return int(suite["tests"]) - int(suite["failures"]) - int(suite["skipped"])


def _place_of(case: Case, files: ProjectFiles) -> tuple[str | None, int | None]:
    """Finds the failure's file and line in its stack trace, preferring a line in a test file."""
    named = _PLACE.findall(f"{case.trace}\n{case.message[:_TRACE_CHARS]}")[:100]
    places = [(path, int(line)) for name, line in named if (path := files.find(name))]
    if places:
        return max(places, key=lambda place: is_test(place[0]))
    names = (case.file, case.group, case.group.replace(".", "/") + ".py")
    return next(filter(None, map(files.find, names)), None), None
