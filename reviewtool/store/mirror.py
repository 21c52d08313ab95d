"""Keeps a review's two copies in step: one in the user's data folder, one in the worktree.

Only the agent's logs and snapshots are copied from the worktree to the data folder. Everything else
in the worktree is overwritten from the data folder. Callers must hold the review's write lock.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewtool.base.fingerprint import fingerprint
from reviewtool.sources.worktrees import is_stashed
from reviewtool.store import attachments
from reviewtool.store.durable import (
    StoreError,
    append_lines,
    explained,
    make_folder,
    read_file,
    replace_file,
)
from reviewtool.store.folders import META_NAME, make_store_folder, require_plain_folder
from reviewtool.store.log import Log
from reviewtool.store.owned_logs import AgentLog, joined
from reviewtool.store.places import Places
from reviewtool.store.renumbering import renumbered

OPENED, ORDER, SERVER, TOKEN = "opened", "reading-order", "server.json", "token"
# Files copied from the user's data folder to the worktree, where a sandboxed agent can read them.
# review.json is copied last, so its presence means that the copy is complete.
REVIEWER_FILES = (
    *("change.patch", "model-calls.jsonl", "moved-to-branch"),
    *(OPENED, ORDER, SERVER, META_NAME),
)
_SEQ = re.compile(rb'"seq": ?(\d{1,18})')


class Mirror:
    def __init__(self, logs: Sequence[Log[Any]], places: Places) -> None:
        self._places = places
        self._logs = logs
        self._agent_logs = [log for log in logs if isinstance(log, AgentLog)]
        reviewers = [log.name for log in logs if not isinstance(log, AgentLog)]
        self._files = [*reviewers, *REVIEWER_FILES]
        self._compared: dict[str, object] = {}

    @property
    def _data(self) -> Path:
        return self._places.trusted

    @property
    def _copy(self) -> Path:
        return self._places.copy

    def fingerprints(self) -> dict[str, object]:
        """Returns each synced file's size and times, in the user's data folder and the worktree."""
        names = [*attachments.FOLDERS, *(log.name for log in self._agent_logs), *self._files]
        data, copy = self._data, self._copy
        return {name: (fingerprint(data / name), fingerprint(copy / name)) for name in names}

    def is_due(self) -> bool:
        return self.fingerprints() != self._compared

    def run(self, *, after_own_write: bool = False) -> None:
        """Syncs the review between the worktree and the user's data folder. Ignores I/O errors."""
        if not (self._places.data and self._places.has_copy):
            return
        fingerprints = self.fingerprints()
        changed = {name for name, now in fingerprints.items() if self._compared.get(name) != now}
        with suppress(StoreError):
            self._keep_agents_records(changed, after_own_write)
            self._update_copy(changed)
            self._compared = fingerprints

    def make_folders(self, *, restore: bool) -> bool:
        """Creates the review's folder in the worktree. True if the caller must run `restore()`."""
        places = self._places
        is_restoring = restore and self._can_restore()
        if is_restoring or not (places.trusted / META_NAME).exists():
            make_store_folder(places.root)
            require_plain_folder(places.copy)
            make_folder(places.copy)
        elif restore and places.has_copy:
            with suppress(StoreError):
                make_store_folder(places.root)  # recreates .reviewtool/.gitignore if it was deleted
        return is_restoring

    def restore(self) -> None:
        """Recreates the review's files in the worktree from their backups, as after `git clean`."""
        if token := read_file(self._data / TOKEN):
            replace_file(self._copy / TOKEN, token)
        for log in self._agent_logs:
            if not (self._copy / log.name).exists():
                _extend(self._copy / log.name, read_file(self._data / log.name) or b"")
        self._update_copy(set(self.fingerprints()))

    def _can_restore(self) -> bool:
        """Whether to recreate the review's missing folder in the worktree.

        A folder that `git stash --all` took is not recreated, or `git stash pop` would fail.
        """
        places = self._places
        if places.data is None or places.has_copy or places.is_gone:
            return False
        is_sandboxed = not os.access(places.data, os.W_OK)  # then only the worktree is writable
        return is_sandboxed or not is_stashed(places.root, places.copy / META_NAME)

    def _keep_agents_records(self, changed: set[str], are_numbered_right: bool) -> None:
        with suppress(StoreError):  # a sandbox cannot write the data folder
            if not changed.isdisjoint(attachments.FOLDERS):
                attachments.keep(self._copy, self._data)
        logs = {log: log.kept_and_written() for log in self._agent_logs if log.name in changed}
        grown = {log: (kept, own) for log, (kept, own) in logs.items() if own != kept}
        if not grown:
            return
        for log in grown:
            log.read()  # raises StoreError if a newer release wrote to the log
        last_seq = max(_last_seq(read_file(self._data / log.name)) for log in self._logs)
        taken = 0 if are_numbered_right else last_seq
        if all(_follows(kept, own, taken) for kept, own in grown.values()):
            with suppress(StoreError):
                for log, (_, own) in grown.items():
                    _extend(self._data / log.name, own)
            return
        compared = {log: log.compare(*log.kept_and_written()) for log in self._agent_logs}
        for log, lines in renumbered(compared, last_seq).items():
            _extend(self._data / log.name, joined(lines))
        for log in self._agent_logs:
            _extend(self._copy / log.name, read_file(self._data / log.name) or b"")

    def _update_copy(self, changed: set[str]) -> None:
        for kind in changed.intersection(attachments.FOLDERS):
            attachments.copy_all(kind, self._data, self._copy, durable=False)
        for name in filter(changed.__contains__, self._files):
            original, path = read_file(self._data / name), self._copy / name
            if original is None:
                with explained(path):
                    path.unlink(missing_ok=True)
            elif path.is_symlink() or read_file(path) != original:
                replace_file(path, original, durable=False)


def _last_seq(log: bytes | None) -> int:
    found = _SEQ.match(log, log.rfind(b'"seq":')) if log else None
    return int(found[1]) if found else 0


def _follows(kept: bytes, written: bytes, last_seq: int) -> bool:
    """Whether log `written` starts with `kept`, and continues above sequence number `last_seq`."""
    first = _SEQ.search(written, len(kept))
    return written.startswith(kept) and not (first and 0 < int(first[1]) <= last_seq)


def _extend(path: Path, content: bytes) -> None:
    """Sets the file's content. A single new line is appended, so that `tail -f` keeps working."""
    before = read_file(path) or b""
    if before == content:
        return
    is_one_line = content.count(b"\n", len(before)) == 1 and content.endswith(b"\n")
    if is_one_line and content.startswith(before) and before[-1:] in (b"", b"\n"):
        append_lines(path, content[len(before) :])
    else:
        replace_file(path, content)
