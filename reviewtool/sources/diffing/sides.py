"""Reads a file's old or new content as it would be checked out, through Git LFS or a filter."""

import re
from functools import cached_property
from pathlib import Path

from reviewtool.base import limits
from reviewtool.diff.change import Side
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.diffing.changed_files import FileEntry
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, GitError, split_z, status_of

LFS = "lfs"
POINTER_START = b"version https://git-lfs.github.com/spec/v1"
_POINTER = re.compile(
    re.escape(POINTER_START)
    + rb"\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*"
)


class Unavailable(Exception):
    """A file's old or new content cannot be read. The message tells the reviewer why."""


class TooLarge(Unavailable):
    def __init__(self, size: int) -> None:
        self.size = size


class Sides:
    def __init__(self, git: Git, blobs: Blobs, *, new_on_disk: bool) -> None:
        self._git = git
        self._blobs = blobs
        self._disk = Disk(git.root)
        self._new_on_disk = new_on_disk

    def read(self, entry: FileEntry, side: Side, limit: int, filter: str | None = None) -> bytes:
        """Reads the file's old or new bytes through git's `filter`. Never downloads an LFS file."""
        id = entry.old_id if side == "old" else entry.new_id
        if side == "new" and self._new_on_disk:
            data = self._from_disk(entry, limit, as_stored=filter is None)
        elif filter and filter != LFS:
            data = self._smudged(id, (entry.old_path if side == "old" else None) or entry.path)
        elif (stored := self._blobs.read(id, limit)) is not None:
            data = stored
        elif size := self._blobs.sizes([id]).get(id):
            raise TooLarge(size)
        else:
            raise Unavailable(f"git does not have its {side} side, object {id[:7]}")
        if filter == LFS and (pointer := _POINTER.fullmatch(data)):
            return self._from_lfs(pointer[1].decode(), int(pointer[2]), side, limit)
        if len(data) > limit:
            raise TooLarge(len(data))
        return data

    def find(self, entry: FileEntry, side: Side, limit: int, filter: str | None) -> bytes | None:
        try:
            return self.read(entry, side, limit, filter)
        except Unavailable:
            return None

    def setting(self, key: str) -> str | None:
        """The value of a `filter.*`, `diff.*` or `lfs.*` key in git's config."""
        return self._settings.get(key)

    @cached_property
    def _settings(self) -> dict[str, str]:
        output = self._git.run("config", "-z", "--get-regexp", r"^(filter|diff|lfs)\.", ok=(0, 1))
        return dict(row.partition("\n")[::2] for row in split_z(output))

    def _from_disk(self, entry: FileEntry, limit: int, *, as_stored: bool) -> bytes:
        data = self._disk.read(entry.path, limit)
        if data is None:
            status = status_of(self._git, entry.path)
            if status and status.st_size > limit:
                raise TooLarge(status.st_size)
            raise Unavailable("Not readable")
        if as_stored and b"\r\n" in data[: limits.FILE_BYTES]:
            converted = data.replace(b"\r\n", b"\n")
            return converted if self._git.object_id("blob", converted) == entry.new_id else data
        return data

    def _smudged(self, id: str, path: str) -> bytes:
        try:
            return self._git.run("cat-file", "--filters", f"--path={path}", id)
        except GitError as error:
            raise Unavailable(
                f"It is stored through a filter, which failed: {error.cause}"
            ) from None

    def _from_lfs(self, oid: str, size: int, side: Side, limit: int) -> bytes:
        if size > limit:
            raise TooLarge(size)
        store = self._git.common_folder / Path(self.setting("lfs.storage") or "lfs")
        data = Disk(store).read(f"objects/{oid[:2]}/{oid[2:4]}/{oid}", limit)
        if data is None or len(data) != size:
            raise Unavailable(
                f"Its {side} side is in Git LFS and has not been downloaded. "
                "`git lfs fetch --all` gets it"
            )
        return data
