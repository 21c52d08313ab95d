"""Detects when git would find the wrong project, as in a Mercurial checkout or with GIT_DIR set."""

import os
from pathlib import Path

from msgspec import Struct

from reviewtool.base.errors import BadInput
from reviewtool.sources.git import Git, literal

_TOOLS = {
    ".jj": ("jj", "jj diff --git"),
    ".hg": ("Mercurial", "hg diff --git"),
    ".sl": ("Sapling", "sl diff --git"),
    ".svn": ("Subversion", "svn diff"),
    ".bzr": ("Breezy", "brz diff"),
    ".fslckout": ("Fossil", "fossil diff -i -N"),
}


class Workspace(Struct, frozen=True):
    """A checkout of another version-control tool, such as Mercurial."""

    root: Path
    tool: str
    diff_command: str

    def refusal(self) -> BadInput:
        return BadInput(
            f"{self.root} is a {self.tool} workspace, and not a git repository of its own. "
            f"Review its change with `{self.diff_command} | reviewtool --patch -`."
        )


def other_workspace(start: Path, git_root: Path | None) -> Workspace | None:
    """Returns the Mercurial, jj or similar checkout that contains `start`, unless git tracks it."""
    for folder in (start, *start.parents):
        if folder == git_root:
            break
        for marker, tool in _TOOLS.items():
            if os.path.lexists(folder / marker):
                is_tracked = git_root and Git(folder).ask("ls-files", "--", *literal(["."]))
                return None if is_tracked else Workspace(folder, *tool)
    return None


def refuse_other_git_dir(root: Path | None) -> None:
    """Raises BadInput if GIT_DIR or GIT_WORK_TREE names a repository other than `root`."""
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        if value := os.environ.get(name):
            if root and (root / ".git").exists():
                own = Git(root).folder if name == "GIT_DIR" else root
                # In a git hook, GIT_DIR and GIT_WORK_TREE may be relative to the repository's root.
                if own.resolve() in (Path(value).resolve(), (root / value).resolve()):
                    continue
            raise BadInput(
                f"{name} is set to {value}, which reviewtool does not follow. Unset it to review "
                "the repository that this folder is in, or review that one's change with "
                "`git diff HEAD | reviewtool --patch -`."
            )
