"""Keeps the inbox's summary of every review up to date, rereading those whose logs change."""

import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.base.user_folder import cache_folder
from reviewtool.inbox import json_files
from reviewtool.inbox.host import Host
from reviewtool.inbox.reading import outline, summarise
from reviewtool.inbox.retries import Retries
from reviewtool.inbox.summary import CodeSummary, InboxEntry, Summary, fingerprint_of
from reviewtool.review.replaced import replacements
from reviewtool.store import data_folder
from reviewtool.store.durable import StoreError

_RECENT = 12  # this many recently active reviews are polled often; the rest only in a full scan
_SCAN_PAUSE_FACTOR = 500  # pause this many times as long as a full scan took: 0.2% CPU
_BATCH = 50
_LARGE_BYTES = 500_000  # logs over this size are read in their own process, in the background
_FOLLOWED_SECONDS = 24 * 3600  # how long an idle, approved review is watched for code edits


class ReviewIndex:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._file = cache_folder() / "inbox-1.json"
        self._summaries = json_files.load(self._file, dict[str, Summary]) or {}
        self._saved = dict(self._summaries)
        self._open: set[str] = set()
        self._sweep_at = 0.0
        self._sweeping = asyncio.Lock()
        self._reading: dict[str, asyncio.Task[None]] = {}
        self._quick: set[asyncio.Task[None]] = set()
        # Separate limits on concurrent reads of small (key False) and large (True) reviews.
        self._semaphores = {False: asyncio.Semaphore(2), True: asyncio.Semaphore(2)}
        self._recent: dict[str, None] = {}
        self._retries = Retries()
        self.entries: list[InboxEntry] = []  # every review, the most recently updated first
        self.by_key: dict[str, InboxEntry] = {}
        self._arrange()
        for entry in reversed(self.entries[:_RECENT]):
            self.poll_often(entry.key)

    def poll_often(self, key: str) -> None:
        self._recent.pop(key, None)
        self._recent[key] = None
        if len(self._recent) > _RECENT:
            del self._recent[next(iter(self._recent))]

    async def refresh(self, timeout: float, *, may_sweep: bool = True) -> None:
        """Rereads the reviews that changed, waiting up to `timeout` seconds for the small ones."""
        async with self._sweeping:
            open_keys = set(self._host.open_keys())
            is_due = time.monotonic() >= self._sweep_at and (may_sweep or not self._sweep_at)
            if is_due or open_keys != self._open:
                self._open = open_keys
                await self._sweep()
        recent = filter(None, map(self._summaries.get, self._recent))
        self._read([Path(each.data) for each in recent if _is_stale(each)])
        failed = (each for each in self.entries if each.summary.problem)
        self._read([Path(each.summary.data) for each in failed if self._retries.is_due(each.key)])
        if self._quick:
            await asyncio.wait(self._quick, timeout=timeout)

    def note_code(self, key: str, code: CodeSummary) -> None:
        if summary := self._summaries.get(key):
            self._summaries[key] = replace(summary, code=code)
            self._arrange()

    def drop(self, key: str) -> None:
        self._summaries.pop(key, None)
        self._arrange()

    def save(self) -> None:
        if self._saved != self._summaries:
            self._saved = dict(self._summaries)
            with suppress(StoreError):  # the file is only a cache, so a failed write loses nothing
                json_files.save(self._file, self._summaries)

    async def _sweep(self) -> None:
        keys, stale, cost = await asyncio.to_thread(_survey, dict(self._summaries))
        self._sweep_at = time.monotonic() + cost * _SCAN_PAUSE_FACTOR
        for key in self._summaries.keys() - keys:
            del self._summaries[key]
        self._arrange()
        self._read(stale)

    def _read(self, folders: list[Path]) -> None:
        folders = [data for data in folders if data_folder.key_of(data) not in self._reading]
        large = [data for data in folders if self._is_large(data)]
        small = [data for data in folders if data not in large]
        for start in range(0, len(small), _BATCH):
            self._start(small[start : start + _BATCH], is_large=False)
        for data in large:
            self._start([data], is_large=True)

    def _is_large(self, data: Path) -> bool:
        summary = self._summaries.get(data_folder.key_of(data)) or outline(data)
        size = 0
        for folder in (data, summary.copy):
            with suppress(OSError), os.scandir(folder) as entries:
                size += sum(e.stat().st_size for e in entries if e.name.endswith(".jsonl"))
        return size > _LARGE_BYTES

    def _start(self, folders: list[Path], *, is_large: bool) -> None:
        task = asyncio.create_task(self._read_in_child(folders, is_large))
        self._reading |= dict.fromkeys(map(data_folder.key_of, folders), task)
        if not is_large:
            self._quick.add(task)
            task.add_done_callback(self._quick.discard)

    async def _read_in_child(self, folders: list[Path], is_large: bool) -> None:
        try:
            async with self._semaphores[is_large]:
                summaries = await self._summarise(folders)
        finally:
            for data in folders:
                del self._reading[data_folder.key_of(data)]
        for summary in sorted(summaries, key=lambda each: each.updated_at):
            before = self._summaries.pop(summary.key, None)
            self._retries.note(summary.key, has_failed=bool(summary.problem))
            if Path(summary.data).is_dir():
                self._summaries[summary.key] = replace(summary, code=before and before.code)
                self.poll_often(summary.key)
        self._arrange()

    async def _summarise(self, folders: list[Path]) -> list[Summary]:
        try:
            return await self._host.run_in_child(summarise, folders)
        except ReviewError as error:
            if len(folders) == 1:
                return [outline(folders[0], str(error))]
        # One review crashed the child process. Read each separately, so that the others still load.
        return [summary for data in folders for summary in await self._summarise([data])]

    def _arrange(self) -> None:
        """Rebuilds `entries`. An unchanged list is not replaced, as callers compare with `is`."""
        by_age = sorted(self._summaries.items(), key=lambda each: each[1].lifetime.created_at)
        latest = {(each.root, each.subject): key for key, each in by_age}
        replaced = replacements({key: each.lifetime for key, each in by_age})
        entries = []
        for key, each in by_age:
            entry = _entry(key, each, key in self._open, latest[each.root, each.subject] == key)
            if key in replaced:
                newer = self._summaries[replaced[key]]
                entry = InboxEntry(key, each, None, (), entry.is_open, False, newer)
            entries.append(entry)
        entries.sort(key=lambda each: each.summary.updated_at, reverse=True)
        if entries != self.entries:
            self.entries, self.by_key = entries, {each.key: each for each in entries}


