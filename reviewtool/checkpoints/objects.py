"""Reads and writes git objects in a temporary repository that can read a review's git packs."""

import os
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha1
from pathlib import Path

from reviewtool.base import limits
from reviewtool.checkpoints.checkpoint import Tree
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.git import GitError
from reviewtool.sources.scratch import ScratchGit

# These arguments make `git fast-import` write packs and never loose objects. Otherwise
# `pack-objects --local` would fail to skip the objects that the review has already saved.
_IMPORT = (
    *("-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1"),
    *("fast-import", "--quiet", "--force", "--done"),
)


def blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class Objects:
    def __init__(self) -> None:
        self.git = ScratchGit()
        self.blobs = Blobs(self.git)
        self._unwritten: dict[str, bytes] = {}

    def borrow(self, folders: Sequence[Path]) -> None:
        lines = b"".join(os.fsencode(each) + b"\n" for each in folders if each.is_dir())
        path = self.git.root / "objects/info/alternates"
        if not path.exists() or path.read_bytes() != lines:
            path.write_bytes(lines)
            self.blobs.close()  # restart git, which reads the alternates file only once

    def add(self, data: bytes) -> str:
        """Queues a blob to be written with the next commit, and returns its id."""
        self._unwritten[id := blob_id(data)] = data
        return id

    def read(self, entry: str) -> bytes | None:
        id = entry.partition(" ")[2]
        data = self._unwritten.get(id)
        return self.blobs.read(id, limits.PATCH_BYTES) if data is None else data

    def commit(self, trees: Sequence[Tree], *, on_first: bool = False) -> list[str]:
        """Writes a commit for each tree. With `on_first`, the first is the parent of the others."""
        stream = [b"blob\ndata %d\n%s\n" % (len(data), data) for data in self._unwritten.values()]
        for mark, tree in enumerate(trees, 1):
            stream += _commit(tree, mark, parent=1 if on_first and mark > 1 else None)
        ids = self.git.run(*_IMPORT, stdin=b"".join([*stream, b"done\n"])).decode().split()
        self._unwritten.clear()
        return ids

    def files(self, commit: str) -> Tree | None:
        """Returns each file's "MODE ID" by path. None if the commit or any blob is missing."""
        try:
            output = self.git.run("ls-tree", "-rz", "--long", commit)
        except GitError:
            return None
        pairs = (row.split("\t", 1) for row in output.decode(errors="replace").split("\0")[:-1])
        rows = [(*fields.split(), path) for fields, path in pairs]
        if any(size == "BAD" for *_, size, _ in rows):
            return None
        return {path: f"{mode} {id}" for mode, _, id, _, path in rows}

    def pack(self, commits: Sequence[str]) -> Mapping[str, bytes]:
        """Packs the commits' objects that are not yet saved. Returns the .pack and .idx files."""
        options = ("-q", "--revs", "--local", "--non-empty", "--delta-base-offset", "--window=0")
        prefix, wanted = self.git.root / "pack", "".join(f"{id}\n" for id in commits).encode()
        name = self.git.run("pack-objects", *options, str(prefix), stdin=wanted).decode().strip()
        # The .idx goes last, since git takes it as the sign of a complete pack.
        paths = [Path(f"{prefix}-{name}.{suffix}") for suffix in ("pack", "idx") if name]
        files = {path.name: path.read_bytes() for path in paths}
        for path in paths:
            path.unlink()
        return files


def _commit(tree: Tree, mark: int, parent: int | None) -> Iterator[bytes]:
    """Yields `git fast-import` commands. Author and date are fixed, so the id is reproducible."""
    yield b"reset refs/heads/last\ncommit refs/heads/last\nmark :%d\n" % mark
    yield b"committer reviewtool <> 0 +0000\ndata 0\n"
    if parent:
        yield b"from :%d\ndeleteall\n" % parent
    for path, entry in tree.items():
        quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        yield f'M {entry} "{quoted}"\n'.encode(errors="replace")
    yield b"\nget-mark :%d\n" % mark
