"""Reads the files of a --plain review, and presents each as newly added."""

import os
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.base.secret_files import has_private_key
from reviewtool.diff.change import Change, FileDiff, Side, Text
from reviewtool.diff.generated import looks_generated
from reviewtool.diff.patch.bodies import body_of_addition
from reviewtool.diff.patch.encodings import as_lines, choose_encodings, wide_notes
from reviewtool.diff.patch.file_diffs import file_of, in_tree_order, is_bitmap, version_of
from reviewtool.diff.patch.hunks import shown_text
from reviewtool.diff.patch.sections import Section
from reviewtool.sources.contents import TextCache
from reviewtool.sources.diffing.unloaded import as_too_large, is_too_large
from reviewtool.sources.disk import Disk, edit_fingerprint, is_within
from reviewtool.sources.git import display_path
from reviewtool.sources.peekable import ChangeOnlyContents
from reviewtool.sources.plain.places import places_of, root_spellings
from reviewtool.sources.plain.survey import MOST_ENTRIES, SECRET, Survey, SurveyedFile, survey_of
from reviewtool.sources.source import Source
from reviewtool.sources.targets.target import Target

_POLL_SECONDS = 0.15
_SAVE_SECONDS = 0.25  # how long an editor may take between removing a file and writing it


class _Loaded(Struct, frozen=True):
    file: FileDiff
    data: bytes | None
    fingerprint: object
    has_key: bool


class PlainSource(Source):
    def __init__(self, root: Path, target: Target) -> None:
        self._title = target.label
        self._places = places_of(root, target)
        self._roots = root_spellings(root, target, self._places)
        self._texts = TextCache()
        self._lock = threading.Lock()
        self._known: dict[str, _Loaded] = {}

    def read(self, only: Collection[str] | None = None) -> Change:
        with self._lock:
            survey = survey_of(self._places)
            if survey.missing or self._known.keys() - survey.files.keys():
                time.sleep(_SAVE_SECONDS)
                survey = survey_of(self._places)
            held = {
                name: each
                for name, each in self._known.items()
                if survey.missing and is_within(name, survey.missing) and not each.has_key
            }
            loaded = {name: self._current(name, found) for name, found in survey.files.items()}
            self._known = held | loaded
        keys = {name for name, each in loaded.items() if each.has_key}
        served = [each for name, each in (held | loaded).items() if name not in keys]
        notices = (
            _missing_notice(survey.missing, is_held=bool(held)),
            _skipped_notice([*survey.skipped.values(), *[SECRET] * len(keys)]),
        )
        return Change(
            files=in_tree_order(each.file for each in served),
            contents=_PlainContents(served, self._roots, self._texts),
            title=self._title,
            comparison="as a whole",
            notice=" ".join(filter(None, notices)) or None,
            is_lost=bool(survey.missing) and not served,
        )

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Polls the files for changes, since a file watcher would miss a renamed parent folder."""
        seen: object = None
        while not stop.is_set():
            survey = survey_of(self._places)
            if (current := _fingerprint(survey)) != seen:
                yield
            seen = current
            stop.wait(_POLL_SECONDS + survey.entries / MOST_ENTRIES)

    def _current(self, name: str, found: SurveyedFile) -> _Loaded:
        before, fingerprint = self._known.get(name), edit_fingerprint(found.status)
        if before and fingerprint and before.fingerprint == fingerprint:
            return before
        data = Disk(found.base).read(name, limits.IMAGE_BYTES)
        file = replace(_file(display_path(name), data, found.status), is_whole=True)
        has_key = not found.is_named and has_private_key(data or b"")
        return _Loaded(
            before.file if before and before.file == file else file, data, fingerprint, has_key
        )


def _fingerprint(survey: Survey) -> object:
    """Returns a value to compare to detect edits. It never matches if a file was just written."""
    fingerprints = {
        name: edit_fingerprint(found.status) or object() for name, found in survey.files.items()
    }
    return fingerprints, survey.skipped, survey.missing


def _file(path: str, data: bytes | None, status: os.stat_result) -> FileDiff:
    size = status.st_size if data is None else len(data)
    version = version_of((size, status.st_mtime_ns) if data is None else sha256(data).digest())
    if is_too_large(path, size):
        return as_too_large(FileDiff(path, "added", version), size)
    if data is None:
        section = Section(None, path, unread="Not readable")
    elif is_bitmap(path) or (text := as_lines(data)) is None:
        section = Section(None, path, binary=True)
    else:
        encodings, notes = choose_encodings(b"", text.data)
        notes = (*wide_notes(None, text), *notes)
        section = Section(None, path, body_of_addition(text.data), encodings=encodings, notes=notes)
    return file_of(section, version, generated=looks_generated(path))


def _missing_notice(names: Sequence[str], *, is_held: bool) -> str | None:
    if not names:
        return None
    meanwhile = " What was last read is shown until it is back." if is_held else ""
    return f"Missing, or now a link: {', '.join(map(display_path, names))}.{meanwhile}"


def _skipped_notice(reasons: Sequence[str]) -> str | None:
    counts = ", ".join(f"{count:,} {why}" for why, count in sorted(Counter(reasons).items()))
    return f"Left out: {counts}. To review one, name it with --plain." if reasons else None


class _PlainContents(ChangeOnlyContents):
    """The contents of a --plain review's files, from memory, so that no other file can be read."""

    def __init__(self, loaded: Sequence[_Loaded], roots: Sequence[str], texts: TextCache) -> None:
        super().__init__([each.file for each in loaded], roots)
        self._data: Mapping[str, bytes | None] = {each.file.path: each.data for each in loaded}
        self._texts = texts

    def text(self, file: FileDiff, side: Side) -> Text | None:
        if side == "old" or file.content != "text":
            return None
        return self._texts.get_or_load(
            file.version, lambda: shown_text(file.hunks, side, whole=True)
        )

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        return self._data.get(file.path) if side == "new" and file.path in self._changed else None

    def exists(self, path: str) -> bool:
        return any(is_within(each, [path.removesuffix("/")]) for each in self._data)

    def working_text(self, path: str) -> Text | None:
        return self.peek(path)