def _entry(key: str, summary: Summary, is_open: bool, is_latest: bool) -> InboxEntry:
    if summary.problem or summary.is_gone:
        return InboxEntry(key, summary, None, (), is_open, False)
    if not (summary.is_offered or is_open):
        return InboxEntry(key, summary, "agent", (), is_open, False)
    code = summary.code
    if code and code.verdict_seq != summary.verdict_seq:
        code = None
    # Stop watching for edits a day after the last activity, unless the review is open.
    is_recent = time.time() - summary.updated_at < _FOLLOWED_SECONDS
    is_current = is_open or (is_recent and not (code and code.is_committed))
    is_followed = summary.is_approved and is_latest and is_current
    now = summary.if_changed if is_followed and code and code.is_changed else summary.from_logs
    is_carried_out = summary.order == "commit" and code and code.is_committed
    is_owed = summary.order and is_latest and not is_carried_out
    whom = now.whom or ("agent" if is_owed else None)
    return InboxEntry(key, summary, whom, now.for_reviewer, is_open, is_followed)


def _is_stale(summary: Summary) -> bool:
    return fingerprint_of(summary.data, summary.copy, summary.root) != summary.fingerprint


def _survey(known: dict[str, Summary]) -> tuple[set[str], list[Path], float]:
    """Returns every review's key, the folders whose summaries are stale, and the CPU time taken."""
    began = time.thread_time()
    folders = {data_folder.key_of(data): data for data in data_folder.every_review()}
    stale = [
        data
        for key, data in folders.items()
        if key not in known or known[key].data != str(data) or _is_stale(known[key])
    ]
    return set(folders), stale, time.thread_time() - began
