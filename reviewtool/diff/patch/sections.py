"""Splits git's diff output into a `Section` for each file, and parses the file headers."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from reviewtool.base.text import decode_line
from reviewtool.diff.patch.encodings import Encodings

_QUOTED = rb'"(?:[^"\\]|\\.)*"'
_QUOTED_PAIR = re.compile(rb"(%s) (.+)|([^\"]+) (%s)" % (_QUOTED, _QUOTED))
HEADER_FIELD = re.compile(
    rb"(old mode|new mode|new file mode|deleted file mode|index|(?:dis)?similarity index"
    rb"|rename from|rename to|copy from|copy to|---|\+\+\+|Binary files|GIT binary) (.*)"
)
_INDEX = re.compile(rb"([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?")
_TIME = re.compile(rb" +\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[-+. \d]*$")
_NO_FILE = re.compile(rb"^/dev/null(\s|$)|\s(1970-01-01|1969-12-31) \d\d:\d\d:00|\(nonexistent\)")
_GIT_PREFIX = re.compile(r"^[abciow12]/")
GIT_HEADER = b"diff --git "
SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"


@dataclass(frozen=True)
class Section:
    old_path: str | None  # None for an added file
    new_path: str | None
    body: bytes = b""  # the file's hunks, without its header
    old_mode: str = ""
    new_mode: str = ""
    old_id: str = ""
    new_id: str = ""
    binary: bool = False
    copied: bool = False
    # Saved reviews identify a diff by a hash of this repr, so a new field must set `repr=False`.
    encodings: Encodings = field(default_factory=Encodings, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    # `has_lines` is False if the patch names the file but omits its changed lines.
    has_lines: bool = field(default=True, repr=False)
    unread: str = field(default="", repr=False)  # if set, why the file's diff cannot be shown

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


def split_git_diff(output: bytes) -> Iterator[Section]:
    """Split `git diff` output into a `Section` for each file, without validating it."""
    # Slice by offsets, since splitting would make another copy of a large diff.
    starts = [match.start() + 1 for match in re.finditer(b"\n" + GIT_HEADER, output)]
    first = [0] if output.startswith(GIT_HEADER) else []
    for start, end in pairwise([*first, *starts, len(output)]):
        hunks = output.find(b"\n@@ ", start, end) + 1 or end
        header, body = output[start:hunks].removesuffix(b"\n"), output[hunks:end]
        yield parse_header(header.split(b"\n"), body and body.removesuffix(b"\n") + b"\n")


def parse_header(lines: Sequence[bytes], body: bytes) -> Section:
    """Parse a git header, the `---` and `+++` lines of `diff -u`, or a "Binary files" line."""
    fields = {match[1].decode(): match[2] for line in lines if (match := HEADER_FIELD.match(line))}
    old, new = _paths(lines[0], fields)
    old_id = new_id = mode = b""
    if index := _INDEX.match(fields.get("index", b"")):
        old_id, new_id, mode = index.groups(b"")
    # `diff -N` dates a missing file 1970. Some real files have that date too, so check the hunk.
    added = "new file mode" in fields or (
        _NO_FILE.search(fields.get("---", b"")) and body.startswith(b"@@ -0,0 ")
    )
    deleted = "deleted file mode" in fields or (
        _NO_FILE.search(fields.get("+++", b"")) and re.match(rb"@@ \S+ \+0,0 ", body)
    )
    return Section(
        old_path=None if added else old,
        new_path=None if deleted else new,
        body=body,
        old_mode=decode_line(
            fields.get("old mode") or fields.get("deleted file mode") or mode
        ).strip(),
        new_mode=decode_line(fields.get("new mode") or fields.get("new file mode") or mode).strip(),
        old_id=old_id.decode(),
        new_id=new_id.decode(),
        binary="Binary files" in fields or "GIT binary" in fields,
        copied="copy from" in fields,
    )


def _paths(first_line: bytes, fields: dict[str, bytes]) -> tuple[str, str]:
    for verb in ("rename", "copy"):
        if f"{verb} from" in fields and f"{verb} to" in fields:
            return inside(unquoted(fields[f"{verb} from"])), inside(unquoted(fields[f"{verb} to"]))
    names = first_line.removeprefix(GIT_HEADER) if first_line.startswith(GIT_HEADER) else b""
    if pair := _same_file_twice(names):
        path = shared_path(*pair)
    elif "+++" in fields:
        old, new = (_TIME.sub(b"", fields.get(key, b"").split(b"\t")[0]) for key in ("---", "+++"))
        path = shared_path(unquoted(old.rstrip()), unquoted(new.rstrip()))
    else:
        old, _, new = fields.get("Binary files", b"").removesuffix(b" differ").partition(b" and ")
        path = shared_path(unquoted(old), unquoted(new))
    return path, path


def _same_file_twice(names: bytes) -> tuple[str, str] | None:
    """Split a `diff --git` line's "a/PATH b/PATH" in two, even if PATH contains spaces."""
    if quoted := _QUOTED_PAIR.fullmatch(names.rstrip()):
        return unquoted(quoted[1] or quoted[3]), unquoted(quoted[2] or quoted[4])
    for spelling in (names, names.rstrip()):
        for space in re.finditer(b" ", spelling):
            old, new = spelling[: space.start()], spelling[space.end() :]
            if old == new or old.partition(b"/")[2] == new.partition(b"/")[2] != b"":
                return decode_line(old), decode_line(new)
    return None


def shared_path(old: str, new: str) -> str:
    """Return the file's path from a diff header's two paths, without prefixes such as a/ and b/."""
    if "/dev/null" in (old, new):
        return inside(_GIT_PREFIX.sub("", old if new == "/dev/null" else new))
    shared: list[str] = []
    for old_part, new_part in zip(old.split("/")[::-1], new.split("/")[::-1], strict=False):
        if old_part != new_part:
            break
        shared.insert(0, new_part)
    if shared:
        return inside("/".join(shared))
    return inside(_GIT_PREFIX.sub("", new) if _GIT_PREFIX.match(old) else new)


def inside(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", ".", ".."))


def unquoted(name: bytes) -> str:
    if re.fullmatch(rb'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"', name):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return decode_line(name)
