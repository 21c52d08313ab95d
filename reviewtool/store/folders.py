"""Locates, creates, moves and locks a worktree's `.reviewtool/` and the review folders in it."""

import errno
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reviewtool.base.no_follow import read_no_follow
from reviewtool.store.durable import (
    StoreError,
    append_lines,
    explained,
    make_folder,
    read_file,
    replace_file,
)
from reviewtool.store.locks import holding

STORE_NAME = ".reviewtool"
META_NAME = "review.json"
# The file that caches a pull request's comment threads, and the folder of copies of the source
# files that they comment on. Both are kept under the user's home, never in the worktree.
PULL_REQUEST_NAME, THREAD_SNAPSHOTS = "pull-request.json", "thread-snapshots"
SERVER_LOCK = "server.lock"
# A sandboxed agent may be able to write only in a subfolder, so .reviewtool/ can be moved there.
# This file, left in ROOT/.reviewtool/, then names that subfolder.
_MOVED_TO = "moved-to"
_NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)
_LOCK_SECONDS = 30


def store_folder(root: Path) -> Path:
    """Returns a worktree's `.reviewtool/`, which is at its root unless `move_store` moved it."""
    with suppress(OSError):
        holder = root / os.fsdecode(read_no_follow(f"{root}/{STORE_NAME}/{_MOVED_TO}", 4096))
        # An agent can write the moved-to file, so ignore a path outside this worktree or in .git.
        is_plain = holder.is_dir() and str(holder) == os.path.realpath(holder)
        is_in_git = f"{holder}/".lower().startswith(f"{root}/.git/".lower())
        if is_plain and not is_in_git and _top_of(holder) == root:
            return holder / STORE_NAME
    return root / STORE_NAME


def worktree_of(holder: Path) -> Path:
    """Returns the root of the worktree whose `.reviewtool/` is in the folder `holder`."""
    root = _top_of(holder)
    return root if root and store_folder(root).parent == holder else holder


def move_store(holder: Path) -> bool:
    """Moves a worktree's `.reviewtool/` into its subfolder `holder`. False if nothing changes.

    The sandbox of an agent that was started in a subfolder lets it write only there.
    """
    root, new = _top_of(holder), holder / STORE_NAME
    if root is None or root == holder or store_folder(root) == new:
        return False
    require_plain_folder(root / STORE_NAME)
    require_plain_folder(new)
    if not new.exists():
        with explained(new):
            make_store_folder(root).rename(new)
    make_folder(root / STORE_NAME)
    ignore_in_git(root / STORE_NAME)
    replace_file(root / STORE_NAME / _MOVED_TO, os.fsencode(holder.relative_to(root)))
    return True


def _top_of(folder: Path) -> Path | None:
    """Returns the nearest worktree root. An empty `.git`, as a sandbox may mount, is not one."""
    for up in (folder, *folder.parents):
        if ((git := up / ".git").is_file() and git.stat().st_size) or (git / "HEAD").exists():
            return up
    return None


def reviews_folder(root: Path) -> Path:
    """Returns the folder of a worktree's reviews. Raises StoreError if it is behind a symlink."""
    folder = store_folder(root) / "reviews"
    for path in (root / STORE_NAME, folder.parent, folder):
        require_plain_folder(path)
    return folder


def review_path(root: Path, id: str) -> Path:
    """Returns ROOT/.reviewtool/reviews/ID. It names a review, whose files may be elsewhere."""
    return root / STORE_NAME / "reviews" / id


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
    """Creates the worktree's `.reviewtool/`, with a .gitignore that hides all of it from git."""
    folder = reviews_folder(root).parent
    make_folder(folder)
    ignore_in_git(folder)
    return folder


def ignore_in_git(folder: Path) -> None:
    if not read_file(folder / ".gitignore"):
        # Append, since an atomic write uses a temporary file that a concurrent `git add` may stage.
        append_lines(folder / ".gitignore", b"*\n")


def review_folders(root: Path) -> list[Path]:
    metas = sorted(reviews_folder(root).glob(f"*/{META_NAME}"))
    return [meta.parent for meta in metas if not meta.parent.is_symlink()]


def slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", name).strip("-.")[:60] or "review"


def free_review_id(root: Path, name: str, elsewhere: Iterable[str]) -> str:
    """Returns the first of NAME, NAME-2, ... that is in neither the worktree nor `elsewhere`."""
    stem = slug(name)
    taken = {id.lower() for id in (*elsewhere, *(each.name for each in review_folders(root)))}
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    id = next(id for id in candidates if id.lower() not in taken)
    require_plain_folder(reviews_folder(root) / id)
    return id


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
    """Holds each folder's write lock. Skips read-only folders, where nothing can be written."""
    with ExitStack() as held:
        for folder in dict.fromkeys(folders):
            try:
                held.enter_context(locked(folder / "write.lock"))
            except StoreError as error:
                if getattr(error.__cause__, "errno", None) not in _NOT_ALLOWED:
                    raise
        yield
