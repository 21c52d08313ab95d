"""Reads files of the repository's commits that are outside a change."""

from collections.abc import Collection

from reviewtool.base import limits
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.diffing.changed_files import shown
from reviewtool.sources.git import Git, GitError, literal, split_z

# With more paths than this, naming them costs more than listing the whole tree.
_NAMED_PATHS = 500


class History:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._blobs = Blobs(git)

    def entries(self, commit: str, paths: Collection[str]) -> dict[str, str] | None:
        """The "MODE ID" of those of the paths that it has. None if git no longer has it."""
        if not paths:
            return {}
        # A name that is not UTF-8 is spelled otherwise in git.
        can_name = len(paths) <= _NAMED_PATHS and all(path.isascii() for path in paths)
        try:
            output = self._git.run("ls-tree", "-rz", commit, "--", *literal(paths) * can_name)
        except GitError:
            return None
        rows = (row.replace("\t", " ", 1).split(" ", 3) for row in split_z(output))
        return {shown(path): f"{mode} {id}" for mode, _, id, path in rows if shown(path) in paths}

    def renames(self, old: str, new: str) -> dict[str, str]:
        """Each renamed file's new path, by its old one."""
        options = ("-r", "-z", "-M", "-l1000", "--diff-filter=R", "--name-status")
        try:
            fields = list(map(shown, split_z(self._git.run("diff-tree", *options, old, new))))
        except GitError:
            return {}
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def read(self, id: str) -> bytes | None:
        return self._blobs.read(id, limits.IMAGE_BYTES) if id.isalnum() else None
