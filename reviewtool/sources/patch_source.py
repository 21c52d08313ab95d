"""Reads a review's diff from a patch file, which is saved in the review's folder."""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import counted
from reviewtool.diff.change import Change, FileDiff, Side, Text
from reviewtool.diff.generated import looks_generated
from reviewtool.diff.patch.file_diffs import file_of, in_tree_order, is_bitmap, version_of
from reviewtool.diff.patch.hunks import shown_text
from reviewtool.diff.patch.reader import Patch, parse_patch
from reviewtool.diff.patch.sections import Section
from reviewtool.sources.contents import TextCache
from reviewtool.sources.diffing.sides import POINTER_START
from reviewtool.sources.disk import STORE_NAME, Disk, is_private, is_within
from reviewtool.sources.peekable import ChangeOnlyContents
from reviewtool.sources.source import Commit, Source
from reviewtool.sources.targets.target import Target

PATCH_NAME = "change.patch"


class PatchSource(Source):
    def __init__(self, root: Path, target: Target, folder: Path) -> None:
        self._root = root
        self._target = target
        self._path = folder / PATCH_NAME
        self._lock = threading.Lock()
        self._loaded: tuple[Change, tuple[str, ...]] | None = None

    def read(self, only: Collection[str] | None = None) -> Change:
        return self._load()[0]

    def commits(self) -> list[Commit]:
        return list(map(Commit, self._load()[1]))

    def watch(self, stop: threading.Event) -> Iterator[None]:
        yield
        stop.wait()

    def _load(self) -> tuple[Change, tuple[str, ...]]:
        with self._lock:
            if self._loaded is None:
                try:
                    patch = parse_patch(self._path.read_bytes(), str(self._path))
                except OSError as error:
                    raise ReviewError(
                        f"Could not read {self._path}: {error.strerror}. "
                        "Open the patch again with `reviewtool --patch FILE`."
                    ) from None
                self._loaded = self._change(patch), patch.messages
            return self._loaded

    def _change(self, patch: Patch) -> Change:
        paths = self._target.paths
        sections = {section.path: section for section in sections_within(patch, paths)}
        files = [_file(section) for section in sections.values()]
        remarks = list(patch.remarks)
        if private := sum(is_private(section.path) for section in patch.sections):
            remarks.append(f"Left out: {counted(private, 'file')} under .git or {STORE_NAME}.")
        return Change(
            files=in_tree_order(files),
            contents=_PatchContents(Disk(self._root), sections, files),
            title=self._target.label,
            comparison=f"a patch, in {', '.join(paths)}" if paths else "a patch",
            notice=" ".join(remarks) or None,
        )


def sections_within(patch: Patch, paths: Sequence[str]) -> list[Section]:
    return [
        section
        for section in patch.sections
        if not is_private(section.path)
        and (is_within(section.path, paths) or is_within(section.old_path or "", paths))
    ]


def _file(section: Section) -> FileDiff:
    file = file_of(section, version_of(section), generated=looks_generated(section.path))
    is_pointer = POINTER_START in section.body[:100]
    if is_pointer or (file.image_type and is_bitmap(file.path)):
        why = (
            "The patch holds only its Git LFS pointer"
            if is_pointer
            else "A patch's pictures are not shown"
        )
        return replace(file, notes=(*file.notes, why), missing=("old", "new"))
    return file


class _PatchContents(ChangeOnlyContents):
    def __init__(self, disk: Disk, sections: dict[str, Section], files: list[FileDiff]) -> None:
        super().__init__(files, disk.roots)
        self._disk = disk
        self._sections = sections
        self._texts = TextCache()

    def text(self, file: FileDiff, side: Side) -> Text | None:
        if not file.has_side(side) or file.content in ("binary", "unavailable"):
            return None
        whole = file.status in ("added", "deleted")
        key = (file.version, side)
        return self._texts.get_or_load(key, lambda: shown_text(file.hunks, side, whole=whole))

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        text = self.text(file, side) if file.content == "text" else None
        return text.encode() if text and text.complete else None

    def exists(self, path: str) -> bool:
        folder = [path.removesuffix("/")]
        return any(is_within(each, folder) for each in self._sections) or self._disk.exists(path)

    def working_text(self, path: str) -> Text | None:
        return self._disk.working_text(path)
