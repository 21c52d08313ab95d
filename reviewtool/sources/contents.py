"""Reads the whole old and new text of a repository's changed files."""

from collections.abc import Hashable

from reviewtool.base import limits
from reviewtool.base.cache import Cache
from reviewtool.base.secret_files import has_secret_name
from reviewtool.diff.change import FileDiff, Side, Text
from reviewtool.diff.patch.bodies import apply_body
from reviewtool.diff.patch.encodings import as_lines, is_binary
from reviewtool.diff.patch.hunks import apply_hunks, parse_text, shown_text
from reviewtool.diff.patch.sections import SUBMODULE_MODE
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.diffing.changed_files import FileEntry, FileListing
from reviewtool.sources.diffing.differ import Diffed
from reviewtool.sources.diffing.sides import Sides
from reviewtool.sources.disk import edit_fingerprint
from reviewtool.sources.git import Git, literal, status_of
from reviewtool.sources.peekable import RepositoryFiles

_CACHED_BYTES = 12_000_000
_BYTES_PER_LINE = 60  # the memory overhead of a Python string, besides its characters


class TextCache(Cache[Hashable, Text]):
    def __init__(self) -> None:
        # The two newest entries always stay cached, so a huge file's old and new text both fit.
        super().__init__(_CACHED_BYTES, _size_of, least=2)


def _size_of(text: Text) -> int:
    return sum(map(len, text.lines)) + _BYTES_PER_LINE * (len(text.lines) + 1)


class RepositoryContents(RepositoryFiles):
    def __init__(
        self,
        git: Git,
        blobs: Blobs,
        texts: TextCache,
        listing: FileListing,
        diffed: dict[str, Diffed],
    ) -> None:
        super().__init__(git, blobs, listing, diffed.values())
        self._sides = Sides(git, blobs, new_on_disk=listing.comparison.new_side == "work-tree")
        self._texts = texts
        self._diffed = diffed

    def text(self, file: FileDiff, side: Side) -> Text | None:
        diffed = self._diffed.get(file.path)
        has_text = file.has_side(side) and file.content in ("text", "symlink", "submodule")
        if not (diffed and has_text):
            return None
        if self._is_withheld(diffed.entry.path):
            return None
        return self._texts.get_or_load((file.version, side), lambda: self._load(file, diffed, side))

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        diffed = self._diffed.get(file.path)
        if diffed is None or not file.can_show(side) or file.content not in ("text", "binary"):
            return None
        if self._is_withheld(diffed.entry.path):
            return None
        return self._sides.find(diffed.entry, side, limits.IMAGE_BYTES, diffed.reading.filter)

    def exists(self, path: str) -> bool:
        if path in self._diffed or self._disk.exists(path):
            return True
        head = self._comparison.head
        if self._comparison.new_side != "commit" or not head or not path.isprintable():
            return False
        inside = {"", ".", ".."}.isdisjoint(path.removesuffix("/").split("/"))
        return inside and bool(self._git.ask("ls-tree", head, "--", *literal([path])))

    def as_diffed(self, file: FileDiff, side: Side) -> bytes | None:
        data = self.data(file, side)
        diffed = self._diffed.get(file.path)
        if diffed is None or file.content not in ("text", "binary"):
            return None
        entry, reading = diffed.entry, diffed.reading
        if reading.declared and (text := self.text(file, side)):
            # Re-encode as UTF-8, since a saved snapshot has no .gitattributes to name the encoding.
            return text.encode()
        if side == "old" or not entry.new_id or self._comparison.new_side != "work-tree":
            return data
        if data is not None and self._git.object_id("blob", data) == entry.new_id:
            return data
        # With a git filter, the file on disk never hashes to its blob id. So use its size and
        # times to tell whether it was edited after the diff was read.
        if file.content == "binary":
            now = edit_fingerprint(status_of(self._git, entry.path))
            return data if reading.filter and diffed.fingerprint in (None, now) else None
        old = self.data(file, "old") if file.has_side("old") else b""
        lines = as_lines(old) if old is not None and reading.diffed_here else None
        return None if old is None else apply_body(lines.data if lines else old, diffed.body)

    def working_text(self, path: str) -> Text | None:
        diffed = self._diffed.get(path)
        if self._is_withheld(diffed.entry.path if diffed else path):
            return None
        if diffed is None:
            is_stray_secret = has_secret_name(path) and path not in self._others
            return None if is_stray_secret else self._disk.working_text(path)
        # Reuse the diff's encoding, since a new guess could decode the same lines differently.
        encoding = diffed.reading.declared or diffed.reading.encodings.new
        return self._disk.working_text(diffed.entry.path, encoding)

    def _load(self, file: FileDiff, diffed: Diffed, side: Side) -> Text | None:
        entry, reading = diffed.entry, diffed.reading
        if side == "new" and not reading.diffed_here and (data := self._as_diffed(entry)):
            return parse_text(data, reading.encodings.new)
        if not entry.old_id or entry.old_mode == SUBMODULE_MODE:
            return shown_text(file.hunks, side, whole=True)
        if side == "new":
            # The file on disk is not what was diffed, so apply the hunks to the old text.
            old = self.text(file, "old")
            return old and apply_hunks(old, file.hunks)
        data = self._sides.find(entry, "old", limits.FILE_BYTES, reading.filter)
        if data is not None and (reading.diffed_here or not diffed.body):
            text = as_lines(data, reading.declared)
            data = text.data if text else None
        return None if data is None else parse_text(data, reading.encodings.old)

    def _as_diffed(self, entry: FileEntry) -> bytes | None:
        """Returns the file's bytes on disk, or None if they are not the text that git diffed."""
        data = self._disk.read(entry.path, limits.FILE_BYTES)
        is_same = data and not is_binary(data) and self._git.object_id("blob", data) == entry.new_id
        return data if is_same else None
