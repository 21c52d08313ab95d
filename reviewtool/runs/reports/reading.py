"""Reads the test and coverage reports that a command wrote. A bad one is skipped with a warning."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import IO, TypeVar

from reviewtool.base import limits
from reviewtool.base.fingerprint import fingerprint
from reviewtool.runs.output import plain
from reviewtool.runs.record import LineRanges, Tests
from reviewtool.runs.reports.coverage import missed_lines, read_coverage
from reviewtool.runs.reports.junit import count_cases, read_cases
from reviewtool.runs.reports.paths import ProjectFiles

T = TypeVar("T")
TestIds = set[tuple[str, str]]  # each test's class and name
Results = dict[str, TestIds]  # under "passed", "failed" and "skipped"
_CLOCK_SLACK = 2  # a report's mtime may be this many seconds early, as file systems round it


class Reports:
    """A command's test and coverage reports. Construct before it runs, to spot leftover files."""

    def __init__(self, folder: Path, junit: Sequence[str], coverage: Sequence[str]) -> None:
        self.problems: list[str] = []
        self._folder, self.junit, self._coverage = folder, junit, coverage
        self._before = {path: fingerprint(path) for path in self.paths()}
        self._started = time.time()

    def paths(self) -> list[Path]:
        return [path for name in (*self.junit, *self._coverage) for path in self._files(name)]

    def tests(self, files: ProjectFiles) -> Tests | None:
        parts = self._read(self.junit, lambda file: count_cases(read_cases(file), files))
        counts = [each for _, each in parts]
        if not counts:
            return None
        return Tests(
            passed=sum(each.passed for each in counts),
            failed=sum(each.failed for each in counts),
            skipped=sum(each.skipped for each in counts),
            failures=tuple(f for each in counts for f in each.failures)[: limits.RUN_FAILURES],
        )

    def results(self) -> Results:
        def read(file: IO[bytes]) -> list[tuple[str, str, str]]:
            return [(case.result, case.group, case.name) for case in read_cases(file)]

        found: Results = {"passed": set(), "failed": set(), "skipped": set()}
        for _, cases in self._read(self.junit, read):
            for result, group, name in cases:
                found[result].add((group, name))
        return found

    def missed(
        self, files: ProjectFiles, changed: Callable[[], Collection[str]]
    ) -> dict[str, LineRanges] | None:
        """Returns each file's uncovered lines. Past a size limit, only `changed` files are kept."""
        reports = dict(self._read(self._coverage, lambda file: read_coverage(file, files)))
        for name in (name for name, marks in reports.items() if not marks):
            self._note(name, "names no file of this repository")
        missed = missed_lines(reports.values())
        if sum(len(ranges) + 1 for ranges in missed.values()) > limits.RUN_COVERAGE_RANGES:
            return {path: missed[path] for path in changed() if path in missed}
        return missed or None

    def _read(
        self, names: Sequence[str], read: Callable[[IO[bytes]], T]
    ) -> Iterator[tuple[str, T]]:
        seen = set[Path]()  # a report that is named twice counts once
        for name in names:
            paths = self._files(name)
            fresh = list(filter(self._is_fresh, paths))
            if not fresh:
                self._note(name, "is older than the run" if paths else "was not written")
            for path in (path for path in fresh if path.resolve() not in seen):
                seen.add(path.resolve())
                shown = name if path == self._folder / name else f"{name}/{path.name}"
                try:
                    with path.open("rb") as file:
                        if not file.peek(1):
                            self._note(shown, "is empty")
                            continue
                        result = read(file)
                except OSError as error:
                    self._note(shown, f"could not be read: {error.strerror}")
                except (LookupError, TypeError, RecursionError, OverflowError):
                    self._note(shown, "is damaged, or of an unknown format")
                except ValueError as error:
                    self._note(shown, f"is damaged: {str(error)[:120]}")
                else:
                    yield shown, result

    def _files(self, name: str) -> list[Path]:
        """Returns the report `name`, or the XML files in it if it is a folder, as Maven writes."""
        path = self._folder / name
        paths = sorted(path.glob("*.xml")) if path.is_dir() else [path]
        return [each for each in paths if each.is_file()]

    def _is_fresh(self, path: Path) -> bool:
        is_new = fingerprint(path) != self._before.get(path)
        return is_new and path.stat().st_mtime > self._started - _CLOCK_SLACK

    def _note(self, name: str, problem: str) -> None:
        if (text := plain(f"The report {name} {problem}")) not in self.problems:
            self.problems.append(text)
