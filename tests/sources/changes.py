"""Opens reviews and sums up changes, for the tests of sources."""

import os
import queue
import threading
from contextlib import contextmanager

from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.presence import ServerInfo, record_server, serving
from tests.support.repo import Repo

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
    with serving(review.store):
        record_server(review.store, ServerInfo(os.getpid(), "127.0.0.1", 1, started_at))
        yield


class Signals:
    def __init__(self):
        self.queue = queue.Queue()

    def settle(self):
        """Returns how many came before it fell quiet."""
        count = 0
        try:
            while True:
                self.queue.get(timeout=0.35)
                count += 1
        except queue.Empty:
            return count

    def follow(self, action):
        self.settle()
        action()
        return self.queue.get(timeout=10)


@contextmanager
def watched(review):
    signals, stop = Signals(), threading.Event()

    def run():
        for _ in review.source.watch(stop):
            signals.queue.put(True)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        signals.queue.get(timeout=10)
        yield signals
    finally:
        stop.set()
        thread.join(1)
    assert not thread.is_alive()


def messages(review):
    return [commit.message for commit in review.source.commits()]
