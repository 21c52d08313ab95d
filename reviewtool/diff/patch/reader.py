"""Reads a patch as people hand it over: from git or `diff -u`, mailed, pasted or saved again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import encoding_of
from reviewtool.diff.patch.hunks import NO_NEWLINE, decode
from reviewtool.diff.patch.sections import GIT_HEADER, Section, is_header_field, parse_header
from reviewtool.diff.patch.series import fold_series

# A side is held as one entry per line, shown or not.
LAST_LINE = 2_000_000

_HUNK = re.compile(rb"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_COMMIT = re.compile(rb"(From|commit) [0-9a-f]{40,64}\b")
_STAT_TOTAL = re.compile(rb" \d+ files? changed")
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_BINARY = re.compile(rb"Binary files .* differ\s*$")
_HEADER_BYTES = 10 * limits.PATH_CHARS


@dataclass(frozen=True)
class Patch:
    sections: tuple[Section, ...]
    messages: tuple[str, ...]  # of the commits, where it is a mail or a log
    unshown: int  # files that `diff -r` names as being on one side only


def parse_patch(data: bytes, name: str = "The patch") -> Patch:
    if len(data) > limits.PATCH_BYTES:
        raise BadInput(f"{name} is over {limits.PATCH_BYTES:,} bytes. Split it, or review a range.")
    lines = _lines(data, name)
    starts = sorted({0, *(at for at, line in enumerate(lines) if _COMMIT.match(line))})
    commits = [
        _Reader(lines[start:end], start, name)
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    series = [(commit.message(), list(commit.sections())) for commit in commits]
    if not any(sections for _, sections in series):
        cause = "holds no unified diff" if any(line.strip() for line in lines) else "is empty"
        raise BadInput(f"{name} {cause}. Make one with `git diff` or `diff -u`.")
    if any(line.startswith(b"commit ") for line in (lines[start] for start in starts)):
        series = _oldest_first(series)
    return Patch(
        sections=tuple(fold_series(sections for _, sections in series)),
        messages=tuple(message for message, _ in series if message),
        unshown=sum(line.startswith(b"Only in ") for line in lines),
    )


def _oldest_first(log: list[tuple[str, list[Section]]]) -> list[tuple[str, list[Section]]]:
    """`git log` starts with the newest, unless its files' ids show that it was reversed."""

    def links(order: list[tuple[str, list[Section]]]) -> int:
        left: set[tuple[str | None, str]] = set()
        count = 0
        for section in (section for _, sections in order for section in sections):
            count += bool(section.old_path) and (section.old_path, section.old_id) in left
            left.add((section.new_path, section.new_id))
        return count

    return max(log[::-1], log, key=links)


def _lines(data: bytes, name: str) -> list[bytes]:
    if (encoding := encoding_of(data)) != "utf-8-sig":
        try:
            data = data.decode(encoding).encode()
        except UnicodeError:
            raise BadInput(f"{name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    data = re.sub(rb"\A(\xef\xbb\xbf)+", b"", data)
    if re.search(rb"(?m)^\x1b\[[0-9;]*m(@@ -|diff --git )", data):
        data = _COLOUR.sub(b"", data)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return data.removesuffix(b"\n").split(b"\n")


class _Reader:
    """Reads one commit's lines, or a whole patch that names no commit."""

    def __init__(self, lines: list[bytes], offset: int, name: str) -> None:
        self._lines = lines
        self._offset = offset
        self._name = name
        self._is_mail = lines[0].startswith((b"From ", b"From: ", b"Subject: "))
        self._at = self._diff_start = self._find_diff()

    def message(self) -> str:
        from email import message_from_string, policy
        from textwrap import dedent

        if not self._is_mail and not _COMMIT.match(self._lines[0]):
            return ""
        text = "\n".join(decode(line).rstrip() for line in self._lines[: self._diff_start])
        head, _, body = text.partition("\n\n")
        if not self._is_mail:
            return dedent(body).strip()
        subject = str(message_from_string(head, policy=policy.default).get("Subject", ""))
        body = re.split(r"(?m)^---$", body)[0]
        return "\n\n".join([re.sub(r"^\[.*?\] *", "", subject), body]).strip()

    def sections(self) -> Iterator[Section]:
        in_message = self._is_mail
        while self._at < len(self._lines):
            line = self._peek()
            if line.startswith((b"diff --cc ", b"diff --combined ")):
                raise self._bad("is a merge's combined diff", "Use `git show --first-parent`.")
            if line.startswith(GIT_HEADER) or self._at_plain_header() or _BINARY.match(line):
                in_message = False
                yield self._section()
            elif _HUNK.match(line) and not in_message:
                raise self._bad("starts a hunk that belongs to no file")
            else:
                self._at += 1

    def _find_diff(self) -> int:
        """Steps over a commit message, which may itself quote a diff."""
        start = 0
        if self._is_mail:
            ruled = False
            for at, line in enumerate(self._lines):
                ruled = ruled or line.rstrip() == b"---"
                if ruled and _STAT_TOTAL.match(line) and b"|" in self._lines[at - 1]:
                    start = at
                    break
        elif not _COMMIT.match(self._lines[0]):
            return 0
        rest = range(start, len(self._lines))
        return next((at for at in rest if self._lines[at].startswith(b"diff --")), start)

    def _section(self) -> Section:
        first = self._peek()
        header = [first]
        if first.startswith(GIT_HEADER):
            while is_header_field(self._peek(len(header))) and not header[-1].startswith(b"+++"):
                header.append(self._peek(len(header)))
        elif first.startswith(b"--- "):
            header.append(self._peek(1))
        if any(len(line) > _HEADER_BYTES for line in header):
            raise self._bad("names a path that is too long")
        start = self._at
        self._at += len(header)
        # A header never ends in CR by itself, so one that does was saved with CRLF.
        added_end = first[len(first.rstrip(b"\r")) :]
        body = b"".join(self._hunks(added_end))
        section = parse_header([line.removesuffix(added_end) for line in header], body)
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
            if line in (b"", b"\r"):  # an editor trimmed the space of a blank line
                line = b" " + line
            sign = line[:1]
            if sign not in b" +-" or (sign != b"+" and not old) or (sign != b"-" and not new):
                break
            old, new = old - (sign != b"+"), new - (sign != b"-")
            self._at += 1
            yield line + b"\n"
            if self._peek().startswith(b"\\ "):  # its words depend on the language of `diff`
                self._at += 1
                yield NO_NEWLINE
        if old or new or self._at_stray_change():
            self._at = header_at
            raise self._bad("starts a hunk whose lines do not add up to its header's counts")

    def _at_stray_change(self) -> bool:
        ahead = 0
        while self._at + ahead < len(self._lines) and self._peek(ahead)[:1] in b" \r":
            ahead += 1
        line = self._peek(ahead)
        if ahead and not self._peek(ahead - 1).strip() and re.match(rb"- \w", line):
            return False  # a list in the prose that follows
        is_rule = line.rstrip() in (b"--", b"---")  # a mail's signature follows
        return line.startswith((b"+", b"-")) and not is_rule and not self._at_plain_header(ahead)

    def _at_plain_header(self, ahead: int = 0) -> bool:
        return self._peek(ahead).startswith(b"--- ") and self._peek(ahead + 1).startswith(b"+++ ")

    def _peek(self, ahead: int = 0) -> bytes:
        at = self._at + ahead
        return self._lines[at] if at < len(self._lines) else b""

    def _bad(self, problem: str, way_out: str = "Make the patch again, unedited.") -> BadInput:
        return BadInput(f"{self._name}: line {self._offset + self._at + 1} {problem}. {way_out}")
