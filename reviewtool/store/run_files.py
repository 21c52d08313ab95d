"""Finds the files of `reviewtool run` results, and backs them up in the user's data folder."""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from reviewtool.base import limits
from reviewtool.base.no_follow import read_no_follow
from reviewtool.store.durable import StoreError, add_file
from reviewtool.store.places import run_folders

_NAME = re.compile(r"r(\d{1,9})-([0-9a-f]{12})\.json")


def name_of(id: str, data: bytes) -> str:
    return f"{id}-{sha256(data).hexdigest()[:12]}.json"


def number_of(name: str) -> int:
    return int(name[1:].partition("-")[0])


def safe_folders(root: Path) -> list[Path]:
    """The folders of `reviewtool run` results: the worktree's (unless symlinked) and its backup."""
    own, kept = run_folders(root)
    return [kept] if own.is_symlink() or own.parent.is_symlink() else [own, kept]


def files_of_runs(folders: list[Path]) -> dict[str, Path]:
    """Returns `reviewtool run` result files by name, in id order. Later folders take priority."""
    files: dict[str, Path] = {}
    for folder in folders:
        with suppress(OSError):
            files |= {p.name: p for p in folder.iterdir() if _NAME.fullmatch(p.name)}
    return dict(sorted(files.items(), key=lambda each: number_of(each[0])))


def back_up_runs(root: Path) -> None:
    """Backs up new `reviewtool run` results. A copy that fails is retried on the next call."""
    folders = safe_folders(root)
    kept = folders[-1]
    for name, path in list(files_of_runs(folders).items())[-limits.RUNS :]:
        if path.parent != kept:
            with suppress(OSError, StoreError):
                # Omit `parents`, to fail if the worktree has no review: `reviewtool forget` deletes
                # backups along with reviews, so nothing would ever delete these.
                kept.mkdir(mode=0o700, exist_ok=True)
                data = read_no_follow(path, limits.IMAGE_BYTES)
                if name == name_of(name.partition("-")[0], data):  # skip a damaged file
                    add_file(kept / name, data, durable=True)
