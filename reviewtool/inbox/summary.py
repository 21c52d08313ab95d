"""The summary of each review that the inbox lists. Summaries are cached across server restarts."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from reviewtool.records.marks import AfterApproval
from reviewtool.review.agent.shown import VERDICT_SHOWN
from reviewtool.review.replaced import Lifetime
from reviewtool.review.waiting import Party, Wait, Waiting
from reviewtool.store import data_folder
from reviewtool.store.folders import META_NAME, PULL_REQUEST_NAME
from reviewtool.store.mirror import OPENED

_WATCHED = (
    *(".jsonl", "origin.json", "moved-to-branch"),
    *(META_NAME, PULL_REQUEST_NAME, OPENED, VERDICT_SHOWN),
)


class CodeSummary(Struct, frozen=True):
    """The inbox's data about a review that comes from its diff and test runs, not from its logs."""

    verdict_seq: int  # the log position of the verdict in force when the diff was read, or -1
    probe: str  # a hash of the files' sizes and times when the diff was read, to detect edits
    added: int = 0
    removed: int = 0
    tests: str = ""  # a summary of the test runs on the current code, such as "2 tests passed"
    grade: str = ""  # the rating of the test results: "good", "doubt", "bad", or "" if none
    # true if the code was edited after the verdict. Once an approved change is committed,
    # uncommitted edits to other files do not count.
    is_changed: bool = False
    # true if `is_changed`, but the commits hold exactly the approved work and none of the edits
    is_head_approved: bool = False
    is_committed: bool = False  # true if the code was committed, unedited, after the verdict
    has_failed: bool = False  # true if the latest attempt to read the diff failed
    edited_at: float = 0  # the estimated Unix time of the latest edit to the code


class Summary(Struct, frozen=True, kw_only=True):
    data: str  # the review's folder under the user's data folder
    copy: str  # the review's folder inside the worktree, which a sandboxed agent can write to
    lifetime: Lifetime
    # a hash of the log files' sizes and times, to detect that this summary is stale
    fingerprint: str
    title: str
    repository: str = ""  # the repository's name, without its path
    subject: str = ""  # the name of what is reviewed: a branch, commit or file
    updated_at: float = 0  # the time of the latest write, or of a later unread GitHub comment
    problem: str | None = None  # the error message, if the review cannot be read
    is_gone: bool = False
    is_sample: bool = False
    is_offered: bool = True  # false until the review is first opened or has anything added to it
    verdict_seq: int = -1
    reviewer_seq: int = 0  # the sequence number of the reviewer's latest log record
    is_approved: bool = False
    # what the reviewer asked the agent to do after approval; None once the agent has been told
    order: AfterApproval | None = None
    from_logs: Waiting = Waiting(None, 0, ())
    if_changed: Waiting = Waiting(None, 0, ())
    follows_checkout: bool = False
    head_ref: str | None = None  # the reviewed branch, if it is not the one checked out
    plain_paths: tuple[str, ...] = ()
    code: CodeSummary | None = None

    @property
    def key(self) -> str:
        return data_folder.key_of(Path(self.data))

    @property
    def root(self) -> str:
        return self.lifetime.root


class InboxEntry(Struct, frozen=True):
    key: str
    summary: Summary
    whom: Party | None
    waits: tuple[Wait, ...]
    is_open: bool
    is_followed: bool  # true if the review is approved and its code is still watched for edits
    replaced_by: Summary | None = None  # the review that superseded this one, by `serve --fresh`

    @property
    def notifiable(self) -> list[Wait]:
        """The things waiting for the reviewer that may cause a notification.

        An edit after approval is left out if the review is closed, or if the approved work is
        committed and the edit is not. It is then most likely the agent's next task.
        """
        code = self.summary.code
        do_edits_count = self.is_open and not (code and code.is_head_approved)
        return [wait for wait in self.waits if wait.kind != "changed" or do_edits_count]

    @property
    def news_at(self) -> float:
        """The Unix time of the latest activity, including a code edit that needs a new review."""
        code, is_changed = self.summary.code, any(wait.kind == "changed" for wait in self.waits)
        return max(self.summary.updated_at, code.edited_at if code and is_changed else 0)


def fingerprint_of(data: str, copy: str, root: str) -> str:
    """Returns a hash that changes when a review's logs do, or its worktree appears or vanishes."""
    stats: list[object] = [os.path.lexists(Path(root, name)) for name in ("", ".git")]
    for folder in (data, copy):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(_WATCHED):
                    stat = entry.stat(follow_symlinks=False)
                    stats.append((entry.name, stat.st_ino, stat.st_size, stat.st_mtime_ns))
    return sha256(ascii(stats).encode()).hexdigest()[:16]
