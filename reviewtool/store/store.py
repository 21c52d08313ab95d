"""The `Store` class, through which a review's logs and files are read and written."""

import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from reviewtool.base.errors import BadInput
from reviewtool.base.fingerprint import fingerprint
from reviewtool.diff.change import Text
from reviewtool.records.answer import Answer
from reviewtool.records.comment import CommentRecord
from reviewtool.records.fields import now
from reviewtool.records.marks import AgentMark, ReviewerMark, Verdict
from reviewtool.records.quiz import QuizRecord
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Reply
from reviewtool.records.tour import TourRecord
from reviewtool.store import attachments, data_folder, importing
from reviewtool.store.durable import (
    StoreError,
    explained,
    read_file,
    remove_leftovers,
    replace_file,
)
from reviewtool.store.folders import META_NAME, THREAD_SNAPSHOTS, locked_for_writing
from reviewtool.store.log import Log
from reviewtool.store.meta import STORE_VERSION, read_meta, write_meta
from reviewtool.store.mirror import OPENED, ORDER, Mirror
from reviewtool.store.owned_logs import AgentLog, ReviewerLog
from reviewtool.store.places import Places, run_folders, runs_fingerprint
from reviewtool.store.run_files import back_up_runs
from reviewtool.store.task import TASK_NAME


