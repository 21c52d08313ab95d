"""Detects cases where git would find a different project from the one that the user is in."""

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
    """The other tool's workspace that holds `start`. None if git also tracks those files."""
    for folder in (start, *start.parents):
        if folder == git_root:
            break
        for marker, tool in _TOOLS.items():
            if os.path.lexists(folder / marker):
                is_tracked = git_root and Git(folder).ask("ls-files", "--", *literal(["."]))
                return None if is_tracked else Workspace(folder, *tool)
    return None


def refuse_other_git_dir(root: Path | None) -> None:
    """Raises if GIT_DIR or GIT_WORK_TREE names another repository, since we ignore them."""
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        if value := os.environ.get(name):
            if root and (root / ".git").exists():
                own = Git(root).folder if name == "GIT_DIR" else root
                # In a git hook, they are relative to the root.
                if own.resolve() in (Path(value).resolve(), (root / value).resolve()):
                    continue
            raise BadInput(
                f"{name} is set to {value}, which reviewtool does not follow. Unset it to review "
                "the repository that this folder is in, or review that one's change with "
                "`git diff HEAD | reviewtool --patch -`."
            )
