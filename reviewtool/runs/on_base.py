"""`run --on-base`: checks whether the change's tests fail without the change.

The command runs in a temporary checkout of the base commit, plus the new tests. A second run there
checks the result. A failure counts only if the command passes once the whole change is added. A
pass counts only if corrupting the checkout's code makes it fail, or if the tests do not use that
code.
"""

import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base import limits
from reviewtool.diff.file_roles import is_code, is_source, is_test
from reviewtool.runs.base_copy import BaseCopy, base_copy
from reviewtool.runs.output import plain
from reviewtool.runs.process import Finished, run_captured
from reviewtool.runs.record import OnBase
from reviewtool.runs.reports.reading import Reports, Results, TestIds
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, split_z

# The timeout on the base commit is 60 s plus five times the command's duration on the changed code,
# since the temporary checkout has no build cache.
_LEAST_SECONDS, _SLOWER = 60, 5
_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find (?:module|package)) ['\"](\w[\w-]*)")
# Matches the parameters that a test runner appends to a test's name, as in test_x[1].
_PARAMETERS = re.compile(r"(?s)\[.*\]\Z|\(.*\)\Z|(?<=\w)/\S*\Z")
# Matches the title in `it("...")`, or after the table in `it.each([...])("...")`. An `it.todo`
# is no test, though jest-junit reports that it passed.
_TITLE = re.compile(
    r"\b(?:it|test|specify)(?:\.(?!todo\b)\w+)*(?:[( ]|\.(?:each|for)[(`<](?s:.{1,5000}?)[)`]\()"
    r"""\s*(["'`])((?:\\.|[^\\\n]){1,300}?)\1"""
)
_PLACEHOLDER = re.compile(r"%[sdifjopO#$]|\$\{[^}]*\}|\$\w+(?:\.\w+)*")
_FUNCTION = re.compile(r"\b(?:def|func|fn|fun|void|function) +(\w+)")
_IMPORT = re.compile(r"(?m)^(?:from|import) +(\w+)")
_SNAPSHOT_OR_MOCK = re.compile(
    r"(?:^|/)__(?:\w*snapshots|mocks|fixtures)__/|\.[jt]sx?-snapshots/|\.(?:snap|snapshot|golden)$"
)
# Go's JUnit reporters give these names to a test case that stands for a whole failed package.
_PACKAGE_FAILURES = ("[build failed]", "[setup failed]", "TestMain")
# This text is a syntax error in any language, so a test that loads a file with it fails.
_BROKEN = b")]} reviewtool broke this file to see whether it is loaded\n"
_CANNOT_RUN = (
    "It fails in the scratch copy even with the whole change, so it needs something that git does "
    "not track, such as a dependency or a build"
)
_LEADS_BACK = (
    "An editable install or an absolute path may lead it back to the changed code. For Python, try "
    "`env PYTHONPATH=src` before the command"
)


class BaseRunInterrupted(Exception):
    """reviewtool got a signal, such as Ctrl-C, while running a command on the base commit."""


class BaseTrial(Struct, frozen=True):
    """A command that just ran on the changed code, to be repeated on the code before the change."""

    command: Sequence[str]
    folder: str  # where the command ran, relative to the repository's root
    stdin: IO[bytes]
    is_probe: bool
    finished: Finished
    seconds: float
    reports: Reports


def is_snapshot_or_mock(path: str) -> bool:
    return bool(_SNAPSHOT_OR_MOCK.search(path))


def try_on_base(git: Git, base: str, changed: Sequence[str], trial: BaseTrial) -> OnBase:
    # Read the first run's test report now, since the run on the base commit may overwrite it.
    with_change, written = trial.reports.results(), trial.reports.paths()
    fails_with_change = _has_failed(trial.finished, with_change)
    with base_copy(git, base) as copy, copy.preserving(map(Path.resolve, written)):
        scripts = _named_files(copy.original, trial)
        new_scripts = {path for path in scripts if not os.path.lexists(copy.root / path)}
        tests = [p for p in changed if is_test(p) or is_snapshot_or_mock(p) or p in new_scripts]
        rest = sorted(set(changed).difference(tests))
        rust = [path for path in rest if path.endswith(".rs")]
        names = _names_in(copy.original, tests + rust) - _names_in(copy.root, tests + rust)
        new = _named(with_change["passed"], names)
        copy.copy_in(tests)
        left_out = [path for path in rust if not copy.lay_inline_tests(path)]
        before, results = _run_in(copy, trial)
        fails = _has_failed(before, results)
        passing = new & results["passed"]
        not_run = new - passing - _failed(new, results["failed"])
        # With no JUnit report, as after a compile error, the results of single tests are unknown.
        if not any(results.values()):
            new = not_run = set()
        if not rest:
            is_same = (before.exit, fails) == (trial.finished.exit, fails_with_change)
            doubt = "" if is_same else _CANNOT_RUN
        elif fails and fails_with_change:
            doubt = "It fails with the change too"
        elif fails:
            doubt = _doubt_of_failure(copy, trial, before, rest)
        elif left_out and not trial.is_probe:
            doubt = f"The tests inside {left_out[0][:200]} could not be laid over the base"
        else:
            is_proof = trial.is_probe and before.output != trial.finished.output
            doubt = "" if is_proof else _doubt_of_pass(copy, trial, tests, rest, scripts)
        # A test that passes on the base may only look new, so remove the names that the base has.
        # A test that fails there is still new: the base may have had only a todo of that name.
        if passing and not doubt:
            new -= (passing | not_run) & _old_tests(git, base, tests, trial)
    result = OnBase("unknown", doubt, before.exit, before.output)
    if doubt:
        return result
    shown = tuple(sorted(plain(name)[:300].strip() for _, name in passing & new))
    outcome = replace(result, outcome="fails" if fails else "passes")
    return replace(outcome, new_tests=len(new), passing=shown, not_run=len(not_run & new))


def _old_tests(git: Git, base: str, changed: list[str], trial: BaseTrial) -> TestIds:
    """Runs the command without the change's tests, and returns each test's (class, name)."""
    with base_copy(git, base) as copy:
        # Create the new test files empty, since a test runner fails if given a missing file.
        # Skip Go files: `go test` takes packages instead, and rejects an empty file.
        added = (path for path in changed if not os.path.lexists(copy.root / path))
        copy.overwrite((path for path in added if not path.endswith(".go")), b"")
        return set().union(*_run_in(copy, trial)[1].values())


def _doubt_of_failure(copy: BaseCopy, trial: BaseTrial, before: Finished, rest: list[str]) -> str:
    copy.copy_in(rest)
    if _has_failed(*_run_in(copy, trial)):
        return _CANNOT_RUN
    own = {part.partition(".")[0] for path in rest for part in path.split("/")}
    if missing := sorted(set(_MISSING_MODULE.findall(before.output)) - own):
        return f"The base needs {missing[0][:100]}, which is not installed"
    return ""


def _doubt_of_pass(
    copy: BaseCopy, trial: BaseTrial, tests: list[str], rest: list[str], scripts: set[str]
) -> str:
    disk = Disk(copy.original)
    texts = (disk.head(path, limits.FILE_BYTES) for path in {*tests, *scripts})
    trial.stdin.seek(0)
    said = b"\n".join([*texts, trial.stdin.read(limits.FILE_BYTES)]).decode(errors="replace")
    said = "\n".join([said, *trial.command])
    code = [path for path in rest if is_code(path) and path not in scripts]
    if not code and not scripts.issuperset(rest):
        # Only templates or data changed. Code usually finds those relative to its own file, so
        # check instead whether the tests load any of this checkout's source files.
        tracked = split_z(Git(copy.original).run("ls-files", "-z"))
        code = [path for path in tracked if is_source(path) and path not in scripts]
    edited = [path for path in code if (copy.root / path).is_file()]
    added = {_top_module(copy.original, path) for path in set(code).difference(edited)}
    if found := sorted(added.intersection(_IMPORT.findall(said))):
        return f"It imports {found[0]}, which the base does not have. {_LEADS_BACK}"
    # Corrupt the edited files, to see if the tests load them. If the change only adds files,
    # corrupt the other source files in their folders.
    broken = edited or {each for path in code for each in _beside(copy, path)} - scripts
    copy.overwrite(broken, _BROKEN)
    if not code or _has_failed(*_run_in(copy, trial)):
        return ""
    names = {word for path in code for word in re.findall(r"\w+", path.rpartition(".")[0])}
    if tests and names.isdisjoint(re.findall(r"\w+", said)):
        return ""
    return f"It passes even with the copy's code broken, so it does not load that. {_LEADS_BACK}"


def _top_module(root: Path, path: str) -> str:
    """Returns the file's import name if it is a top-level Python module or package, else ""."""
    module = root / path.removesuffix(".py").removesuffix("/__init__")
    is_top = path.endswith(".py") and not (module.parent / "__init__.py").exists()
    return module.name if is_top else ""


def _beside(copy: BaseCopy, path: str) -> list[str]:
    folder = PurePosixPath(path).parent
    if (copy.root / folder).resolve() != copy.root / folder:
        return []
    paths = (str(folder / each.name) for each in (copy.root / folder).glob("*") if each.is_file())
    return list(filter(is_source, paths))


def _run_in(copy: BaseCopy, trial: BaseTrial) -> tuple[Finished, Results]:
    folder, command = copy.root / trial.folder, copy.moved(trial.command)
    folder.mkdir(parents=True, exist_ok=True)
    # An untracked program, such as .venv/bin/pytest, must be run from the user's work tree.
    if "/" in command[0] and not (folder / command[0]).exists():
        command[0] = str(copy.original / trial.folder / command[0])
    # Turn off .pyc files, since Python would reuse one after a same-size edit within one second.
    environment = {**os.environ, "PWD": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    environment["GIT_CEILING_DIRECTORIES"] = str(copy.root.parent)
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):  # git sets these in its hooks
        environment.pop(name, None)
    # If the change fixes an endless loop, its test never ends on the base commit, so set a timeout.
    seconds = _LEAST_SECONDS + _SLOWER * trial.seconds
    reports = Reports(folder, copy.moved(trial.reports.junit), ())
    finished = run_captured(command, folder, environment, trial.stdin, seconds)
    if finished.is_interrupted:
        raise BaseRunInterrupted
    output = finished.output.replace(str(copy.root), str(copy.original))
    return replace(finished, output=output), reports.results()


def _has_failed(finished: Finished, results: Results) -> bool:
    return bool(finished.exit or results["failed"])


def _named_files(root: Path, trial: BaseTrial) -> set[str]:
    """Returns the repository's files that the command's arguments name, such as a script."""
    words = {word for argument in trial.command for word in (argument, *argument.split())}
    paths = (os.path.relpath(root / trial.folder / word, root) for word in words if word)
    return {path for path in paths if Disk(root).head(path, 1)}


def _names_in(root: Path, tests: list[str]) -> Counter[str]:
    """Counts each function name and `it("...")` title in the files `tests`."""
    texts = [Disk(root).head(path, limits.FILE_BYTES).decode(errors="replace") for path in tests]
    quoted = (match[2].strip() for text in texts for match in _TITLE.finditer(text))
    titles = [re.sub(r"\\(\W)", r"\1", title) for title in quoted]
    return Counter(titles + [name for text in texts for name in _FUNCTION.findall(text)])


def _named(tests: TestIds, names: Collection[str]) -> TestIds:
    """Returns the `tests` whose function name or title is in `names`."""
    endings = tuple(f" {name}" for name in names)
    # The test runner fills in placeholders, as in "adds %i", so match them as wildcards.
    templates = (_PLACEHOLDER.split(each) for each in endings if _PLACEHOLDER.search(each))
    patterns = ["*" + "*".join(map(glob.escape, parts)) for parts in templates]

    return {
        (group, name)
        for group, name in tests
        if _PARAMETERS.sub("", name) in names
        or f" {name}".endswith(endings)
        or any(fnmatchcase(f" {name}", pattern) for pattern in patterns)
    }


def _failed(tests: TestIds, failed: TestIds) -> TestIds:
    """Returns the `tests` that are among the `failed`, or whose file failed to load."""
    # pytest and Vitest report a file that cannot be loaded as a test that is named after the file.
    unloaded = {group if name in _PACKAGE_FAILURES else name for group, name in failed}

    def is_unloaded(group: str) -> bool:
        return not unloaded.isdisjoint(accumulate(group.split("."), "{}.{}".format))

    return {test for test in tests if test in failed or is_unloaded(test[0])}
