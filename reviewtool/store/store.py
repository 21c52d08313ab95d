"""One review's folder."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reviewtool.diff.change import Text
from reviewtool.records.answer import Answer
from reviewtool.records.comment import CommentRecord
from reviewtool.records.edition import EDITION, EditionFile
from reviewtool.records.fields import FORMAT_VERSION, now
from reviewtool.records.marks import AgentMark, ReviewerMark, Verdict
from reviewtool.records.quiz import QuizRecord
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Reply
from reviewtool.records.tour import TourRecord
from reviewtool.store.durable import (
    StoreError,
    add_files,
    fingerprint,
    make_folder,
    read_file,
    remove_leftovers,
    replace_file,
)
from reviewtool.store.folders import META_NAME, locked, make_store_folder, require_plain_folder
from reviewtool.store.log import Log, refuse_if_newer

_DIGEST = re.compile(r"[0-9a-f]{64}")
_ORDER = "reading-order"


class Store:
    """With `pending_meta` the folder need not exist yet: the first write creates it."""

    def __init__(self, folder: Path, pending_meta: dict[str, Any] | None = None) -> None:
        self.folder = folder
        self.agent_note = folder / "agent.json"
        self._pending_meta = pending_meta

        self.quizzes = Log(folder / "quiz.jsonl", QuizRecord, "agent")
        self.tours = Log(folder / "tour.jsonl", TourRecord, "agent")
        self.suggestions = Log(folder / "suggestions.jsonl", SuggestionRecord, "agent")
        self.agent_comments = Log(folder / "agent-comments.jsonl", CommentRecord, "agent")
        self.agent_replies = Log(folder / "agent-replies.jsonl", Reply, "agent")
        self.agent_marks = Log(folder / "agent-marks.jsonl", AgentMark, "agent")

        self.answers = Log(folder / "quiz-answers.jsonl", Answer, "reviewer")
        self.comments = Log(folder / "comments.jsonl", CommentRecord, "reviewer")
        self.replies = Log(folder / "replies.jsonl", Reply, "reviewer")
        self.verdicts = Log(folder / "verdicts.jsonl", Verdict, "reviewer")
        self.marks = Log(folder / "marks.jsonl", ReviewerMark, "reviewer")

        self.logs: list[Log[Any]] = [log for log in vars(self).values() if isinstance(log, Log)]

    def fingerprint(self) -> tuple[object, ...]:
        """Differs once any log has been written."""
        return tuple(fingerprint(log.path) for log in self.logs)

    def read_meta(self) -> dict[str, Any]:
        path = self.folder / META_NAME
        data = read_file(path)
        if data is None and self._pending_meta is not None:
            return {"v": FORMAT_VERSION, "created_at": now(), **self._pending_meta}
        if data is None:
            raise StoreError(
                f"{path} has been removed, perhaps by `git clean -x`. Restore it, or start again "
                "with `reviewtool`."
            )
        try:
            meta = json.loads(data)
        except (ValueError, RecursionError):
            meta = None
        if not isinstance(meta, dict):
            raise StoreError(
                f"{path} is damaged. Restore it, or start again with `reviewtool --fresh`."
            )
        refuse_if_newer(meta, path)
        return meta

    def write_meta(self, meta: dict[str, Any]) -> None:
        """Creates the review, or rewrites what it is a review of."""
        self._make_folder()
        stored = {"v": FORMAT_VERSION, "created_at": now(), **meta}
        replace_file(self.folder / META_NAME, json.dumps(stored, indent=2).encode() + b"\n")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held around every write to a log, together with the reads that it rests on."""
        meta = self.read_meta()
        if not self.exists():
            self._make_folder()
        with locked(self.folder / "write.lock"):
            if not self.exists():
                self.write_meta(meta)
            yield

    def exists(self) -> bool:
        return (self.folder / META_NAME).exists()

    def save_snapshot(self, snapshot: Text | bytes) -> None:
        data = snapshot.encode() if isinstance(snapshot, Text) else snapshot
        path = self.folder / "snapshots" / sha256(data).hexdigest()
        if self.load_bytes(path.name) is None:
            replace_file(self._subfolder("snapshots") / path.name, data)

    def save_edition(self, key: str, files: Iterable[EditionFile]) -> None:
        data = EDITION.dump_json(tuple(files), exclude_defaults=True)
        replace_file(self._subfolder("editions") / key, data)

    def save_copies(self, copies: Iterable[bytes]) -> None:
        """The snapshots of an edition."""
        named = ((sha256(data).hexdigest(), data) for data in copies)
        new = ((name, data) for name, data in named if not self.has_snapshot(name))
        add_files(self._subfolder("snapshots"), new)

    def load_edition(self, key: str | None) -> tuple[EditionFile, ...] | None:
        """None if it is missing or damaged."""
        is_key = key and _DIGEST.fullmatch(key)
        try:
            data = read_file(self.folder / "editions" / key) if key and is_key else None
            return None if data is None else EDITION.validate_json(data)
        except ValidationError:
            return None

    def has_snapshot(self, digest: str) -> bool:
        return bool(_DIGEST.fullmatch(digest)) and (self.folder / "snapshots" / digest).is_file()

    def load_bytes(self, digest: str) -> bytes | None:
        """A snapshot as it was saved. None if it is missing or damaged."""
        data = read_file(self.folder / "snapshots" / digest) if _DIGEST.fullmatch(digest) else None
        return data if data is not None and sha256(data).hexdigest() == digest else None

    def load_snapshot(self, digest: str) -> Text | None:
        """None for an image, too."""
        data = self.load_bytes(digest)
        text = None if data is None else Text.decode(data)
        return text if text is not None and text.digest == digest else None

    def read_order(self) -> list[str]:
        """The paths in the order in which a page showed them."""
        return os.fsdecode(read_file(self.folder / _ORDER) or b"").split("\0")[:-1]

    def write_order(self, paths: list[str]) -> None:
        replace_file(self.folder / _ORDER, os.fsencode("\0".join([*paths, ""])))

    def tidy(self) -> None:
        """Clears up after killed writers. A rewrite does the same for the folder that it is in."""
        for folder in (self.folder, self.folder / "snapshots", self.folder / "editions"):
            if not folder.is_symlink():
                remove_leftovers(folder)

    def _subfolder(self, name: str) -> Path:
        require_plain_folder(folder := self.folder / name)
        make_folder(folder)
        return folder

    def _make_folder(self) -> None:
        make_store_folder(root=self.folder.parents[2])
        make_folder(self.folder)
