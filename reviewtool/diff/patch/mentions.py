"""Parses the lines with which Mercurial, Subversion, `diff -r` and others name a file."""

import re
from dataclasses import replace

from reviewtool.base import limits
from reviewtool.base.text import decode_line
from reviewtool.diff.patch.sections import SUBMODULE_MODE, Section, inside, shared_path, unquoted

NO_LINES = "The patch names it without its lines"

_NAMED = [
    re.compile(pattern)
    for pattern in (
        # Mercurial's header for a file.
        r"diff -r [0-9a-f]{12,40} (?:-r [0-9a-f]{12,40} )?(?P<path>.+)",
        # Breezy's header for a file.
        r"=== (?P<verb>added|removed|modified|renamed|copied|kind changed) (?:file |symlink )?"
        r"(?:'(?P<old>.+)' => )?'(?P<path>.+?)'(?: \((?P<note>.*)\))?",
        # Fossil's header for a file, which pads the verb to nine columns.
        r"(?=.{8} \S)(?P<verb>ADDED|DELETED|CHANGED|MISSING|RENAMED) +(?P<path>\S.*)",
        # Perforce's header for a file.
        r"==== (?://.+ - (?=//))?//[^/]+/(?P<path>[^#]+)#\w+ .*====(?: content| types)?",
        # What `cvs diff` prints for an added or removed file when it is run without -N.
        r"cvs \w+: (?P<path>.+) (?P<verb>is a new entry|was removed), no comparison available",
    )
]
# An "Index:" line, which Subversion, CVS, Fossil and quilt print above a row of "=".
_INDEX = re.compile(r"Index: (?P<path>.+?)(?: \((?P<verb>added|deleted)\))?")
_ADDED = ("added", "ADDED", "is a new entry")
_DELETED = ("deleted", "removed", "DELETED", "MISSING", "was removed")

_SUBMODULE = re.compile(
    r"Submodule (.+) (?:([0-9a-f]{4,})\.\.\.?([0-9a-f]{4,})(?: \(.*\))?:?|(contains \w+ content))"
)
_UNMERGED = re.compile(r"\* Unmerged path (.+)")
COMBINED = re.compile(rb"diff --(?:cc|combined) (.+)")
_ONLY_IN = re.compile(r"Only in (.+?): (.+)")
_PAIR = re.compile(
    r"(?:Files|Symbolic links) (.+) and (.+) differ"
    r"|File (.+) is an? [a-z ]{1,30} while file (.+) is (an? [a-z ]{1,30})"
)
_NORMAL_HUNK = re.compile(rb"\d+(,\d+)?[acd]\d+(,\d+)?\s*")
_BINARY = re.compile(
    rb"Binary file .* has changed|Cannot display: file marked as a binary"
    rb"|cannot compute difference between binary|\(\.\.\. files differ \.\.\.\)"
)
_PROPERTY = re.compile(r"(Added|Deleted|Modified|Name): (\S+)")
_LINK = re.compile(r"=== target (.+)")
_COMPARED = re.compile(r"diff (?:-\S+ )*(\S+) (\S+)|(?:Binary f|F)iles (.+) and (.+) differ")


def heading(line: bytes, following: bytes) -> Section | None:
    """Parse a line that introduces a file, such as "Index: a.py". Its hunks may follow."""
    text = decode_line(line).rstrip()
    patterns = [_INDEX] if following.startswith(b"=====") else _NAMED
    named = next(filter(None, (each.fullmatch(text) for each in patterns)), None)
    return named and _named(named.groupdict())