class Store:
    """One review's files on disk. For a new review, the first write also creates review.json."""

    def __init__(
        self, folder: Path, pending_meta: dict[str, Any] | None = None, data: Path | None = None
    ) -> None:
        self.id = folder.name
        self.places = places = Places(folder, data)
        self._pending_meta = pending_meta

        self.quizzes = AgentLog(places, "quiz.jsonl", QuizRecord)
        self.tours = AgentLog(places, "tour.jsonl", TourRecord)
        self.suggestions = AgentLog(places, "suggestions.jsonl", SuggestionRecord)
        self.agent_comments = AgentLog(places, "agent-comments.jsonl", CommentRecord)
        self.agent_replies = AgentLog(places, "agent-replies.jsonl", Reply)
        self.agent_marks = AgentLog(places, "agent-marks.jsonl", AgentMark)

        self.answers = ReviewerLog(places, "quiz-answers.jsonl", Answer)
        self.comments = ReviewerLog(places, "comments.jsonl", CommentRecord)
        self.replies = ReviewerLog(places, "replies.jsonl", Reply)
        self.verdicts = ReviewerLog(places, "verdicts.jsonl", Verdict)
        self.marks = ReviewerLog(places, "marks.jsonl", ReviewerMark)

        self.logs: list[Log[Any]] = [log for log in vars(self).values() if isinstance(log, Log)]
        self._mirror = Mirror(self.logs, places)

    @property
    def folder(self) -> Path:
        """The review's folder in the worktree, or in the user's data folder if that is missing."""
        return self.places.shared

    def exists(self) -> bool:
        return (self.places.trusted / META_NAME).exists()

    def fingerprint(self) -> tuple[object, ...]:
        """A value that changes with the review's logs, `reviewtool run` results or user prompts."""
        trusted, copy = self.places.trusted, self.places.copy
        paths = [f"{trusted}/{name}" for name in (TASK_NAME, *(log.name for log in self.logs))]
        paths += [f"{copy}/{log.name}" for log in self.logs if isinstance(log, AgentLog)]
        return *map(fingerprint, paths), runs_fingerprint(run_folders(self.places.root))

    def read_meta(self) -> dict[str, Any]:
        if self._pending_meta is not None and self.places.data is None and not self.exists():
            return {"v": STORE_VERSION, "created_at": now(), **self._pending_meta}
        return read_meta(self.places)

    def update_meta(self, **changes: object) -> None:
        with self.lock():
            write_meta(self.places.trusted, {**self.read_meta(), **changes})

    def write_file(self, name: str, data: bytes) -> None:
        """Atomically writes the file `name` in the review's folder in the user's data folder."""
        with self.lock():
            replace_file(self.places.trusted / name, data)

    @contextmanager
    def lock(self, *, restore: bool = False) -> Iterator[None]:
        """Holds the review's write lock, and syncs its worktree copy before and after.

        With `restore`, a worktree copy that was deleted is recreated.
        """
        places, meta = self.places, self.read_meta()
        is_restoring = self._mirror.make_folders(restore=restore)
        with locked_for_writing([*places.both, *[places.copy] * is_restoring]):
            if places.data is None:
                importing.create_review(places, self.logs, meta)
            if is_restoring:
                self._mirror.restore()
            self._mirror.run()
            yield
            self._mirror.run(after_own_write=True)

    def add(self, records: Mapping[Log[Any], Sequence[Any]]) -> None:
        """Appends to several logs, undoing all if one fails. The caller must hold `lock()`."""
        if records and self.places.is_gone:
            raise BadInput("This review's worktree is gone, so it can only be read.")
        if any(isinstance(log, ReviewerLog) for log in records):
            importing.admit_reviewer(self.places, self.logs)
        with ExitStack() as undo:
            for log, batch in records.items():
                size = log.path.stat().st_size if log.path.exists() else 0
                log.add(batch)
                undo.callback(os.truncate, log.path, size)
            undo.pop_all()

    def sync(self, *, restore: bool = True) -> None:
        """Syncs the review between the worktree and the user's data folder. Ignores errors."""
        places = self.places
        if places.data and not places.is_gone:
            back_up_runs(places.root)
        if not (
            self._mirror.is_due()
            if places.data
            else self.exists() and importing.can_be_imported(places)
        ):
            return
        with suppress(StoreError):
            for log in self.logs:
                log.read()  # raises StoreError if a newer release wrote to the log
            with self.lock(restore=restore):
                pass

    def signs(self) -> object:
        """A value that changes when the review's files do, in the worktree or in their backup."""
        return self.places.data and (self._mirror.fingerprints(), self.places.is_gone)

    def admit_reviewer(self) -> None:
        """Marks the review as opened by a human, and copies it to the user's data folder if new."""
        with self.lock():
            importing.admit_reviewer(self.places, self.logs)

    def imported_through(self) -> int:
        """Returns the sequence number of the last reviewer's record that may be forged, or -1.

        Records up to that number were imported from the worktree, where an agent can write.
        """
        if self.places.data is None and data_folder.has_reviewer():
            return sys.maxsize if self.places.copy_has_reviewer() else -1
        last = self.read_meta().get("imported_through")
        return last if isinstance(last, int) else -1

    def has_unverified_import(self) -> bool:
        """Whether the reviewer's logs could be forged, and this user never opened the review."""
        if self.places.origin and self.places.origin.served:
            return False
        with suppress(StoreError):
            return self.imported_through() >= 0
        return False

    def note_opened(self) -> None:
        with suppress(StoreError):  # failing to save the time must not stop a review from opening
            self.write_file(OPENED, b"%d" % time.time_ns())

    def opened_at(self) -> int:
        return importing.opened_at(self.places)

    def write_times(self) -> list[str]:
        """When each log was last added to, except marks.jsonl, which grows by mere viewing."""
        logs = (log.read().records for log in self.logs if log is not self.marks)
        return [records[-1].at for records in logs if records]

    def delete(self) -> None:
        """Deletes the review. The worktree's copy goes first, so it cannot be re-imported."""
        for folder in reversed(self.places.both):
            with explained(folder):
                (folder / META_NAME).unlink(missing_ok=True)
                # Rename the folder first, so that a running server cannot add a file mid-delete.
                shutil.rmtree(folder.rename(folder.with_name(f".deleted-{os.getpid()}")))
        if self.places.data:
            with suppress(OSError):  # rmdir fails if the worktree still has other reviews
                self.places.data.parent.rmdir()

    def save_snapshot(self, snapshot: Text | bytes) -> None:
        data = snapshot.encode() if isinstance(snapshot, Text) else snapshot
        digest = sha256(data).hexdigest()
        if self.load_bytes(digest) is None:
            attachments.save(self.places, attachments.SNAPSHOTS, digest, data)

    def load_bytes(self, digest: str) -> bytes | None:
        """Returns the saved file copy with this SHA-256, or None if it is missing or damaged."""
        if not attachments.DIGEST.fullmatch(digest):
            return None
        data = attachments.checked(self.places.trusted, digest)
        return attachments.checked(self.places.shared, digest) if data is None else data

    def load_snapshot(self, digest: str) -> Text | None:
        """Returns the saved text file with this SHA-256. None if missing, damaged or an image."""
        data = self.load_bytes(digest)
        if data is None and self.places.data and digest.isalnum():
            with suppress(StoreError):
                data = read_file(self.places.data / THREAD_SNAPSHOTS / digest)
        text = None if data is None else Text.decode(data)
        return text if text is not None and text.digest == digest else None

    def read_order(self) -> list[str]:
        """Returns the changed files' paths, in the order in which the review page listed them."""
        return os.fsdecode(read_file(self.places.trusted / ORDER) or b"").split("\0")[:-1]

    def write_order(self, paths: list[str]) -> None:
        self.write_file(ORDER, os.fsencode("\0".join([*paths, ""])))

    def tidy(self) -> None:
        """Removes the temporary files that killed processes left in the review's folders."""
        for place in self.places.both:
            for folder in (place, *(place / kind for kind in attachments.FOLDERS)):
                if not folder.is_symlink():
                    remove_leftovers(folder)
