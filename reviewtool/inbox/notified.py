"""Tracks on disk what the reviewer has seen or been told, so a restart repeats no notification."""

import time
from collections.abc import Collection
from contextlib import suppress
from copy import deepcopy

from msgspec import Struct

from reviewtool.base.user_folder import data_folder
from reviewtool.inbox import json_files
from reviewtool.inbox.summary import InboxEntry
from reviewtool.review.waiting import Wait
from reviewtool.store.durable import StoreError

_OLD_SECONDS = 24 * 3600
# Event kinds that come in bursts. A quick repeat is not notified while the first is still unseen.
_TRICKLING = ("reply", "comment", "suggestion")
_TRICKLE_SECONDS = 300


class SeenAndTold(Struct):
    """By event kind, the last log entry of a review that the reviewer saw, or was notified of."""

    seen: dict[str, int] = {}
    told: dict[str, int] = {}
    told_at: float = 0


class Notified:
    def __init__(self) -> None:
        self._file = data_folder() / "announced.json"
        self._known = json_files.load(self._file, dict[str, SeenAndTold]) or {}
        self.version = 0  # incremented whenever the reviewer views a review with unseen activity

    def is_unseen(self, entry: InboxEntry) -> bool:
        return bool(self._unseen(entry))

    def untold(self, entry: InboxEntry) -> list[Wait]:
        return [wait for wait in self._unseen(entry) if self._is_worth_telling(entry, wait)]

    def note_seen(self, entry: InboxEntry) -> None:
        if waits := self._unseen(entry):
            self._known.setdefault(entry.key, SeenAndTold()).seen |= _seqs(waits)
            self.version += 1
            self._save()

    def note_unchanged(self, key: str) -> None:
        """Records that the code is back as approved, so that the next edit is notified again."""
        if (known := self._known.get(key)) and "changed" in known.seen | known.told:
            known.seen.pop("changed", None)
            known.told.pop("changed", None)
            self._save()

    def note_told(
        self, entries: list[InboxEntry], every_key: Collection[str]
    ) -> dict[str, SeenAndTold]:
        """Marks `entries` as notified, and returns their earlier state so that this can be undone.

        Reviews whose keys are not in `every_key` have been deleted, and are forgotten.
        """
        before = {each.key: deepcopy(self._known.get(each.key, SeenAndTold())) for each in entries}
        self._known = {key: known for key, known in self._known.items() if key in every_key}
        for entry in entries:
            known = self._known.setdefault(entry.key, SeenAndTold())
            known.told |= _seqs(entry.notifiable)
            known.told_at = time.time()
        self._save()
        return before

    def undo_notified(self, before: dict[str, SeenAndTold]) -> None:
        """Restores the state from before a notification that failed, so that it is sent again."""
        for key in before.keys() & self._known.keys():
            self._known[key] = SeenAndTold(
                self._known[key].seen, before[key].told, before[key].told_at
            )
        self._save()

    def _unseen(self, entry: InboxEntry) -> list[Wait]:
        seen = self._known[entry.key].seen if entry.key in self._known else {}
        return [
            wait
            for wait in entry.waits
            if wait.seq > seen.get(wait.kind, -1)
            # Skip "ready for review" events if the reviewer has since acted in that review.
            and not (wait.kind in ("review", "round") and entry.summary.reviewer_seq > wait.seq)
        ]

    def _is_worth_telling(self, entry: InboxEntry, wait: Wait) -> bool:
        known = self._known.get(entry.key) or SeenAndTold()
        told = known.told.get(wait.kind, -1)
        if wait.seq <= told or wait not in entry.notifiable:
            return False
        if wait.kind == "changed":  # an edit is in no log, so the times below say nothing of it
            return True
        has_looked = max(entry.summary.reviewer_seq, known.seen.get(wait.kind, -1)) >= told
        is_more_of_it = entry.summary.updated_at - known.told_at < _TRICKLE_SECONDS
        if wait.kind in _TRICKLING and is_more_of_it and not has_looked:
            return False
        return time.time() - entry.summary.updated_at < _OLD_SECONDS

    def _save(self) -> None:
        with suppress(StoreError):  # if the write fails, a restart may repeat a notification
            json_files.save(self._file, self._known)


def _seqs(waits: Collection[Wait]) -> dict[str, int]:
    return {wait.kind: wait.seq for wait in waits}
