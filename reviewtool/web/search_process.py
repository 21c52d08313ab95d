"""Searches a very large change for moved code and risky edits in a child process.

In a thread, the search would slow the page, and Python would never return the memory it used.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator
from contextlib import suppress

from reviewtool.diff.change import Change
from reviewtool.diff.moves.finder import cache_moves, find_moves
from reviewtool.leads import finder
from reviewtool.review.review import Review
from reviewtool.store.store import Store


def search_in_child(store: Store, change: Change) -> Generator[None, None, None]:
    """Finds moved code, yields, then finds risky edits, in a child process. Caches both results.

    If the files have changed by the time the child reads them, nothing is cached.
    """
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd="/") as process,
    ):
        assert process.stdin and process.stdout
        folders = store.places.path, store.places.data
        pickle.dump((*folders, _versions(change), finder.export_cache(change)), process.stdin)
        process.stdin.flush()
        cache_moves(change, pickle.load(process.stdout))
        yield
        finder.import_cache(change, pickle.load(process.stdout))


def _versions(change: Change) -> list[tuple[str, str]]:
    return [(file.path, file.version) for file in change.files]


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def _main() -> None:
    copy, data, versions, notes = pickle.load(sys.stdin.buffer)
    store = Store(copy, data=data)
    change = Review(store.places.root, store).change()
    if _versions(change) != versions:
        return
    threading.Thread(target=_end_with_parent, daemon=True).start()
    finder.import_cache(change, notes)
    pickle.dump(find_moves(change), sys.stdout.buffer)
    sys.stdout.flush()
    finder.search(change, None)
    pickle.dump(finder.export_cache(change), sys.stdout.buffer)


if __name__ == "__main__":
    _main()
