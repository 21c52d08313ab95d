"""`.reviewtool/` and the review folders in it."""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from reviewtool.store.durable import StoreError, append_lines, make_folder, read_file
from reviewtool.store.locks import holding

STORE_NAME = ".reviewtool"
META_NAME = "review.json"
# In the data folder alone: a pull request's threads, and the files that they were written on.
PULL_REQUEST_NAME, THREAD_SNAPSHOTS = "pull-request.json", "thread-snapshots"
SERVER_LOCK = "server.lock"
_NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)
_LOCK_SECONDS = 30


def reviews_folder(root: Path) -> Path:
    """The path of a worktree's `.reviewtool/reviews`, which may not exist yet."""
    folder = root / STORE_NAME / "reviews"
    for path in (folder.parent, folder):
        require_plain_folder(path)
    return folder


def require_plain_folder(path: Path) -> None:
    """Raises StoreError if the path is a symlink or a file. A missing path is fine."""
    if path.is_symlink():
        raise StoreError(
            f"{path} is a symbolic link, so writing a review could change files elsewhere. "
            "Remove the link."
        )
    if path.exists() and not path.is_dir():
        raise StoreError(f"{path} is not a folder. Move it away.")


def make_store_folder(root: Path) -> Path:
    """Creates `.reviewtool/`, which ignores itself in git."""
    folder = reviews_folder(root).parent
    make_folder(folder)
    ignore_in_git(folder)
    return folder


def ignore_in_git(folder: Path) -> None:
    if not read_file(folder / ".gitignore"):
        # Append and do not replace, since a concurrent commit could pick up the temporary file.
        append_lines(folder / ".gitignore", b"*\n")


def review_folders(root: Path) -> list[Path]:
    metas = sorted(reviews_folder(root).glob(f"*/{META_NAME}"))
    return [meta.parent for meta in metas if not meta.parent.is_symlink()]


def slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", name).strip("-.")[:60] or "review"


def free_review_folder(root: Path, name: str, elsewhere: Iterable[str]) -> Path:
    """An unused folder for a new review, named after its target: main, main-2, ..."""
    stem = slug(name)
    taken = {id.lower() for id in (*elsewhere, *(each.name for each in review_folders(root)))}
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    folder = reviews_folder(root) / next(id for id in candidates if id.lower() not in taken)
    require_plain_folder(folder)
    return folder


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds an exclusive file lock, which the system releases if this process dies."""
    busy = StoreError(
        f"Another reviewtool has held {path} for {_LOCK_SECONDS} s. Try again, or end it."
    )
    with holding(path, _LOCK_SECONDS, busy):
        yield


@contextmanager
def locked_for_writing(folders: Iterable[Path]) -> Iterator[None]:
    """Takes each folder's write lock. A read-only folder is skipped, since writes there fail."""
    with ExitStack() as held:
        for folder in dict.fromkeys(folders):
            try:
                held.enter_context(locked(folder / "write.lock"))
            except StoreError as error:
                if getattr(error.__cause__, "errno", None) not in _NOT_ALLOWED:
                    raise
        yield
