"""`.reviewtool/` and the review folders in it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewtool.store.durable import StoreError, append_lines, make_folder, read_file
from reviewtool.store.locks import holding

STORE_NAME = ".reviewtool"
META_NAME = "review.json"
_LOCK_SECONDS = 30


def reviews_folder(root: Path) -> Path:
    """Where the reviews are, or will be. Creates nothing."""
    folder = root / STORE_NAME / "reviews"
    for path in (folder.parent, folder):
        require_plain_folder(path)
    return folder


def require_plain_folder(path: Path) -> None:
    """It need not exist yet."""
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
        # In place, since a commit made meanwhile would pick up a temporary file.
        append_lines(folder / ".gitignore", b"*\n")


def review_folders(root: Path) -> list[Path]:
    metas = sorted(reviews_folder(root).glob(f"*/{META_NAME}"))
    return [meta.parent for meta in metas if not meta.parent.is_symlink()]


def slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", name).strip("-.")[:60] or "review"


def free_review_folder(root: Path, name: str, elsewhere: Iterable[str]) -> Path:
    """A folder that no review has, named after a branch or target: main, main-2, ..."""
    stem = slug(name)
    taken = {id.lower() for id in (*elsewhere, *(each.name for each in review_folders(root)))}
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    folder = reviews_folder(root) / next(id for id in candidates if id.lower() not in taken)
    require_plain_folder(folder)
    return folder


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps out other processes and threads. The system frees it if the holder dies."""
    busy = StoreError(
        f"Another reviewtool has held {path} for {_LOCK_SECONDS} s. Try again, or end it."
    )
    with holding(path, _LOCK_SECONDS, busy):
        yield
