"""Splits one commit of a patch into files, and validates their hunks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.diff.patch.bodies import NO_NEWLINE
from reviewtool.diff.patch.commits import is_mail
from reviewtool.diff.patch.mentions import (
    COMBINED,
    NO_LINES,
    amended,
    heading,
    mention,
    on_one_side,
    property_note,
)
from reviewtool.diff.patch.sections import GIT_HEADER, HEADER_FIELD, Section, parse_header

# A hunk past this line number is refused, since every line above it needs a placeholder in memory.
LAST_LINE = 2_000_000

_HUNK = re.compile(rb"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_BINARY = re.compile(rb"Binary files .* differ\s*$")
_COMBINED_ROW = re.compile(rb"[-+ @\\]|index |mode |(new|deleted) file|Binary files differ")
_WORD_MARKS = re.compile(rb"\[-.*-\]|\{\+.*\+\}|^~$")
_HEADER_BYTES = 10 * limits.PATH_CHARS
_EMPTY_BLOB = re.compile("e69d|473a|0+$")  # matches the git id of an empty file, or a null id


class Scanner:
    """Parses one commit's diff into a `Section` for each file. Raises BadInput if it is damaged."""

    def __init__(
        self,
        lines: list[bytes],
        start: int,
        *,
        offset: int,
        name: str,
        folders: tuple[str, str] | None,
    ) -> None:
        self.remarks: list[str] = []
        self._lines = lines
        self._at = start
        self._offset = offset
        self._name = name
        self._folders = folders
        self._found: list[Section] = []
        # True just after a line such as "Index: a.py", which names a file without its hunks.
        self._only_named = False
        self._in_properties = False

    def sections(self) -> list[Section]:
        in_message = is_mail(self._lines[0])
        while self._at < len(self._lines):
            line = self._peek()
            if line.startswith(GIT_HEADER) or self._at_plain_header() or _BINARY.match(line):
                in_message = False
                self._add(self._section(), is_diff=True)
            elif _HUNK.match(line) and self._only_named:
                body = b"".join(self._hunks(_added_end(line)))
                self._add(replace(self._found[-1], body=body), is_diff=True)
            elif _HUNK.match(line) and not in_message:
                raise self._bad("starts a hunk that belongs to no file")
            else:
                if len(line) < limits.PATH_CHARS:
                    self._read_remark(line, in_message)
                self._at += 1
        self._close_last()
        for root in (section for section in self._found if not section.path):
            self.remarks += (f"On the top folder: {note}." for note in root.notes)
        return [section for section in self._found if section.path]

    def _read_remark(self, line: bytes, in_message: bool) -> None:
        following = self._peek(1)[: limits.PATH_CHARS]
        if named := heading(line, following):
            self._add(named, is_heading=True)
        elif named := mention(line, following):
            self._add(named)
            # Skip a merge's combined diff, which would look like a damaged unified one.
            while COMBINED.match(line) and _COMBINED_ROW.match(self._peek(1)):
                self._at += 1
        elif not in_message and (named := on_one_side(line, self._folders)):
            self._add(named)
            self.remarks.append(
                "Files that are on one side only come without their lines. "
                "Make the patch with `diff -ruN` to see them."
            )
        elif self._found:
            last = self._found[-1]
            self._in_properties = self._in_properties or line.startswith(b"Property changes on:")
            if self._in_properties and (note := property_note(line)):
                self._found[-1] = replace(last, notes=(*last.notes, note))
            else:
                self._found[-1] = amended(last, line)

    def _add(self, section: Section, *, is_heading: bool = False, is_diff: bool = False) -> None:
        last = self._found[-1] if self._found else None
        # A file's "Index:" line and its diff header may differ in prefix, so compare path suffixes.
        short, long = sorted((f"/{last.path if last else ''}", f"/{section.path}"), key=len)
        is_same = long.endswith(short) if is_diff and self._only_named else long == short
        if last and is_same and not last.body and (self._only_named or not is_diff):
            self._found[-1] = _joined(last, section)
        else:
            self._close_last()
            self._found.append(section)
        self._only_named, self._in_properties = is_heading, False

    def _close_last(self) -> None:
        """Flag the last parsed file if the patch says that it changed but omits the lines."""
        if not self._found or (last := self._found[-1]).body or last.binary or last.unread:
            return
        is_edit = last.old_path and last.new_path
        if last.old_id or last.new_id:
            ids = (last.old_id, last.new_id)
            lacks_lines = ids[0] != ids[1] and not all(map(_EMPTY_BLOB.match, ids))
        elif is_edit:
            same = (last.old_path, last.old_mode) == (last.new_path, last.new_mode)
            lacks_lines = same and not last.notes
        else:
            lacks_lines = not (last.old_mode or last.new_mode or last.notes)
        if lacks_lines:
            self._found[-1] = replace(last, notes=(*last.notes, NO_LINES), has_lines=False)

    def _section(self) -> Section:
        first = self._peek()
        header = [first]
        if first.startswith(GIT_HEADER):
            while HEADER_FIELD.match(self._peek(len(header))) and not header[-1].startswith(b"+++"):
                header.append(self._peek(len(header)))
        elif first.startswith(b"--- "):
            header.append(self._peek(1))
        if any(len(line) > _HEADER_BYTES for line in header):
            raise self._bad("names a path that is too long")
        start = self._at
        self._at += len(header)
        added_end = _added_end(first)
        body = b"".join(self._hunks(added_end))
        section = parse_header([line.removesuffix(added_end) for line in header], body)
        if self._only_named and not body and (section.path or not self._found[-1].path):
            return section  # Subversion writes no hunk if only properties changed
        cut_short = not body and header[-1].startswith((b"---", b"+++", GIT_HEADER))
        if cut_short or not section.path or "" in (section.old_path, section.new_path):
            self._at = start
            raise self._bad(
                "starts a file that has no hunk, or a damaged header"
                if cut_short
                else "names no file"
            )
        return section

    def _hunks(self, added_end: bytes) -> Iterator[bytes]:
        reached = (0, 0)
        while match := _HUNK.match(self._peek()):
            old_start, old, new_start, new = (int(number) for number in match.groups(b"1"))
            starts = (old_start - bool(old), new_start - bool(new))
            if starts[0] < reached[0] or starts[1] < reached[1] or not old + new:
                raise self._bad("starts a hunk that is empty or out of order")
            reached = (starts[0] + old, starts[1] + new)
            if max(reached) > LAST_LINE:
                raise self._bad(f"starts a hunk past line {LAST_LINE:,}", "Leave that file out.")
            yield self._peek().rstrip() + b"\n"
            yield from self._hunk_lines(old, new, added_end)
            while self._at < len(self._lines) and not self._peek().strip():
                self._at += 1
        if self._peek().startswith(b"@@"):
            raise self._bad("is a hunk header that cannot be read")

    def _hunk_lines(self, old: int, new: int, added_end: bytes) -> Iterator[bytes]:
        header_at = self._at
        self._at += 1
        while (old or new) and self._at < len(self._lines):
            line = self._peek().removesuffix(added_end)
            if line in (b"", b"\r"):  # restore a blank context line's space, which editors trim
                line = b" " + line
            sign = line[:1]
            if sign not in b" +-" or (sign != b"+" and not old) or (sign != b"-" and not new):
                break
            old, new = old - (sign != b"+"), new - (sign != b"-")
            self._at += 1
            yield line + b"\n"
            # A backslash starts "\ No newline at end of file", whose words may be translated.
            if self._peek().startswith(b"\\"):
                self._at += 1
                yield NO_NEWLINE
        if old or new or self._at_stray_change():
            nearby = self._lines[header_at : self._at + 1][-20:]
            is_by_words = any(
                _WORD_MARKS.search(line[:500]) for line in nearby if line[:1] not in b"+-"
            )
            self._at = header_at
            if is_by_words:
                raise self._bad("starts a diff by words", "Make it without --word-diff.")
            raise self._bad("starts a hunk whose lines do not add up to its header's counts")

    def _at_stray_change(self) -> bool:
        ahead = 0
        while self._at + ahead < len(self._lines) and self._peek(ahead)[:1] in b" \r":
            ahead += 1
        line = self._peek(ahead)
        if ahead and not self._peek(ahead - 1).strip() and re.match(rb"- \w", line):
            return False  # "- word" after a blank line is a bullet in prose, not a removed line
        # These rows of dashes are separators in an email or a Subversion log, not removed lines.
        is_rule = line.rstrip() in (b"--", b"---", b"-" * 72)
        return line.startswith((b"+", b"-")) and not is_rule and not self._at_plain_header(ahead)

    def _at_plain_header(self, ahead: int = 0) -> bool:
        return self._peek(ahead).startswith(b"--- ") and self._peek(ahead + 1).startswith(b"+++ ")

    def _peek(self, ahead: int = 0) -> bytes:
        at = self._at + ahead
        return self._lines[at] if at < len(self._lines) else b""

    def _bad(self, problem: str, way_out: str = "Make the patch again, unedited.") -> BadInput:
        if b"\xc2\xa0" in b"".join(self._lines[self._at : self._at + 3]):
            way_out += " It has no-break spaces there, as copying from a web page leaves."
        return BadInput(f"{self._name}: line {self._offset + self._at + 1} {problem}. {way_out}")


def _added_end(header: bytes) -> bytes:
    """Return the CR characters that end a header line, present if the patch was saved with CRLF."""
    return header[len(header.rstrip(b"\r")) :]


def _joined(named: Section, section: Section) -> Section:
    """Merge what a line like "Index: a.py" said (`named`) into the diff of the same file."""
    paths = named if named.old_path != named.new_path else section
    return replace(
        section,
        old_path=paths.old_path,
        new_path=paths.new_path,
        copied=paths.copied,
        binary=named.binary or section.binary,
        notes=tuple(dict.fromkeys((*named.notes, *section.notes))),
    )
