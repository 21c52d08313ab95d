"""Parses a user's patch, which may come from any version control tool, an email or a paste."""

import re
from dataclasses import replace

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import encoding_of
from reviewtool.diff.patch.bodies import signed_lines
from reviewtool.diff.patch.commits import (
    PatchCommit,
    commit_starts,
    diff_start,
    is_mail,
    message_of,
    oldest_first,
)
from reviewtool.diff.patch.encodings import choose_encodings
from reviewtool.diff.patch.mentions import compared_folders
from reviewtool.diff.patch.scanner import Scanner
from reviewtool.diff.patch.sections import Section
from reviewtool.diff.patch.series import fold_series

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_MAIL_CODING = re.compile(rb"(?i)Content-Transfer-Encoding: *(quoted-printable|base64)")
_OTHER_FORMATS = {
    rb"\A(\x1f\x8b|BZh\d|\xfd7zXZ|PK\x03\x04|\x28\xb5\x2f\xfd)": "is compressed. Unpack it first",
    rb"\A(# v\d git bundle|HG[12]0)": "is a bundle. Fetch from it, then review the commits",
    rb"(?i)\A\s*<(!doctype html|html)": "is a web page. Download the raw patch",
    rb"^\*\*\* Begin Patch": "is in the apply_patch format, which has no line numbers. Apply it, "
    "then review the work tree",
    rb"^(Added|Modified|Removed) (regular|executable) file .*:\s*$": "is in jj's own format. "
    "Make it with `jj diff --git`",
    rb"^hunk \./.* \d+\s*$": "is in darcs's own format. Make it with `darcs diff -u`",
    rb"^\d+(,\d+)?[acd]\d+(,\d+)?\s*\n[<>]": "is in diff's plain format. Make it with `diff -u`",
    rb"^ \d+ files? changed|^(:\d{6} \d{6} |[AMD]\t|\d+\t\d+\t)": "lists files without their "
    "lines. Make it with `git diff -p`",
}


class Patch(Struct, frozen=True):
    sections: tuple[Section, ...]
    messages: tuple[str, ...]  # commit messages, if the patch is a mail or a log
    remarks: tuple[str, ...]  # notes for the reviewer about the patch as a whole


def parse_patch(data: bytes, name: str = "The patch") -> Patch:
    if len(data) > limits.PATCH_BYTES:
        raise BadInput(f"{name} is over {limits.PATCH_BYTES:,} bytes. Split it, or review a range.")
    lines = _lines(data, name)
    starts, folders = commit_starts(lines), compared_folders(lines)
    commits, remarks = [], []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        own = lines[start:end]
        _refuse_mail_coding(own, name)
        first = diff_start(own)
        scanner = Scanner(own, first, offset=start, name=name, folders=folders)
        commits.append(PatchCommit(own[0], message_of(own[:first]), scanner.sections()))
        remarks += scanner.remarks
    if not any(commit.sections for commit in commits):
        raise BadInput(f"{name} {_what_it_is(lines)}.")
    commits = oldest_first(commits)
    sections = fold_series(commit.sections for commit in commits)
    if sections and all(section.unread for section in sections):
        raise BadInput(f"{name}: {sections[0].path} cannot be shown. {sections[0].unread}.")
    return Patch(
        sections=tuple(map(_with_encodings, sections)),
        messages=tuple(commit.message for commit in commits if commit.message),
        remarks=tuple(dict.fromkeys(remarks if sections else ["Its commits undo each other."])),
    )


def _with_encodings(section: Section) -> Section:
    if section.body.isascii():
        return section
    old, new = (b"\n".join(signed_lines(section.body, signs)) for signs in (b"- ", b"+ "))
    encodings, notes = choose_encodings(old, new)
    return replace(section, encodings=encodings, notes=(*section.notes, *notes))


def _what_it_is(lines: list[bytes]) -> str:
    top = b"\n".join(lines[:2_000])[:100_000]
    for pattern, what in _OTHER_FORMATS.items():
        if re.search(pattern, top, re.MULTILINE):
            return what
    cause = "holds no unified diff" if any(line.strip() for line in lines) else "is empty"
    return f"{cause}. Make one with `git diff` or `diff -u`"


def _refuse_mail_coding(lines: list[bytes], name: str) -> None:
    """Raise BadInput for a quoted-printable or base64 email, whose diff would be misread."""
    for line in lines if is_mail(lines[0]) or b": " in lines[0] else ():
        if line.startswith((b"diff ", b"--- ", b"@@ ")):
            return
        if coding := _MAIL_CODING.match(line):
            raise BadInput(
                f"{name} is a mail in {coding[1].decode()}. Take the patch out of it with "
                "`git mailinfo MESSAGE PATCH < MAIL`."
            )


def _lines(data: bytes, name: str) -> list[bytes]:
    if not (encoding := encoding_of(data)).startswith("utf-8"):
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
