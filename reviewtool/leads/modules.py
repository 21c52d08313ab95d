"""Finds public modules that are gone, and whose code did not go elsewhere."""

import re
from collections.abc import Callable

from reviewtool.diff.change import FileDiff
from reviewtool.leads import file_roles
from reviewtool.leads.lead import Lead
from reviewtool.leads.untested import Logic

_PRIVATE = re.compile(r"(?:^|/)(?:_(?!_init__\.)|\.|internal/|scripts?/)")
_INDEX = re.compile(r"(?:/(?:__init__|index|mod))?\.\w+$")
# In these languages a file offers only what it marks.
_OFFERS = {
    "javascript": re.compile(r"\bexports?\b"),
    "go": re.compile(r"^(?:func(?: \(.*?\))?|type|var|const) [A-Z]"),
    "rust": re.compile(r"^pub "),
    "java": re.compile(r"^public "),
}


def deleted_modules(sources: list[FileDiff], logic: Callable[[FileDiff], Logic]) -> dict[str, Lead]:
    """By path."""
    deleted = [file for file in sources if file.status == "deleted" and _is_public(file, logic)]
    if not deleted:
        return {}
    names = {_imported_as(file.path) for file in sources if file.has_side("new")}
    added = {line for file in sources for line in logic(file).added}
    return {
        file.path: Lead("module-deleted", file.path, None, "old", f"Module deleted: {file.path}")
        for file in deleted
        if _imported_as(file.path) not in names and not _is_mostly_in(logic(file).removed, added)
    }


def _is_public(file: FileDiff, logic: Callable[[FileDiff], Logic]) -> bool:
    if _PRIVATE.search(file.path):
        return False
    offers = _OFFERS.get(file_roles.language_of(file.path) or "")
    return offers is None or any(map(offers.search, logic(file).removed))


def _imported_as(path: str) -> str:
    """The same for `a.py` and `a/__init__.py`, or for `a.js` and `a.ts`."""
    return _INDEX.sub("", path)


def _is_mostly_in(lines: list[str], added: set[str]) -> bool:
    return 2 * sum(line in added for line in lines) > len(lines)