def mention(line: bytes, following: bytes) -> Section | None:
    """Parse a line that reports a changed file without a unified diff, such as a submodule."""
    text, following = decode_line(line).rstrip(), following.rstrip(b"\r")
    if submodule := _SUBMODULE.fullmatch(text):
        return _submodule(*submodule.groups(""))
    if unmerged := _UNMERGED.fullmatch(text):
        return _edited(inside(unmerged[1]), notes=("Not yet merged",))
    if combined := COMBINED.match(line.rstrip(b"\r")):
        why = "It is in a merge's combined diff, which is not read. Use `git show --first-parent`"
        return replace(_edited(inside(unquoted(combined[1]))), unread=why)
    if pair := _PAIR.fullmatch(text):
        path = shared_path(pair[1] or pair[3], pair[2] or pair[4])
        return _edited(path, notes=(f"It is now {pair[5]}",) if pair[5] else ())
    if text.startswith("*** ") and not text.endswith("****") and following.startswith(b"--- "):
        names = (each[4:].split("\t")[0] for each in (text, decode_line(following)))
        return _in_format(shared_path(*names), "a context diff")
    if _NORMAL_HUNK.fullmatch(following) and (names_in := _COMPARED.fullmatch(text)):
        return _in_format(shared_path(names_in[1] or "", names_in[2] or ""), "diff's plain format")
    return None


def amended(section: Section, line: bytes) -> Section:
    """Return a file's diff section updated with what `line` says, such as that it is binary."""
    text = decode_line(line).rstrip()
    if _BINARY.match(line):
        return replace(section, binary=True)
    if line.startswith(b"********") and not section.body:
        return replace(section, unread=_in_format("", "a context diff").unread)
    if _NORMAL_HUNK.fullmatch(line) and not section.body:
        return replace(section, unread=_in_format("", "diff's plain format").unread)
    if link := _LINK.fullmatch(text):
        return replace(section, notes=(*section.notes, f"Its target {link[1]}"))
    return section


def property_note(line: bytes) -> str | None:
    named = _PROPERTY.fullmatch(decode_line(line).rstrip())
    return named and f"Property {named[2]} {named[1].lower().replace('name', 'changed')}"


def compared_folders(lines: list[bytes]) -> tuple[str, str] | None:
    """Infer the two folders that were given to `diff -r`, from the header of a file in both."""
    for line in lines:
        if line.startswith((b"diff -", b"Binary files ", b"Files ")) and (
            pair := _COMPARED.fullmatch(decode_line(line[: limits.PATH_CHARS]).rstrip())
        ):
            old, new = inside(pair[1] or pair[3]), inside(pair[2] or pair[4])
            path = shared_path(old, new)
            return old.removesuffix(path), new.removesuffix(path)
    return None


def on_one_side(line: bytes, folders: tuple[str, str] | None) -> Section | None:
    if not (only := _ONLY_IN.fullmatch(decode_line(line).rstrip())):
        return None
    path = inside(f"{only[1]}/{only[2]}")
    # Try the longer folder first, since one compared folder may be inside the other.
    for folder in sorted(folders or (), key=len, reverse=True):
        if folders and path.startswith(folder):
            path = path.removeprefix(folder)
            return Section(None, path) if folder == folders[1] else Section(path, None)
    is_prose = " " in only[1]
    return None if is_prose else _edited(path, notes=("It is on one side only",))


def _named(parts: dict[str, str | None]) -> Section:
    path, verb = inside(parts["path"] or ""), parts.get("verb")
    note = parts.get("note")
    return Section(
        old_path=None if verb in _ADDED else inside(parts.get("old") or path),
        new_path=None if verb in _DELETED else path,
        copied=verb == "copied",
        notes=(note[0].upper() + note[1:],) if note else (),
    )


def _submodule(path: str, old: str, new: str, dirt: str) -> Section:
    path = inside(path)
    return Section(
        old_path=path if dirt or old.strip("0") else None,
        new_path=path if dirt or new.strip("0") else None,
        old_mode=SUBMODULE_MODE,
        new_mode=SUBMODULE_MODE,
        notes=(f"It {dirt}" if dirt else f"From commit {old} to {new}",),
    )


def _in_format(path: str, name: str) -> Section:
    return replace(_edited(path), unread=f"It is in {name}, which is not read. Use `diff -u`")


def _edited(path: str, notes: tuple[str, ...] = ()) -> Section:
    return Section(path, path, notes=notes)
