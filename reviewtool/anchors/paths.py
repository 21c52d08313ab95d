"""Resolves a path as an agent or a person wrote it to the path that the change uses."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence

from reviewtool.diff.change import Change

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")


def path_spellings(cited: str, roots: Sequence[str]) -> list[str]:
    """Return the project-relative paths that the path `cited` may mean, most literal first."""
    written = (cited, cited.replace("\\", "/"), cited.strip())
    paths = [path for spelling in written for path in _from_root(spelling, roots)]
    if not _ABSOLUTE.match(cited):
        paths += [path[2:] for path in paths if path.startswith(("a/", "b/"))]
    forms = (form for path in paths for form in _unicode_forms(path))
    return [path for path in dict.fromkeys(forms) if _is_inside(path)]


def resolve_path(cited: str, change: Change) -> str:
    return find_path(cited, change) or cited


def find_path(cited: str, change: Change) -> str | None:
    """The project path that `cited` means, or None. A renamed file is found by its old name too."""
    if cited in change.by_path:
        return cited
    renamed = {file.old_path: file.path for file in change.files if file.status == "renamed"}
    for path in path_spellings(cited, change.contents.roots):
        if path in change.by_path:
            return path
        if path in renamed:
            return renamed[path]
        if change.contents.exists(path):
            return path
    return None


def _from_root(path: str, roots: Sequence[str]) -> list[str]:
    path = posixpath.normpath(path)
    prefixes = (root.replace("\\", "/").rstrip("/") + "/" for root in roots)
    return [path] + [
        path.removeprefix(form)
        for prefix in prefixes
        for form in _unicode_forms(prefix)
        if path.startswith(form)
    ]


def _is_inside(path: str) -> bool:
    return not (_ABSOLUTE.match(path) or "\0" in path or ".." in re.split(r"[/\\]", path))


def _unicode_forms(path: str) -> tuple[str, ...]:
    return path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)
