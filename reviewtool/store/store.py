"""One review's files, in the user's data folder and in its worktree."""

import errno
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Text
from reviewtool.records.answer import Answer
from reviewtool.records.comment import CommentRecord
from reviewtool.records.fields import now
from reviewtool.records.marks import AgentMark, ReviewerMark, Verdict
from reviewtool.records.quiz import QuizRecord
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Reply
from reviewtool.records.tour import TourRecord
from reviewtool.sources.worktrees import is_stashed
from reviewtool.store import attachments, data_folder
from reviewtool.store.durable import (
    StoreError,
    explained,
    make_folder,
    read_file,
    remove_leftovers,
    replace_file,
)
from reviewtool.store.folders import META_NAME, locked, make_store_folder, require_plain_folder
from reviewtool.store.importing import STORE_VERSION, encode_meta, import_review
from reviewtool.store.locks import is_held
from reviewtool.store.log import Log, refuse_if_newer
from reviewtool.store.mirror import OPENED, ORDER, Mirror
from reviewtool.store.owned_logs import AgentLog, ReviewerLog
from reviewtool.store.places import Places

SERVER_LOCK = "server.lock"
_NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)


class Store:
    """With `pending_meta` the review need not exist yet: the first write creates it."""

    def __init__(
        self, folder: Path, pending_meta: dict[str, Any] | None = None, data: Path | None = None
    ) -> None:
        self.id = folder.name
        self.places = places = Places(folder, data)
        self._pending_meta = pending_meta
        self._mirror: Mirror | None = None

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

    @property
    def folder(self) -> Path:
        """The worktree's, unless it has none just now."""
        return self.places.shared

    def exists(self) -> bool:
        return (self.places.trusted / META_NAME).exists()

    def fingerprint(self) -> tuple[object, ...]:
        """Differs once any log has been written."""
        return tuple(log.fingerprint() for log in self.logs)

    def read_meta(self) -> dict[str, Any]:
        path = self.places.trusted / META_NAME
        data = read_file(path)
        if data is None and self._pending_meta is not None and self.places.data is None:
            return {"v": STORE_VERSION, "created_at": now(), **self._pending_meta}
        if data is None:
            raise StoreError(
                f"{path} has been removed, or has moved with its worktree. Run `reviewtool` there."
            )
        try:
            meta = json.loads(data)
        except (ValueError, RecursionError):
            meta = None
        if not isinstance(meta, dict):
            raise StoreError(
                f"{path} is damaged. Restore it, or start again with `reviewtool --fresh`."
            )
        refuse_if_newer(meta, path, STORE_VERSION)
        if self.places.data and self.places.has_copy:
            copy = self.places.copy
            refuse_if_newer(data_folder.meta_in(copy), copy / META_NAME, STORE_VERSION)
        return meta

    def update_meta(self, **changes: object) -> None:
        with self.lock():
            self._write_meta(changes)

    def write_file(self, name: str, data: bytes) -> None:
        """One of the reviewer's that is no log."""
        with self.lock():
            replace_file(self.places.trusted / name, data)

    @contextmanager
    def lock(self, *, restore: bool = False) -> Iterator[None]:
        """Held around every write, together with the reads that it rests on."""
        places, meta = self.places, self.read_meta()
        is_restoring = restore and self._can_restore()
        if is_restoring or not self.exists():
            make_store_folder(places.root)
            require_plain_folder(places.copy)
            make_folder(places.copy)
        elif restore and places.has_copy:
            with suppress(StoreError):
                make_store_folder(places.root)  # its .gitignore may have gone
        with ExitStack() as held:
            for folder in dict.fromkeys([*places.both, *[places.copy] * is_restoring]):
                _lock_if_writable(held, folder)
            if places.data is None:
                self._create(meta)
            if is_restoring and (mirror := self._get_mirror()):
                mirror.restore()
            self._run_mirror()
            yield
            self._run_mirror(after_own_write=True)

    def add(self, records: Mapping[Log[Any], Sequence[Any]]) -> None:
        """If one log cannot be written, the others are put back. The caller holds the lock."""
        if records and self.places.is_gone:
            raise BadInput("This review's worktree is gone, so it can only be read.")
        if any(isinstance(log, ReviewerLog) for log in records):
            self._admit_reviewer()
        with ExitStack() as undo:
            for log, batch in records.items():
                size = log.path.stat().st_size if log.path.exists() else 0
                log.add(batch)
                undo.callback(os.truncate, log.path, size)
            undo.pop_all()

    def sync(self, *, restore: bool = True) -> None:
        """Imports the review, or brings its two folders into agreement, as far as it may."""
        mirror = self._get_mirror()
        if not (mirror.is_due() if mirror else self.exists() and self._is_unclaimed()):
            return
        with suppress(StoreError):
            for log in self.logs:
                log.read()  # refuses a newer store before anything is written
            with self.lock(restore=restore):
                pass

    def signs(self) -> object:
        """Differs once `sync` may have something to do."""
        mirror = self._get_mirror()
        return mirror and (mirror.signs(), self.places.is_gone)

    def admit_reviewer(self) -> None:
        """Makes this data folder the one whose records count."""
        with self.lock():
            self._admit_reviewer()

    def imported_through(self) -> int:
        """The seq up to which the reviewer's records are only the worktree's word; else -1."""
        if self.places.data is None and data_folder.has_reviewer():
            return sys.maxsize if self.places.copy_has_reviewer() else -1
        last = self.read_meta().get("imported_through")
        return last if isinstance(last, int) else -1

    def is_unvouched(self) -> bool:
        """It has imported records, and has not been served here since."""
        if self.places.origin and self.places.origin.served:
            return False
        with suppress(StoreError):
            return self.imported_through() >= 0
        return False

    def note_opened(self) -> None:
        with suppress(StoreError):  # a read-only store can still be read
            self.write_file(OPENED, b"%d" % time.time_ns())

    def opened_at(self) -> int:
        """When it was last opened, or else made, in nanoseconds."""
        folder = self.places.trusted
        with suppress(StoreError, ValueError):
            return int(read_file(folder / OPENED) or b"")
        files = (folder / name for name in (OPENED, META_NAME))
        times = (file.lstat().st_mtime_ns for file in files if os.path.lexists(file))
        return max(times, default=time.time_ns())

    def delete(self) -> None:
        """The copy goes first, or a kill in between would leave it to be imported again."""
        for folder in reversed(self.places.both):
            with explained(folder):
                (folder / META_NAME).unlink(missing_ok=True)
                shutil.rmtree(folder)
        if self.places.data:
            with suppress(OSError):  # unless it holds other reviews
                self.places.data.parent.rmdir()

    def save_snapshot(self, snapshot: Text | bytes) -> None:
        data = snapshot.encode() if isinstance(snapshot, Text) else snapshot
        digest = sha256(data).hexdigest()
        if self.load_bytes(digest) is None:
            attachments.save(self.places, attachments.SNAPSHOTS, digest, data)

    def has_snapshot(self, digest: str) -> bool:
        return self.load_bytes(digest) is not None

    def load_bytes(self, digest: str) -> bytes | None:
        """A snapshot as it was saved. None if it is missing or damaged."""
        return attachments.load_snapshot(self.places, digest)

    def load_snapshot(self, digest: str) -> Text | None:
        """None for an image, too."""
        data = self.load_bytes(digest)
        text = None if data is None else Text.decode(data)
        return text if text is not None and text.digest == digest else None

    def read_order(self) -> list[str]:
        """The paths in the order in which a page showed them."""
        return os.fsdecode(read_file(self.places.trusted / ORDER) or b"").split("\0")[:-1]

    def write_order(self, paths: list[str]) -> None:
        self.write_file(ORDER, os.fsencode("\0".join([*paths, ""])))

    def tidy(self) -> None:
        """Clears up after killed writers. A rewrite does the same for the folder that it is in."""
        for place in self.places.both:
            for folder in (place, *(place / kind for kind in attachments.FOLDERS)):
                if not folder.is_symlink():
                    remove_leftovers(folder)

    def _create(self, meta: dict[str, Any]) -> None:
        """Another command may just have done so. One in a sandbox makes only the copy."""
        places = self.places
        places.use(data_folder.find(places.root, places.copy))
        if not self.exists():
            replace_file(places.copy / META_NAME, encode_meta(meta))
        if places.data is None and self._is_unclaimed():
            with suppress(StoreError):
                import_review(places, self.logs, self.read_meta(), self.opened_at())

    def _is_unclaimed(self) -> bool:
        """False if it already has a data folder, as one that a container cannot see."""
        return "key" not in data_folder.meta_in(self.places.copy)

    def _admit_reviewer(self) -> None:
        places = self.places
        if places.data is None:
            if is_held(places.copy / SERVER_LOCK):
                raise StoreError(
                    f"Review {self.id} is served outside this sandbox, container or account. "
                    "Use its page, or stop it first."
                )
            import_review(places, self.logs, self.read_meta(), self.opened_at())
        if places.origin and not places.origin.served:
            self._write_meta({"reviewed": True})
            data_folder.write_origin(places.trusted, replace(places.origin, served=True))
            places.use(places.data)

    def _write_meta(self, changes: Mapping[str, object]) -> None:
        replace_file(self.places.trusted / META_NAME, encode_meta({**self.read_meta(), **changes}))

    def _can_restore(self) -> bool:
        """`git stash pop` fails if a file that it would bring back is already there."""
        places = self.places
        if places.data is None or places.has_copy or places.is_gone:
            return False
        has_nowhere_else = not os.access(places.data, os.W_OK)  # as in a sandbox
        return has_nowhere_else or not is_stashed(places.root, places.copy / META_NAME)

    def _get_mirror(self) -> Mirror | None:
        data = self.places.data
        if data and not (self._mirror and self._mirror.data == data):
            self._mirror = Mirror(self.logs, data, self.places.copy)
        return self._mirror

    def _run_mirror(self, *, after_own_write: bool = False) -> None:
        if self.places.has_copy and (mirror := self._get_mirror()):
            mirror.run(after_own_write=after_own_write)


def _lock_if_writable(held: ExitStack, folder: Path) -> None:
    """A folder that cannot be written needs no lock, and says so when a write is tried."""
    try:
        held.enter_context(locked(folder / "write.lock"))
    except StoreError as error:
        if getattr(error.__cause__, "errno", None) not in _NOT_ALLOWED:
            raise
