"""Turns a section of a diff into a file of a change."""

import re
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Literal

from reviewtool.diff.change import IMAGE_TYPES, FileDiff, Status
from reviewtool.diff.patch.hunks import parse_hunks
from reviewtool.diff.patch.sections import Section

SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"
_KINDS = {SYMLINK_MODE: "symbolic link", SUBMODULE_MODE: "submodule"}


def file_of(section: Section, version: str, *, generated: bool) -> FileDiff:
    status = _status(section)
    return FileDiff(
        path=section.path,
        status=status,
        version=version,
        added=section.body.count(b"\n+"),
        removed=section.body.count(b"\n-"),
        old_path=section.old_path if status in ("renamed", "copied") else None,
        content=_content(section),
        generated=generated,
        notes=(*_file_notes(section), *_line_notes(section)),
        load_hunks=partial(parse_hunks, section.body),
    )


def version_of(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def tree_order(file: FileDiff) -> list[tuple[bool, str, str]]:
    """Sorts as a file tree shows: folders first, then by name."""
    parts = file.path.split("/")
    return [(depth == len(parts), part.lower(), part) for depth, part in enumerate(parts, 1)]


def is_bitmap(path: str) -> bool:
    suffix = PurePosixPath(path).suffix.lower()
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


def _content(section: Section) -> Literal["text", "binary", "symlink", "submodule"]:
    mode = section.new_mode if section.new_path else section.old_mode
    if mode in _KINDS:
        return "symlink" if mode == SYMLINK_MODE else "submodule"
    # git does not say what a file holds when only its name or mode changed.
    return "binary" if section.binary or (not section.body and is_bitmap(section.path)) else "text"


def _file_notes(section: Section) -> Iterator[str]:
    old, new = section.old_mode, section.new_mode
    if section.old_path is None or section.new_path is None:
        if not section.body and _content(section) == "text":
            yield "Empty file"
        if section.old_path is None and new == "100755":
            yield "Executable"
    elif _KINDS.get(old) != _KINDS.get(new):
        yield f"Changed from a {_KINDS.get(old, 'file')} to a {_KINDS.get(new, 'file')}"
    elif old and new and old != new:
        yield f"Mode changed from {old[-3:]} to {new[-3:]}"
    elif section.old_path != section.new_path and not section.body and not section.binary:
        yield f"{'Copied' if section.copied else 'Renamed'} without changes"


def _line_notes(section: Section) -> Iterator[str]:
    body = section.body
    if not (section.old_path and section.new_path) or section.new_mode in _KINDS:
        return
    if b"\r\n" in body:
        old, new = _line_ends(body, b"-"), _line_ends(body, b"+")
        if len(old) == len(new) == 1 and old != new:
            yield f"Line ends changed from {old.pop()} to {new.pop()}"
    if b"\n\\" in body and section.old_mode not in _KINDS:
        unended = set(re.findall(rb"\n([-+]).*\n\\.*", body))
        if len(unended) == 1:
            yield f"Final newline {'added' if b'-' in unended else 'removed'}"
    had, has = (b"\n%s\xef\xbb\xbf" % sign in body for sign in (b"-", b"+"))
    if had != has:
        yield f"Byte-order mark {'added' if has else 'removed'}"


def _line_ends(body: bytes, sign: bytes) -> set[str]:
    lines = re.findall(rb"(?m)^[%s].*$(?!\n\\)" % sign, body)
    return {"CRLF" if line.endswith(b"\r") else "LF" for line in lines}
