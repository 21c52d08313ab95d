"""Sorts the changed files into a good reading order: callers first, each followed by its tests."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from reviewtool.diff.change import Change, FileDiff
from reviewtool.diff.file_roles import is_code, is_vendored, role_of

# Above this many changed code files, dependency analysis is too slow and is skipped.
_MOST_FILES = 80
_MOST_LINES = 10_000

_NAME = re.compile(r"[A-Za-z_]\w{3,}")
_DECLARATION = re.compile(
    r"\s*(?:[a-z()]+ +){0,3}?(?:def|class|func(?: \([^)]{0,80}\))?|fn|function|type|struct|enum"
    r"|trait|interface|module|export const) +(?:self\.)?(\w{4,})"
)
_COMMENT = re.compile(r"\s*(?:#|//|/?\*)")
_ENTRY_POINT = re.compile(
    r"(?i)(?:^|[/_])(?:main|cli|app|cmd|commands?|routes?|handlers?|controllers?|server|api)[/._]"
)
_TEST_AFFIX = re.compile(r"^test_|[_-](?:tests?|spec)$|(?:Tests?|IT|Spec)$")
_LATER = ("test", "docs", "settings", "generated")

_sorted: WeakKeyDictionary[Change, list[FileDiff]] = WeakKeyDictionary()


def part_of(file: FileDiff) -> str:
    """Returns the file's group: "source", "test", "docs", "settings" or "generated"."""
    return "generated" if file.generated or is_vendored(file.path) else role_of(file.path)


def reading_order(change: Change, settled: Sequence[str] = ()) -> list[FileDiff]:
    """Sorts the files for reading. Paths in `settled`, an earlier order, keep that order."""
    known = [change.by_path[path] for path in dict.fromkeys(settled) if path in change.by_path]
    if len(known) == len(change.files):
        return known
    paths, previous = set(settled), None
    after: dict[str | None, list[FileDiff]] = defaultdict(list)
    if (files := _sorted.get(change)) is None:
        files = _sorted[change] = _sorted_for_reading(change)
    for file in files:
        if file.path in paths:
            previous = file.path
        else:
            after[previous].append(file)
    return [*after[None], *(each for file in known for each in (file, *after[file.path]))]


def _sorted_for_reading(change: Change) -> list[FileDiff]:
    parts: dict[str, list[FileDiff]] = defaultdict(list)
    for file in change.files:
        parts[part_of(file)].append(file)
    uses = _uses(parts["source"], parts["test"])
    sources = _top_down(parts["source"], uses)
    by_stem = defaultdict(list)
    for file in sources:
        by_stem[_stem(file.path)].append(file.path)
    tests: dict[str | None, list[FileDiff]] = defaultdict(list)
    for test in parts["test"]:
        tests[_subject(test.path, by_stem, uses)].append(test)
    parts["test"] = tests[None]
    code = [each for file in sources for each in (file, *tests[file.path])]
    return code + [file for part in _LATER for file in parts[part]]


def _uses(sources: list[FileDiff], tests: list[FileDiff]) -> dict[str, Counter[str]]:
    """For each file, counts how often its added lines use names that other files newly declare."""
    files = [file for file in (*sources, *tests) if is_code(file.path)]
    lines = sum(file.added + file.removed for file in files)
    if len(sources) < 2 or len(files) > _MOST_FILES or lines > _MOST_LINES:
        return {}
    added = {file.path: _added_code(file) for file in files}
    homes = defaultdict(set)
    for file in sources:
        for line in added.get(file.path, ()):
            if declared := _DECLARATION.match(line):
                homes[declared[1]].add(file.path)
    home = {name: paths.pop() for name, paths in homes.items() if len(paths) == 1}
    return {
        path: Counter(
            home[name] for name in _NAME.findall("\n".join(code)) if home.get(name, path) != path
        )
        for path, code in added.items()
    }


def _added_code(file: FileDiff) -> list[str]:
    added = (line.text for hunk in file.hunks for line in hunk.lines if line.kind == "added")
    return [text for text in added if not _COMMENT.match(text)]


def _top_down(sources: list[FileDiff], uses: dict[str, Counter[str]]) -> list[FileDiff]:
    """Sorts files depth-first by dependency, starting with the file that depends on most others."""
    users = Counter(path for file in sources for path in uses.get(file.path, ()))

    def rank(file: FileDiff) -> tuple[int, ...]:
        reach = len(_reached(file.path, uses, {}))
        is_beside_the_point = file.status == "deleted" or not file.added or not is_code(file.path)
        # If no changed file depends on another, sort by path rather than by added lines.
        size = file.added if users else 0
        return (
            is_beside_the_point,
            -reach,
            not _ENTRY_POINT.search(file.path),
            users[file.path],
            -size,
        )

    order: dict[str, None] = {}
    for file in sorted(sources, key=rank):
        _reached(file.path, uses, order)
    by_path = {file.path: file for file in sources}
    return [by_path[path] for path in order]


def _reached(path: str, uses: dict[str, Counter[str]], seen: dict[str, None]) -> dict[str, None]:
    if path not in seen:
        seen[path] = None
        for used, _ in uses.get(path, Counter()).most_common():
            _reached(used, uses, seen)
    return seen


def _subject(test: str, by_stem: dict[str, list[str]], uses: dict[str, Counter[str]]) -> str | None:
    """Returns the source file that a test is named after, or else the file that it uses most."""
    folders = set(test.split("/")[:-1])
    if namesakes := by_stem.get(_TEST_AFFIX.sub("", _stem(test))):
        return max(namesakes[:_MOST_FILES], key=lambda path: len(folders & set(path.split("/"))))
    return next((path for path, _ in uses.get(test, Counter()).most_common(1)), None)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
