"""Brings a review's two folders into agreement. The caller holds the store's lock.

Only the agent's records and attachments travel from the worktree to the data folder. Everything
else in the worktree is overwritten from there.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewtool.store import attachments
from reviewtool.store.durable import (
    StoreError,
    append_lines,
    explained,
    fingerprint,
    read_file,
    replace_file,
)
from reviewtool.store.folders import META_NAME
from reviewtool.store.log import Log
from reviewtool.store.owned_logs import AgentLog, joined
from reviewtool.store.renumbering import renumbered

OPENED, ORDER, SERVER, TOKEN = "opened", "reading-order", "server.json", "token"
# Beside the logs, what an agent's commands read. review.json is last: it marks a copy as whole.
REVIEWER_FILES = (
    *("change.patch", "model-calls.jsonl", "moved-to-branch"),
    *(OPENED, ORDER, SERVER, META_NAME),
)
_SEQ = re.compile(rb'"seq": ?(\d{1,18})')


class Mirror:
    def __init__(self, logs: Sequence[Log[Any]], data: Path, copy: Path) -> None:
        self.data = data
        self._copy = copy
        self._logs = logs
        self._agent_logs = [log for log in logs if isinstance(log, AgentLog)]
        reviewers = [log.name for log in logs if not isinstance(log, AgentLog)]
        self._files = [*reviewers, *REVIEWER_FILES]
        self._compared: dict[str, object] = {}

    def signs(self) -> dict[str, object]:
        """Differs once either folder has been written."""
        names = [*attachments.FOLDERS, *(log.name for log in self._agent_logs), *self._files]
        return {
            name: (fingerprint(self.data / name), fingerprint(self._copy / name)) for name in names
        }

    def is_due(self) -> bool:
        return self.signs() != self._compared

    def run(self, *, after_own_write: bool = False) -> None:
        """It never fails. What it could not copy stays due, and readers merge the two."""
        signs = self.signs()
        changed = {name for name, sign in signs.items() if self._compared.get(name) != sign}
        with suppress(StoreError):
            self._keep_agents_records(changed, after_own_write)
            self._update_copy(changed)
            self._compared = signs

    def restore(self) -> None:
        """Fills a copy that was removed."""
        if token := read_file(self.data / TOKEN):
            replace_file(self._copy / TOKEN, token)
        for log in self._agent_logs:
            if not (self._copy / log.name).exists():
                _extend(self._copy / log.name, read_file(self.data / log.name) or b"")
        self._update_copy(set(self.signs()))

    def _keep_agents_records(self, changed: set[str], are_numbered_right: bool) -> None:
        with suppress(StoreError):  # a sandbox cannot write the data folder
            if not changed.isdisjoint(attachments.FOLDERS):
                attachments.keep(self._copy, self.data)
        logs = {log: log.kept_and_written() for log in self._agent_logs if log.name in changed}
        grown = {log: (kept, own) for log, (kept, own) in logs.items() if own != kept}
        if not grown:
            return
        for log in grown:
            log.read()  # refuses a line from a newer release
        last_seq = max(_last_seq(read_file(self.data / log.name)) for log in self._logs)
        taken = 0 if are_numbered_right else last_seq
        if all(_follows(kept, own, taken) for kept, own in grown.values()):
            with suppress(StoreError):
                for log, (_, own) in grown.items():
                    _extend(self.data / log.name, own)
            return
        compared = {log: log.compare(*log.kept_and_written()) for log in self._agent_logs}
        for log, lines in renumbered(compared, last_seq).items():
            _extend(self.data / log.name, joined(lines))
        for log in self._agent_logs:
            _extend(self._copy / log.name, read_file(self.data / log.name) or b"")

    def _update_copy(self, changed: set[str]) -> None:
        for kind in changed.intersection(attachments.FOLDERS):
            attachments.copy_all(kind, self.data, self._copy, durable=False)
        for name in filter(changed.__contains__, self._files):
            original, path = read_file(self.data / name), self._copy / name
            if original is None:
                with explained(path):
                    path.unlink(missing_ok=True)
            elif path.is_symlink() or read_file(path) != original:
                replace_file(path, original, durable=False)


def _last_seq(log: bytes | None) -> int:
    found = _SEQ.match(log, log.rfind(b'"seq":')) if log else None
    return int(found[1]) if found else 0


def _follows(kept: bytes, written: bytes, last_seq: int) -> bool:
    """Whether the writer knew of every record that is kept. A line by hand has no number."""
    first = _SEQ.search(written, len(kept))
    return written.startswith(kept) and not (first and 0 < int(first[1]) <= last_seq)


def _extend(path: Path, content: bytes) -> None:
    """Appends where it can, so that whoever follows the file sees it only grow."""
    before = read_file(path) or b""
    if before == content:
        return
    is_one_line = content.count(b"\n", len(before)) == 1 and content.endswith(b"\n")
    if is_one_line and content.startswith(before) and before[-1:] in (b"", b"\n"):
        append_lines(path, content[len(before) :])
    else:
        replace_file(path, content)
