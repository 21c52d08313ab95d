"""Finds the calls to a changed or removed name that the change did not touch."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from reviewtool.diff.change import Change
from reviewtool.diff.file_roles import is_test, language_of
from reviewtool.leads.excerpts import LINE_CHARS, FileSide
from reviewtool.syntax import definitions, identifier_lines

# A name in more files than this is too common to match by name alone.
_FILES = 30
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{,6}")


def untouched_calls(change: Change, path: str, callee: str) -> list[str]:
    """Each as `pay.py:12`, with those in tests last. `callee` is `name` or `Owner.name`."""
    owner, _, name = callee.rpartition(".")
    naming = change.contents.files_naming(name.rstrip("?!="))
    files = [each for each in naming if language_of(each) == language_of(path)]
    places = []
    for each in sorted(files, key=is_test) if len(files) <= _FILES else ():
        code = "\n".join(text.lines) if (text := change.contents.peek(each)) else ""
        defined = {x.line for x in definitions(each, code) or () if x.name == name}
        if len(defined) > (each in change.by_path):
            return []  # the calls may be to that namesake or overload
        # Every type has a `get` or a `close`.
        if owner in code or not _PLAIN_WORD.fullmatch(name):
            lines = (line for line in _calls(change, each, code, name) if line not in defined)
            places += [f"{PurePosixPath(each).name}:{line}" for line in lines]
    return places


def _calls(change: Change, path: str, code: str, name: str) -> Iterator[int]:
    """Not those near an edit, which may be to their later lines."""
    lines, file = code.split("\n"), change.by_path.get(path)
    side = FileSide(file, "new", change) if file else None
    call = re.escape(name) + ("" if language_of(path) == "ruby" else r"(?:(?:::)?<.*>)?\(")
    for line in identifier_lines(path, code, name) or ():
        is_touched = side and side.shows(range(line, line + 1))
        if not is_touched and re.search(call, lines[line - 1][:LINE_CHARS]):
            yield line
