"""Finds uncommitted work in submodules without obeying their config.

Git would run `git status` in each submodule, which runs any filter that the submodule's config
names. A sandboxed agent can write that config, and reviewtool's server runs outside the sandbox.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, GitError, split_z
from reviewtool.sources.scratch import ScratchGit

# The settings that are safe to copy: they affect how files compare, and run no program.
_HARMLESS = r"^core\.(autocrlf|eol|filemode|ignorecase|precomposeunicode|symlinks)$"


class Dirty(Struct, frozen=True):
    head: str
    paths: list[str]  # the files with uncommitted edits, relative to the submodule's root


def dirty_submodules(
    root: Path, paths: Iterable[str], *, untracked: bool
) -> tuple[dict[str, Dirty], str | None]:
    """The submodules with uncommitted work, and git's error if one could not be checked."""
    found, git_error = {}, None
    for path in paths:
        try:
            if (dirty := _look_into(root / path, untracked)).paths:
                found[path] = dirty
        except GitError as error:
            git_error = f"{error.cause}, in submodule {path}"
    return found, git_error


def gitlinks_in(staged_rows: bytes) -> list[str]:
    """The paths of the submodules in the output of `ls-files -z -v --stage`."""
    rows = (b"\0" + staged_rows).split(b"\0H 160000 ")[1:]
    return [os.fsdecode(row.partition(b"\0")[0].partition(b"\t")[2]) for row in rows]


def _look_into(tree: Path, untracked: bool) -> Dirty:
    if tree.resolve() != tree or not os.path.lexists(tree / ".git"):
        return Dirty("", [])
    git = _Unconfigured(tree)
    options = ("--no-renames", "--ignore-submodules=dirty", "-unormal" if untracked else "-uno")
    paths = [row[3:] for row in split_z(git.run("status", "--porcelain", "-z", *options))]
    if (tree / ".gitmodules").exists():
        inner = gitlinks_in(git.run("ls-files", "-z", "-v", "--stage"))
        paths += [p for p in inner if p not in paths and _look_into(tree / p, untracked).paths]
    return Dirty(git.head, paths)


class _Unconfigured(ScratchGit):
    """Runs git on a repository's files, index and objects, while ignoring its local config."""

    def __init__(self, tree: Path) -> None:
        super().__init__()
        real = Git(tree)
        asked = ("--git-dir", "--git-common-dir", "--show-object-format", "HEAD")
        layout = os.fsdecode(real.run("--git-dir=.git", "rev-parse", *asked))
        folder, common, hash_name, self.head = layout.split("\n")[:4]
        self._places = {
            "GIT_DIR": str(self.root),
            "GIT_WORK_TREE": str(tree),
            "GIT_INDEX_FILE": str(tree / folder / "index"),
            "GIT_OBJECT_DIRECTORY": str(tree / common / "objects"),
        }
        config = "[core]\nrepositoryFormatVersion = 1\n"
        for setting in real.lines("config", "--get-regexp", _HARMLESS):
            name, _, value = setting.removeprefix("core.").partition(" ")
            config += f"{name} = {value}\n" if name.isalpha() and value.isalnum() else ""
        (self.root / "config").write_text(f"{config}[extensions]\nobjectFormat = {hash_name}\n")
        (self.root / "HEAD").write_text(f"{self.head}\n")
        excluded = Disk(tree / common).read("info/exclude", limits.FILE_BYTES)
        (self.root / "info/exclude").write_bytes(excluded or b"")
        self.root = tree

    def environment(self) -> dict[str, str]:
        return Git.environment(self) | self._places
