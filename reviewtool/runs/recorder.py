"""Runs a command, and saves its output, test results and the version of the code that it ran on."""

import os
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base import limits
from reviewtool.base.errors import ReviewError
from reviewtool.runs.code_state import (
    code_written_since,
    over_base,
    read_code_state,
    written_between,
)
from reviewtool.runs.log import RunLog
from reviewtool.runs.output import plain, without_secrets
from reviewtool.runs.process import Finished, run_attached
from reviewtool.runs.record import CodeState, OnBase, Run
from reviewtool.sources.git import Git, split_z

if TYPE_CHECKING:
    from reviewtool.runs.reports.reading import Reports

# A slow callback, called only when needed, that returns the review's base commit.
FindBase = Callable[[], str | None]


class Options(Struct, frozen=True):
    command: Sequence[str]
    label: str | None = None
    junit: Sequence[str] = ()
    coverage: Sequence[str] = ()
    on_base: bool = False
    probe: bool = False

    def as_arguments(self) -> tuple[str, ...]:
        named = {
            "label": [self.label] if self.label else [],
            "junit": self.junit,
            "coverage": self.coverage,
        }
        values = (plain(f"--{name}={value}") for name, each in named.items() for value in each)
        return *values, *["--on-base"] * self.on_base, *["--probe"] * self.probe


class Recorder:
    def __init__(self, root: Path, folder: Path, options: Options, find_base: FindBase) -> None:
        self._root, self._folder = root, folder.resolve()
        self._options, self._find_base = options, find_base
        self._git = Git(root) if (root / ".git").exists() else None
        self._log = RunLog(root)
        self._reports: Reports | None = None
        self._code: CodeState | None = None
        self._stdin: IO[bytes] | None = None
        self._problems: tuple[str, ...] = ()
        self._started = 0.0
        self._seconds = 0.0

    def run(self) -> Finished:
        options = self._options
        if options.junit or options.coverage or options.on_base:
            from reviewtool.runs.reports.reading import Reports

            self._reports = Reports(self._folder, options.junit, options.coverage)
        if options.probe or options.on_base:
            self._stdin = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._code = read_code_state(self._git) if self._git else None
        except ReviewError as error:  # a git failure must not stop the command from running
            self._problems = (plain(f"It is unknown which code it ran on: {error}")[:500],)
        self._started, clock = time.time(), time.monotonic()
        finished = run_attached(options.command, self._folder, self._stdin)
        self._seconds = round(time.monotonic() - clock, 3)
        return finished

    def record(self, finished: Finished) -> Run:
        options = self._options
        run = Run(
            v=1,
            started=self._started,
            seconds=self._seconds,
            command=_without_secrets(options.command),
            folder=plain(os.path.relpath(self._folder, self._root)),
            label=options.label and plain(options.label),
            probe=options.probe,
            options=options.as_arguments(),
            exit=finished.exit,
            input=self._input() if options.probe else "",
            output=finished.output,
            code=self._code,
            problems=self._problems,
        )
        run = self._with_reports(self._with_edits(run))
        if options.on_base:
            run = replace(run, on_base=self._on_base(run, finished))
        return self._log.add(run)

    def _change(self) -> tuple[str | None, Collection[str]]:
        """Returns the base, and every path that differs from it, even outside the review."""
        if self._code and (base := self._find_base()):
            return base, over_base(self._root, self._code, base)
        return None, ()

    def _input(self) -> str:
        assert self._stdin
        self._stdin.seek(0)
        text = plain(self._stdin.read(4 * limits.RUN_OUTPUT_CHARS).decode(errors="replace"))
        return text[: limits.RUN_OUTPUT_CHARS] + " […]" * (len(text) > limits.RUN_OUTPUT_CHARS)

    def _with_edits(self, run: Run) -> Run:
        if not (self._git and self._code):
            return run
        reports = self._reports.paths() if self._reports else []
        known = {os.path.relpath(path, self._root) for path in reports} | self._log.latest_outputs()
        outputs, edited = written_between(self._git, self._code, read_code_state(self._git), known)
        written = set(code_written_since(self._git, self._code, self._started))
        rewritten = sorted(written.difference(outputs, edited))
        return replace(run, outputs=outputs, edited=tuple(edited), rewritten=tuple(rewritten))

    def _with_reports(self, run: Run) -> Run:
        if not self._reports:
            return run
        from reviewtool.runs.reports.paths import ProjectFiles

        tracked = split_z(self._git.run("ls-files", "-z")) if self._git else []
        paths = [*tracked, *(self._code.untracked if self._code else ())]
        files = ProjectFiles(self._root, self._folder, filter(str.isprintable, paths))
        tests = self._reports.tests(files)
        missed = self._reports.missed(files, lambda: self._change()[1])
        return replace(
            run, tests=tests, missed=missed, problems=(*run.problems, *self._reports.problems)
        )

    def _on_base(self, run: Run, finished: Finished) -> OnBase:
        from reviewtool.runs.on_base import (
            BaseRunInterrupted,
            BaseTrial,
            is_snapshot_or_mock,
            try_on_base,
        )

        if finished.is_interrupted:
            return OnBase("unknown", "The run was interrupted")
        assert self._stdin and self._reports
        options, products = self._options, self._log.latest_outputs().union(run.outputs)
        trial = BaseTrial(
            options.command,
            os.path.relpath(self._folder, self._root),
            self._stdin,
            options.probe,
            finished,
            self._seconds,
            self._reports,
        )
        try:
            base, paths = self._change()
            if not (self._git and base):
                return OnBase("unknown", "This review has no base in git")
            paths = sorted({*paths, *run.outputs, *run.edited})
            changed = [path for path in paths if path not in products or is_snapshot_or_mock(path)]
            return try_on_base(self._git, base, changed, trial)
        except BaseRunInterrupted:
            return OnBase("unknown", "The run on the base was interrupted")
        except (ReviewError, OSError) as error:
            return OnBase("unknown", plain(f"The base could not be copied: {error}"))


def _without_secrets(command: Sequence[str]) -> tuple[str, ...]:
    """Masks secrets in the arguments, including a value that follows an option like --token."""
    shown = list(map(without_secrets, command))
    for index, option in enumerate(command[:-1]):
        pair = without_secrets(f"{option} {shown[index + 1]}")
        if option.startswith("--") and pair.startswith(f"{option} "):
            shown[index + 1] = pair.removeprefix(f"{option} ")
    return tuple(shown)
