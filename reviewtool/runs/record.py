"""The stored result of `reviewtool run`. Later releases must not rename or redefine a field."""

import shlex
from typing import Annotated, Literal

from msgspec import Meta, Struct

from reviewtool.checkpoints.checkpoint import Tree
from reviewtool.sources.targets.target import CommitId

BaseOutcome = Literal["fails", "passes", "unknown"]
LineRanges = list[tuple[int, int]]  # inclusive (first, last) line numbers


class CodeState(Struct, frozen=True, omit_defaults=True):
    """The state of a worktree, as a commit and the files that differ from it."""

    head: CommitId  # the commit at HEAD, or the empty tree if there are no commits
    branch: str | None = None
    edits: Tree = {}  # "<mode> <blob id>" of each file that differs from HEAD; "" if deleted
    untracked: tuple[str, ...] = ()  # the changed files that git does not track
    withheld: dict[str, str] = {}  # a short checksum of each untracked secret file, by path


class Failure(Struct, frozen=True, omit_defaults=True):
    name: str
    message: str = ""
    file: str | None = None
    line: int | None = None


class Tests(Struct, frozen=True, omit_defaults=True):
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    failures: tuple[Failure, ...] = ()  # details of the first few failed tests


class OnBase(Struct, frozen=True, omit_defaults=True):
    """The result of running the same command on the code without the change."""

    outcome: BaseOutcome
    reason: str = ""  # why it is unknown whether the command fails without the change
    exit: int | None = None  # None if the command was not run on the base
    output: str = ""
    # The number of tests that the change adds and that pass with it, from the JUnit report.
    new_tests: int = 0
    passing: tuple[str, ...] = ()
    not_run: int = 0  # how many of the change's new tests were skipped or never reached on the base


class Run(Struct, frozen=True, omit_defaults=True, kw_only=True):
    v: Literal[1]
    id: str = ""  # such as "r3"; assigned when the run is stored
    started: Annotated[float, Meta(ge=0, le=1e11)]  # Unix time, in seconds
    seconds: Annotated[float, Meta(ge=0, le=1e9)]
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    folder: str = "."  # where the command ran, relative to the repository's root
    label: str | None = None
    probe: bool = False
    options: tuple[str, ...] = ()  # the options given to `reviewtool run`, such as --junit=FILE
    exit: int
    input: str = ""  # the command's standard input, stored only with --probe
    output: str = ""  # the command's stdout and stderr, interleaved
    code: CodeState | None = None  # the worktree's state when the command began; None outside git
    outputs: Tree = {}  # the untracked files that the command wrote, such as reports
    edited: tuple[str, ...] = ()  # files edited while the command ran, other than its outputs
    rewritten: tuple[str, ...] = ()  # code files edited during the run and then restored
    tests: Tests | None = None
    missed: dict[str, LineRanges] | None = None  # coverage: the unexecuted lines of each file
    problems: tuple[str, ...] = ()  # what went wrong in recording, such as a damaged test report
    on_base: OnBase | None = None

    @property
    def command_line(self) -> str:
        return shlex.join(self.command)

    @property
    def bare_command(self) -> tuple[str, ...]:
        """The command without a leading `env PYTHONPATH=...`, which users add for --on-base."""
        is_prefixed = len(self.command) > 2 and self.command_line.startswith("env PYTHONPATH=")
        return self.command[2:] if is_prefixed else self.command

    @property
    def has_failed(self) -> bool:
        """Whether the command or any test failed. A wrapper script may exit 0 despite failures."""
        return self.exit != 0 or bool(self.tests and self.tests.failed)

    @property
    def last_line(self) -> str:
        return self.output.rstrip().rpartition("\n")[2].strip()
