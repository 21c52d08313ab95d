"""Turns one file's section of a diff into a `FileDiff`."""

from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import pairwise
from posixpath import splitext

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import IMAGE_TYPES, Content, FileDiff, Status
from reviewtool.diff.patch.hunks import parse_hunks
from reviewtool.diff.patch.line_notes import final_newline_notes, line_end_notes, spelling_notes
from reviewtool.diff.patch.sections import SUBMODULE_MODE, SYMLINK_MODE, Section

_KINDS = {SYMLINK_MODE: "symbolic link", SUBMODULE_MODE: "submodule"}


def file_of(section: Section, version: str, *, generated: bool) -> FileDiff:
    status = _status(section)
    unread = [section.unread] if section.unread else []
    return FileDiff(
        path=section.path,
        status=status,
        version=version,
        added=section.body.count(b"\n+"),
        removed=section.body.count(b"\n-"),
        old_path=section.old_path if status in ("renamed", "copied") else None,
        content=_content(section),
        generated=generated,
        notes=(*_file_notes(section), *section.notes, *_line_notes(section), *unread),
        load_hunks=partial(parse_hunks, section.body, section.encodings),
    )


def version_of(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def in_tree_order(files: Iterable[FileDiff]) -> tuple[FileDiff, ...]:
    """Sorts a change's files. It refuses two with one path, since either would hide the other."""
    ordered = tuple(sorted(files, key=_tree_order))
    for file, following in pairwise(ordered):
        if file.path == following.path:
            raise ReviewError(
                f"Two files read as {file.path}, because one name is not UTF-8. "
                "Rename one, or review them one at a time."
            )
    return ordered


def _tree_order(file: FileDiff) -> list[tuple[bool, str, str]]:
    parts = file.path.split("/")
    return [(depth == len(parts), part.lower(), part) for depth, part in enumerate(parts, 1)]


def is_bitmap(path: str) -> bool:
    suffix = splitext(path)[1].lower()
    return suffix in IMAGE_TYPES and suffix != ".svg"


def _status(section: Section) -> Status:
    if section.old_path is None:
        return "added"
    if section.new_path is None:
        return "deleted"
    if section.old_path != section.new_path:
        return "copied" if section.copied else "renamed"
    same_kind = _KINDS.get(section.old_mode) == _KINDS.get(section.new_mode)
    return "modified" if same_kind else "type-changed"


def _content(section: Section) -> Content:
    mode = section.new_mode if section.new_path else section.old_mode
    if mode in _KINDS:
        return "symlink" if mode == SYMLINK_MODE else "submodule"
    if not section.binary and (section.unread or not section.has_lines):
        return "unavailable"
    # git does not say "binary" if only a file's name or mode changed, so judge images by name.
    return "binary" if section.binary or (not section.body and is_bitmap(section.path)) else "text"


def _file_notes(section: Section) -> Iterator[str]:
    old, new = section.old_mode, section.new_mode
    if section.old_path is None or section.new_path is None:
        if _has_no_edit(section) and _content(section) == "text":
            yield "Empty file"
        if section.old_path is None and new == "100755":
            yield "Executable"
    elif _KINDS.get(old) != _KINDS.get(new):
        yield f"Changed from a {_KINDS.get(old, 'file')} to a {_KINDS.get(new, 'file')}"
    elif old and new and old != new:
        yield f"Mode changed from {old[-3:]} to {new[-3:]}"
    elif section.old_path != section.new_path and _has_no_edit(section):
        yield f"{'Copied' if section.copied else 'Renamed'} without changes"


def _has_no_edit(section: Section) -> bool:
    return section.has_lines and not (
        section.body or section.binary or section.unread or section.notes
    )


def _line_notes(section: Section) -> Iterator[str]:
    if not (section.old_path and section.new_path) or section.new_mode in _KINDS:
        return
    yield from line_end_notes(section.body)
    if section.old_mode not in _KINDS:
        yield from final_newline_notes(section.body)
    yield from spelling_notes(section.body, section.encodings)
