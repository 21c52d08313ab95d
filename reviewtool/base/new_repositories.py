"""Remembers the folders that had no `.git` when a coding agent started in them.

A sandboxed agent could create a repository there, with a git config that names a program to run.
So agent hooks and MCP tools refuse such a repository until `reviewtool serve` is run on it outside
the sandbox. A hook imports this module on every user prompt, so it avoids the slow `pathlib`.
"""

import os
import time

from reviewtool.base.user_words import hooks_folder

_KEPT_SECONDS = 30 * 24 * 3600


def note_if_no_repository(folder: str) -> None:
    if not os.path.lexists(f"{folder}/.git"):
        distrust_repository(folder)


def distrust_repository(root: str) -> None:
    usual = os.umask(0o077)
    try:
        os.makedirs(_marker(root), exist_ok=True)
        os.utime(_marker(root))
    finally:
        os.umask(usual)


def is_new_repository(root: str) -> bool:
    return os.path.isdir(_marker(root)) and os.path.lexists(f"{root}/.git")


def trust_repository(root: str) -> None:
    if is_new_repository(root):
        os.rmdir(_marker(root))


def forget_removed_folders() -> None:
    """Stop distrusting temporary folders that were deleted and that no agent has used for a month.

    Other missing folders stay distrusted, since they may only be on an unplugged disk.
    """
    from contextlib import suppress
    from tempfile import gettempdir

    markers = f"{hooks_folder()}/no-repository"
    for temporary in {os.path.realpath(each) for each in (gettempdir(), "/tmp")}:
        for path, _, _ in os.walk(markers + temporary, topdown=False):
            folder = path.removeprefix(markers).removesuffix("/.git")
            with suppress(OSError):  # rmdir fails, as intended, on a folder that is not empty
                age = time.time() - os.stat(path).st_mtime
                is_recent = path.endswith("/.git") and age < _KEPT_SECONDS
                if not (is_recent or os.path.lexists(folder)):
                    os.rmdir(path)


def _marker(folder: str) -> str:
    return f"{hooks_folder()}/no-repository{folder}/.git"
