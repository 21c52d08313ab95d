"""Writes the warnings about edits on disk that the review's diff does not show."""

import os
import re
import stat
from collections.abc import Sequence

from reviewtool.sources.diffing.changed_files import FileListing
from reviewtool.sources.disk import is_private
from reviewtool.sources.git import Git, GitError, display_path, literal, split_z, status_of

_LISTED = 5


def submodule_edits(git: Git, path: str, names: list[str]) -> tuple[str, object]:
    """Returns a warning that lists a submodule's uncommitted files, and a fingerprint of them."""
    statuses = (status_of(git, f"{path}/{name}") for name in names)
    note = (
        f"Its uncommitted changes are not shown here: {_some(names)}. "
        f"Run reviewtool in {display_path(path)} to review them"
    )
    return note, (names, [status and (status.st_size, status.st_mtime_ns) for status in statuses])


def flagged_notice(listing: FileListing) -> str | None:
    """A warning if files marked assume-unchanged or skip-worktree have been edited."""
    statuses = {path: status_of(listing.git, path) for path in listing.flagged}
    paths = [path for path, each in statuses.items() if each and stat.S_ISREG(each.st_mode)]
    paths = [path for path in paths if not re.search(r'^"|[\r\n]', path)]
    if not paths:
        return None
    try:
        lines = os.fsencode("".join(f"{path}\n" for path in paths))
        ids = listing.git.run("hash-object", "--stdin-paths", stdin=lines).decode().split()
    except GitError:
        ids = [""] * len(paths)
    edited = [path for path, id in zip(paths, ids, strict=True) if id != listing.flagged[path]]
    notice = (
        f"Edits to {_some(edited)} are not shown, because git was told to pass over them. "
        "`git update-index --no-assume-unchanged FILE`, or `--no-skip-worktree`, undoes that."
    )
    return notice if edited else None


def unstaged_remark(listing: FileListing) -> str | None:
    """In a review of staged changes, a note that lists the files with unstaged edits."""
    if listing.comparison.new_side != "index":
        return None
    options = ("-z", "--modified", "--others", "--exclude-standard")
    output = listing.git.run("ls-files", *options, "--", *literal(listing.paths))
    paths = [path for path in dict.fromkeys(split_z(output)) if not is_private(path)]
    return f"Not staged, and so not shown: edits to {_some(paths)}." if paths else None


def _some(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _LISTED:,} more" if len(paths) > _LISTED else ""
    return ", ".join(map(display_path, paths[:_LISTED])) + more
