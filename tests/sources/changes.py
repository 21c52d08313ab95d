"""Opens reviews and sums up changes, for the tests of sources."""

import os
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import watchfiles

from reviewtool.review.lookup import open_review
from reviewtool.sources.plain.source import PlainSource
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.presence import ServerInfo, Serving, record_server
from tests.support.repo import Repo
from tests.support.waiting import PATIENCE, until

TEN = "".join(f"line {number}\n" for number in range(1, 11))


def opened(repo, **options):
    return open_review(repo.root, TargetOptions(**options)).review


def change_of(repo, **options):
    return opened(repo, **options).change()


def paths(change):
    return [file.path for file in change.files]


def edits(file):
    signs = {"added": "+", "removed": "-"}
    lines = (line for hunk in file.hunks for line in hunk.lines)
    return [signs[line.kind] + line.text for line in lines if line.kind in signs]


def with_colleague(repo):
    """Pushes to a new remote, and returns another clone of it."""
    remote, other = repo.root.parent / "remote.git", repo.root.parent / "colleague"
    repo.git("init", "-q", "--bare", str(remote))
    repo.git("remote", "add", "origin", str(remote))
    repo.git("push", "-qu", "origin", "main")
    repo.git("clone", "-q", str(remote), str(other))
    return Repo(other)


def push(colleague, files):
    colleague.commit(files, "Theirs")
    colleague.git("push", "-q")


@contextmanager
def served(review, started_at=1.0):
    with Serving(review.store):
        record_server(review.store, ServerInfo(os.getpid(), "127.0.0.1", 1, started_at))
        yield


class _Stop(threading.Event):
    """Counts the pauses of whatever waits on it."""

    pauses = 0

    def wait(self, timeout=None):
        self.pauses += 1
        return super().wait(timeout)


class Signals:
    """Counts what a source's watch reports."""

    def __init__(self, review):
        self.count, self.stop = 0, _Stop()
        self._review = review
        self._batches = []  # of file events, once the source has dealt with them

    def noting(self, watch):
        def noted(*paths, **options):
            with closing(watch(*paths, **options)) as batches:
                for batch in batches:
                    yield batch
                    self._batches.append({Path(path).name for _, path in batch})

        return noted

    def follow(self, action):
        """Whether the action is reported."""
        before = self._settle()
        action()
        return until(lambda: self.count > before)

    def ignore(self, action):
        """Whether the action goes unreported."""
        before = self._settle()
        action()
        return self._settle() == before

    def let_pause(self, times):
        before = self.stop.pauses
        until(lambda: self.stop.pauses >= before + times)

    def _settle(self):
        """Returns the count once all that has been done so far is in it."""
        polls = isinstance(self._review.source, PlainSource)
        while not (self._polls_quietly() if polls else self._sees_a_mark()):
            pass
        return self.count

    def _polls_quietly(self):
        before = self.count
        self.let_pause(2)
        return self.count == before

    def _sees_a_mark(self):
        """Events come in order, so this makes one that is never reported, and waits for it.

        It is missed if the source is just setting up its watch again.
        """
        folder = Repo(self._review.root).git("rev-parse", "--absolute-git-dir")
        mark, first = Path(folder, uuid4().hex), len(self._batches)
        mark.touch()

        def is_seen():
            return any(mark.name in batch for batch in self._batches[first:])

        until(lambda: is_seen() or len(self._batches) > first + 3)
        return is_seen()


@contextmanager
def watched(review):
    signals = Signals(review)

    def run():
        for _ in review.source.watch(signals.stop):
            signals.count += 1

    thread = threading.Thread(target=run, daemon=True)
    with patch("watchfiles.watch", signals.noting(watchfiles.watch)):
        thread.start()
        try:
            until(lambda: signals.count)
            yield signals
        finally:
            signals.stop.set()
            thread.join(PATIENCE)
    assert not thread.is_alive()


def messages(review):
    return [commit.message for commit in review.source.commits()]
