"""Polls each review's worktree for edits to the code, which the review's logs do not record."""

import asyncio
import os
import time
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.inbox.host import Host
from reviewtool.inbox.reading import read_code
from reviewtool.inbox.retries import Retries
from reviewtool.inbox.reviews import ReviewIndex
from reviewtool.inbox.summary import CodeSummary, InboxEntry, Summary
from reviewtool.sources.git import Git, split_z
from reviewtool.store.places import run_folders, runs_fingerprint

REST_SECONDS = 3.0  # the shortest pause between two background checks for edits
_CHECK_PAUSE_FACTOR = 50  # pause this many times as long as a check took, to limit CPU use
_FRESH_SECONDS = 5.0
_GIT_SECONDS = 30
_MOST_FILES = 2_000
_MOST_ASKED = 30
_STATUS = ("status", "-z", "--porcelain", "--no-renames", "-uall", "--ignore-submodules=dirty")


class EditWatcher:
    """Polls for code edits: continually in approved reviews, in others when the inbox is viewed."""

    def __init__(self, host: Host, reviews: ReviewIndex) -> None:
        self._host = host
        self._reviews = reviews
        self._checked_at: dict[str, float] = {}
        self._asked: list[str] = []
        self._is_asked = asyncio.Event()
        self._first_checks: asyncio.Task[None] | None = None
        self._wait_until = 0.0
        self._retries = Retries()

    async def check_unchecked(self, timeout: float) -> None:
        """Starts each approved review's first check for edits, and waits up to `timeout` seconds.

        Code may have been edited while no server ran, and then needs to be reviewed again.
        """
        followed = [each for each in self._reviews.entries if each.is_followed][:_MOST_ASKED]
        unchecked = [each for each in followed if each.key not in self._checked_at]
        if unchecked and (self._first_checks is None or self._first_checks.done()):
            self._first_checks = asyncio.create_task(self._check_each(unchecked))
            self._wait_until = time.monotonic() + timeout
        if unchecked and self._first_checks:
            await asyncio.wait([self._first_checks], timeout=self._wait_until - time.monotonic())

    async def _check_each(self, entries: list[InboxEntry]) -> None:
        for entry in entries:
            await self._check(entry)

    def check_soon(self) -> None:
        entries, long_ago = self._reviews.entries, time.monotonic() - _FRESH_SECONDS
        followed = [each for each in entries if each.is_followed]
        shown = [each for each in entries if each.whom == "reviewer" and not each.summary.problem]
        keys = dict.fromkeys(each.key for each in [*shown[:_MOST_ASKED], *followed[:_MOST_ASKED]])
        self._asked = [key for key in keys if self._checked_at.get(key, long_ago) <= long_ago]
        self._is_asked.set()

    async def run(self) -> None:
        due = time.monotonic()
        while True:
            if self._asked:
                if entry := self._reviews.by_key.get(self._asked.pop(0)):
                    await self._check(entry)
            elif (left := due - time.monotonic()) > 0:
                self._is_asked.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._is_asked.wait(), left)
            else:
                followed = [each for each in self._reviews.entries if each.is_followed]
                entry = min(followed, key=lambda e: self._checked_at.get(e.key, 0), default=None)
                cost = await self._check(entry) if entry else 0
                due = time.monotonic() + max(REST_SECONDS, cost * _CHECK_PAUSE_FACTOR)

    async def _check(self, entry: InboxEntry) -> float:
        """Rereads a review's diff if its files changed. Returns the seconds spent checking."""
        summary, began = entry.summary, time.monotonic()
        try:
            found, written_at = await asyncio.to_thread(probe, summary)
            cost, known = time.monotonic() - began, summary.code
            if (
                known is None
                or (known.probe, known.verdict_seq) != (found, summary.verdict_seq)
                or (known.has_failed and self._retries.is_due(entry.key))
            ):
                code = await self._read(summary, found)
                self._retries.note(entry.key, has_failed=code.has_failed)
                # Date the edit by the newest file's mtime, but no earlier than the previous check,
                # since a commit changes the diff without changing any mtime.
                ago = time.monotonic() - self._checked_at.get(entry.key, began)
                edited_at = min(max(written_at, time.time() - ago), time.time())
                self._reviews.note_code(entry.key, replace(code, edited_at=edited_at))
        finally:
            self._checked_at[entry.key] = began
        return cost

    async def _read(self, summary: Summary, probed: str) -> CodeSummary:
        with suppress(ReviewError):  # an unreadable diff is reported by the review's own page
            return await self._host.run_in_child(read_code, Path(summary.data), probed)
        known = summary.code
        if known is None or known.verdict_seq != summary.verdict_seq:
            known = CodeSummary(summary.verdict_seq, probed)
        # Keep only what was known of edits. Old counts and test results could mislead.
        return replace(known, probe=probed, added=0, removed=0, tests="", has_failed=True)


def probe(summary: Summary) -> tuple[str, float]:
    """Returns a hash of the review's code state and test runs, and its files' newest mtime."""
    root, written_at = Path(summary.root), 0.0
    signs: list[object] = [runs_fingerprint(run_folders(root))]
    git, paths = Git(root), [root / path for path in summary.plain_paths]
    for folder in list(paths):
        inside = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
        paths += islice(inside, _MOST_FILES)
    with suppress(ReviewError):
        if summary.follows_checkout or summary.head_ref:
            signs.append(git.commit("HEAD" if summary.follows_checkout else summary.head_ref))
        if summary.follows_checkout:
            signs.append(status := git.run(*_STATUS, seconds=_GIT_SECONDS))
            paths += [root / row[3:] for row in split_z(status)[:_MOST_FILES]]
    for path in paths:
        with suppress(OSError):
            stat = path.lstat()
            signs.append((stat.st_size, stat.st_mtime_ns))
        with suppress(OSError):  # for a deleted file, use its folder's mtime
            dated = path if os.path.lexists(path) else path.parent
            written_at = max(written_at, dated.lstat().st_mtime)
    return sha256(repr(signs).encode()).hexdigest()[:16], written_at
