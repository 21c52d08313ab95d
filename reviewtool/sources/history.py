"""Reads files and renames from any commit of the repository."""

from collections.abc import Collection

from reviewtool.base import limits
from reviewtool.diff.change import Text
from reviewtool.diff.patch.hunks import text_of
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.git import Git, GitError, display_path, literal, split_z

# Past this many paths, it is faster to list the whole tree than to pass each path.
_NAMED_PATHS = 500


class CommitReader:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._blobs = Blobs(git)

    def entries(self, commit: str, paths: Collection[str]) -> dict[str, str] | None:
        """Maps each of `paths` in `commit` to "MODE OBJECT_ID". None if git cannot list them."""
        if not paths:
            return {}
        # A non-ASCII path's real bytes may not be UTF-8, so list the whole tree to find it.
        can_name = len(paths) <= _NAMED_PATHS and all(path.isascii() for path in paths)
        try:
            output = self._git.run("ls-tree", "-rz", commit, "--", *literal(paths) * can_name)
        except GitError:
            return None
        rows = (row.replace("\t", " ", 1).split(" ", 3) for row in split_z(output))
        return {
            display_path(path): f"{mode} {id}"
            for mode, _, id, path in rows
            if display_path(path) in paths
        }

    def texts(self, commit: str, paths: Collection[str]) -> dict[str, Text]:
        """Returns the content in `commit` of each of `paths` that is a text file there."""
        files = (self.entries(commit, paths) or {}).items()
        data = ((path, self._blobs.read(x.split()[1], limits.FILE_BYTES)) for path, x in files)
        return {path: text for path, each in data if (text := text_of(each))}

    def renames(self, old: str, new: str) -> dict[str, str]:
        """Maps old paths to new paths, for the files renamed between two commits."""
        options = ("-r", "-z", "-M", "-l1000", "--diff-filter=R", "--name-status")
        try:
            output = self._git.run("diff-tree", *options, old, new)
        except GitError:
            return {}
        fields = list(map(display_path, split_z(output)))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def read(self, id: str) -> bytes | None:
        return self._blobs.read(id, limits.IMAGE_BYTES) if id.isalnum() else None
