"""Remembers the folders that had no `.git` when a coding agent started in them.

A sandboxed agent could create a repository there, with a git config that names a program to run.
So agent hooks and MCP tools refuse such a repository until `reviewtool serve` is run on it outside
the sandbox. A hook imports this module on every user prompt, so it avoids the slow `pathlib`.
"""

import os

from reviewtool.base.user_words import hooks_folder


def note_if_no_repository(folder: str) -> None:
    if not os.path.lexists(f"{folder}/.git"):
        distrust_repository(folder)


def distrust_repository(root: str) -> None:
    usual = os.umask(0o077)
    try:
        os.makedirs(_marker(root), exist_ok=True)
    finally:
        os.umask(usual)


def is_new_repository(root: str) -> bool:
    return os.path.isdir(_marker(root)) and os.path.lexists(f"{root}/.git")


def trust_repository(root: str) -> None:
    if is_new_repository(root):
        os.rmdir(_marker(root))


def _marker(folder: str) -> str:
    return f"{hooks_folder()}/no-repository{folder}/.git"
