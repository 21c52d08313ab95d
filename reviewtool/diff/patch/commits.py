"""Splits a log or a mailbox of patches into commits, and puts them in order."""

import re
from collections.abc import Sequence
from textwrap import dedent

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.text import decode_line
from reviewtool.diff.patch.sections import Section

_MAIL = re.compile(rb"From [0-9a-f]{40,64}\b( \w{3} \w{3} .*)?\s*$")
_MAIL_HEADERS = (b"From ", b"From: ", b"Subject: ")
_EXPORT = b"# HG changeset patch"
# The first line of a commit in git's or jj's log, which lists the newest first.
_LOG = re.compile(rb"(commit|Commit ID:) [0-9a-f]{40,64}( [0-9a-f]+)*(\t\S+)?( \(.*\))?\s*$")
# The first line of a commit in Mercurial's or Subversion's log.
_NUMBERED = re.compile(rb"changeset: +(\d{1,12}):[0-9a-f]{12,40}\s*$|r(\d{1,12}) \| .* \| \d")
_FIRST_FILE = re.compile(rb"diff --|diff -r [0-9a-f]{12}|Index: |Submodule .* [0-9a-f]+\.\.")
_STAT_TOTAL = re.compile(rb" \d+ files? changed")


class PatchCommit(Struct, frozen=True):
    first_line: bytes
    message: str
    sections: list[Section]


def commit_starts(lines: Sequence[bytes]) -> list[int]:
    """Return the index of each commit's first line, ignoring log entries quoted in an email."""
    starts, in_mail = [0], is_mail(lines[0]) or lines[0].startswith(_EXPORT)
    for at, line in enumerate(lines):
        if line[:1] not in b"+- ":
            begins_mail = bool(_MAIL.match(line)) or line.rstrip() == _EXPORT
            in_mail = in_mail or begins_mail
            if at and (begins_mail or (not in_mail and _starts_log_entry(line))):
                starts.append(at)
    return starts


def is_mail(first_line: bytes) -> bool:
    return first_line.startswith(_MAIL_HEADERS)


def diff_start(lines: Sequence[bytes]) -> int:
    """The index at which the diff begins, after a commit message that may itself quote a diff."""
    start = 0
    if is_mail(lines[0]):
        ruled = False
        for at, line in enumerate(lines):
            ruled = ruled or line.rstrip() == b"---"
            if ruled and _STAT_TOTAL.match(line) and b"|" in lines[at - 1]:
                start = at
                break
    elif not (_starts_log_entry(lines[0]) or lines[0].startswith(_EXPORT)):
        return 0
    return next((at for at in range(start, len(lines)) if _FIRST_FILE.match(lines[at])), start)


def message_of(lines: Sequence[bytes]) -> str:
    from email import message_from_string, policy

    text = "\n".join(decode_line(line).rstrip() for line in lines)
    head, _, body = text.partition("\n\n")
    if not lines or not is_mail(lines[0]):
        if text.startswith("# HG"):
            return re.sub(r"\A(#.*\n)+", "", text).strip()
        summary = re.search(r"(?m)^summary: +(.*)", head)
        return summary[1] if summary else dedent(body).strip()
    subject = str(message_from_string(head, policy=policy.default).get("Subject", ""))
    body = re.split(r"(?m)^---$", body)[0]
    return "\n\n".join([re.sub(r"^\[.*?\] *", "", subject), body]).strip()


def oldest_first(commits: list[PatchCommit]) -> list[PatchCommit]:
    if any(_NUMBERED.match(commit.first_line) for commit in commits):
        return sorted(commits, key=_number)
    if any(_LOG.match(commit.first_line) for commit in commits):
        return max(commits[::-1], commits, key=_links)
    # A log in a custom format, such as --oneline, parses as one commit and may be newest first.
    if len(commits) == 1:
        (only,) = commits
        apart = [PatchCommit(b"", "", [section]) for section in only.sections]
        if _links(apart[::-1]) > _links(apart):
            return [replace(only, sections=[]), *apart[::-1]]
    return commits


def _starts_log_entry(line: bytes) -> bool:
    return bool(_LOG.match(line) or _NUMBERED.match(line))


def _number(commit: PatchCommit) -> int:
    numbered = _NUMBERED.match(commit.first_line)
    return int(numbered[1] or numbered[2]) if numbered else -1


def _links(order: list[PatchCommit]) -> int:
    """Score a commit order: count the file diffs whose old blob is an earlier diff's new blob."""
    left: set[tuple[str | None, str]] = set()
    count = 0
    for section in (section for commit in order for section in commit.sections):
        count += bool(section.old_path) and (section.old_path, section.old_id) in left
        left.add((section.new_path, section.new_id))
    return count
