"""The whole sides of a repository's changed files."""

from collections.abc import Callable, Hashable, Sequence

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.diff.change import FileDiff, Side, Text
from reviewtool.diff.patch.file_diffs import SUBMODULE_MODE
from reviewtool.diff.patch.hunks import apply_hunks, is_binary, parse_text, shown_text
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.changed_files import Entry
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, literal
from reviewtool.sources.targets.comparison import Comparison

_CACHED_BYTES = 12_000_000
_BYTES_PER_LINE = 60  # what Python spends on a string besides its characters


class TextCache:
    """The sides used most lately, up to a fixed size."""

    def __init__(self) -> None:
        # Both sides of the file in hand stay, however large.
        self._texts: Cache[Hashable, Text] = Cache(_CACHED_BYTES, _size_of, least=2)

    def get(self, key: Hashable, load: Callable[[], Text | None]) -> Text | None:
        text = self._texts.get(key)
        if text is None and (text := load()) is not None:
            self._texts.put(key, text)
        return text


def _size_of(text: Text) -> int:
    return sum(map(len, text.lines)) + _BYTES_PER_LINE * (len(text.lines) + 1)


class RepositoryContents:
    def __init__(
        self,
        git: Git,
        blobs: Blobs,
        texts: TextCache,
        comparison: Comparison,
        entries: dict[str, Entry],
    ) -> None:
        self._git = git
        self._blobs = blobs
        self._texts = texts
        self._comparison = comparison
        self._entries = entries
        self._disk = Disk(git.root)

    @property
    def roots(self) -> Sequence[str]:
        return self._disk.roots

    def text(self, file: FileDiff, side: Side) -> Text | None:
        entry = self._entries.get(file.path)
        if entry is None or not file.has_side(side) or file.content in ("binary", "too-large"):
            return None
        return self._texts.get((file.version, side), lambda: self._load(file, entry, side))

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        entry = self._entries.get(file.path)
        if entry is None or not file.has_side(side) or file.content not in ("text", "binary"):
            return None
        id = entry.old_id if side == "old" else entry.new_id
        data = self._blobs.read(id, limits.IMAGE_BYTES) if id else None
        if side == "new" and self._comparison.new_side == "work-tree" and not _is_whole(data):
            return self._disk.read(entry.path, limits.IMAGE_BYTES)
        return data if _is_whole(data) else None

    def exists(self, path: str) -> bool:
        if path in self._entries or self._disk.exists(path):
            return True
        head = self._comparison.head
        if self._comparison.new_side != "commit" or not head or not path.isprintable():
            return False
        inside = {"", ".", ".."}.isdisjoint(path.removesuffix("/").split("/"))
        return inside and bool(self._git.ask("ls-tree", head, "--", *literal([path])))

    def working_text(self, path: str) -> Text | None:
        entry = self._entries.get(path)
        return self._disk.working_text(entry.path if entry else path)

    def _load(self, file: FileDiff, entry: Entry, side: Side) -> Text | None:
        if side == "new" and (data := self._as_diffed(entry)):
            return parse_text(data)
        if not entry.old_id or entry.old_mode == SUBMODULE_MODE:
            return shown_text(file.hunks, side, whole=True)
        if side == "new":
            # The file on disk has moved on from these hunks, or git converts it.
            old = self.text(file, "old")
            return old and apply_hunks(old, file.hunks)
        data = self._blobs.read(entry.old_id, limits.FILE_BYTES)
        return None if data is None or (is_binary(data) and not file.hunks) else parse_text(data)

    def _as_diffed(self, entry: Entry) -> bytes | None:
        """The file on disk, if it is the very text that was diffed. That spares parsing hunks."""
        data = self._disk.read(entry.path, limits.FILE_BYTES)
        is_same = data and not is_binary(data) and self._git.object_id("blob", data) == entry.new_id
        return data if is_same else None


def _is_whole(data: bytes | None) -> bool:
    """Git LFS keeps only a pointer in the repository."""
    return data is not None and not data.startswith(b"version https://git-lfs")
