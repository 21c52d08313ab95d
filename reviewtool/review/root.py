"""Finds a review's root folder: the git repository's root, or the folder of a patch or file."""

import os
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources.git import Git, GitError, repository_root
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.sources.workspaces import other_workspace, refuse_other_git_dir
from reviewtool.store.data_folder import ids_for
from reviewtool.store.folders import STORE_NAME, reviews_folder


def find_root(start: Path) -> Path:
    if root := root_or_none(start):
        return root
    _refuse_if_elsewhere(start.resolve(), None)
    raise BadInput(
        f"{start.resolve()} is not in a git repository. Run reviewtool inside one, "
        "review a patch with `reviewtool --patch FILE`, or a file or folder with "
        "`reviewtool --plain PATH`."
    )


def root_for(options: TargetOptions, start: Path, found: Path | None) -> Path:
    if options.plain:
        # Outside git, use `start` and not a parent folder, so unrelated documents share no storage.
        return found if found and (found / ".git").exists() else start.resolve()
    if options.patch is not None:
        return found or start.resolve()
    if options.rev and not (found and (found / ".git").exists()):
        _refuse_if_elsewhere(start.resolve(), None)
        raise BadInput(
            f"There is no file {options.rev!r:.200}, and {start.resolve()} is not in a git "
            "repository, so it is no revision either. For a folder, use `--plain PATH`."
        )
    return found or find_root(start)


def root_or_none(start: Path) -> Path | None:
    if not start.is_dir():
        raise BadInput(f"{start} is not a folder. Name one with -C.")
    start = start.resolve()
    try:
        root = repository_root(start)
    except GitError:
        raise
    except ReviewError:  # git is not installed, which is allowed outside a repository
        if any((folder / ".git").exists() for folder in (start, *start.parents)):
            raise
        root = None
    workspace = other_workspace(start, root)
    if root is None or workspace:
        inside = (
            up
            for up in (start, *start.parents)
            if not workspace or up not in workspace.root.parents
        )
        holders = (up for up in inside if os.path.lexists(up / STORE_NAME) or ids_for(up))
        return next(holders, None)
    store = reviews_folder(root).parent.relative_to(root)  # raises if `.reviewtool` is a symlink
    for name in dict.fromkeys((STORE_NAME, str(store))):
        if Git(root).run("ls-files", "-z", "--", f":(icase,literal){name}"):
            raise ReviewError(
                f"This repository tracks {name}, so whoever wrote it could put words in your "
                f"review and orders in your agent's queue. Remove it with `git rm -r {name}`."
            )
    return root


def require_repository(root: Path) -> None:
    git_root = root if (root / ".git").exists() else repository_root(root)
    _refuse_if_elsewhere(root, git_root)
    if git_root is None:
        raise BadInput(
            f"{root} is not in a git repository. Review a patch with `reviewtool --patch FILE`, "
            "a file or folder with `--plain PATH`, or reopen a review with `--review ID`."
        )


def _refuse_if_elsewhere(start: Path, git_root: Path | None) -> None:
    refuse_other_git_dir(git_root)
    if workspace := other_workspace(start, git_root):
        raise workspace.refusal()
