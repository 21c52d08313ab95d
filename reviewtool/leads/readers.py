"""Finds where a changed constant is read by code that the change did not touch."""

import re
from pathlib import PurePosixPath

from reviewtool.diff.change import Change
from reviewtool.diff.file_roles import is_test, language_of
from reviewtool.leads.excerpts import FileSide
from reviewtool.syntax.names import definitions, identifier_lines

# A name that is in more files than this is too common for a search by name to be reliable.
_FILES = 30


def untouched_readers(change: Change, path: str, name: str) -> list[str]:
    """Return the unchanged lines that use the constant, such as "pay.py:12", tests last."""
    naming = change.contents.files_naming(name)
    files = [each for each in naming if language_of(each) == language_of(path)]
    places = []
    for each in sorted(files, key=is_test) if len(files) <= _FILES else ():
        lines = text.lines if (text := change.contents.peek(each)) else ()
        code, file = "\n".join(lines), change.by_path.get(each)
        if sum(x.name == name for x in definitions(each, code) or ()) > (each == path):
            return []  # the name is defined twice, so its uses are ambiguous
        edited = FileSide(file, "new", change).changed_in(range(len(lines) + 1)) if file else ()
        for number in sorted(set(identifier_lines(each, code, name) or ()) - set(edited)):
            if not re.match(rf"\s*(?:(?:from|import|use) |{name},$)", lines[number - 1]):
                places.append(f"{PurePosixPath(each).name}:{number}")
    return places
