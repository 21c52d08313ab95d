"""Merges and reverts commits without a checkout. It writes only objects that no ref points to.

The functions need `git merge-tree --write-tree`, so they return None before git 2.38.
"""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from reviewtool.sources.git import SPARE_REPOSITORIES, Git, GitError, join_z, split_z
from reviewtool.sources.scratch import ScratchGit

# The end of each temporary commit object. Its author and date are fixed, so that repeating a merge
# adds no new objects.
_SIGNED = "author reviewtool <> 0 +0000\ncommitter reviewtool <> 0 +0000\n\nThe base of a review\n"


def _allow_new_objects(git: Git) -> None:
    """If .git is read-only, as in Codex's sandbox, sends new git objects to a temporary folder."""
    objects = git.common_folder / "objects"
    if git.root not in SPARE_REPOSITORIES and not os.access(objects, os.W_OK):
        SPARE_REPOSITORIES[git.root] = spare = ScratchGit()
        (spare.root / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")


def merged_tree(git: Git, commits: Sequence[str], *, may_conflict: bool) -> str | None:
    """Merges `commits` into a tree. A conflict gives None, or markers if `may_conflict`."""
    _allow_new_objects(git)
    merged = commits[0]
    try:
        for commit in commits[1:]:
            tree, conflicts = _merge(git, merged, commit)
            if conflicts and not may_conflict:
                return None
            merged = _commit(git, tree, merged, commit)
        return _tree_of(git, merged)
    except GitError:
        return None


def reverted(git: Git, tip: str, ranges: Sequence[tuple[str | None, str]]) -> str | None:
    """Returns a child of `tip` that undoes each (parent, last commit) range, in the given order.

    If undoing a range conflicts in a file, that whole file goes back to how the parent had it.
    """
    _allow_new_objects(git)
    try:
        tree = _tree_of(git, tip)
        for parent, last in ranges:
            before = _tree_of(git, parent) if parent else git.object_id("tree")
            tree, conflicts = _merge(git, _commit(git, tree, last), _commit(git, before, last))
            tree = _with_second_side(git, tree, conflicts) if conflicts else tree
        return _commit(git, tree, tip)
    except GitError:
        return None


def _merge(git: Git, one: str, other: str) -> tuple[str, list[str]]:
    """Returns the merged tree, and "MODE ID STAGE<tab>PATH" for each side of a conflicted file."""
    options = ("--write-tree", "-z", "--no-messages")
    if not (fields := split_z(git.run("merge-tree", *options, one, other, ok=(0, 1)))):
        raise GitError(git.root, "the commits could not be merged")
    return fields[0], list(filter(None, fields[1:]))


def _with_second_side(git: Git, tree: str, conflicts: list[str]) -> str:
    rows = [row.split("\t", 1) for row in conflicts]
    removed = [f"0 {'0' * len(tree)}\t{path}" for _, path in rows]
    added = [f"{entry[:-2]}\t{path}" for entry, path in rows if entry.endswith(" 3")]
    with tempfile.TemporaryDirectory(prefix="reviewtool-") as folder:
        private = git.with_index(Path(folder, "index"))
        private.run("read-tree", tree)
        private.run("update-index", "-z", "--index-info", stdin=join_z([*removed, *added]))
        return private.run("write-tree", "--missing-ok").decode().strip()


def _tree_of(git: Git, commit: str) -> str:
    return git.run("rev-parse", f"{commit}^{{tree}}").decode().strip()


def _commit(git: Git, tree: str, *parents: str) -> str:
    text = "".join([f"tree {tree}\n", *(f"parent {parent}\n" for parent in parents), _SIGNED])
    return git.run("hash-object", "-tcommit", "-w", "--stdin", stdin=text.encode()).decode().strip()
