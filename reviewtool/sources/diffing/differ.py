"""Diffs the changed files, and caches each file's diff until the file is edited again."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from msgspec import Struct, structs

from reviewtool.base import limits
from reviewtool.base.secret_files import is_code_or_prose
from reviewtool.diff.change import FileDiff, Ids, Status
from reviewtool.diff.generated import looks_generated
from reviewtool.diff.patch.file_diffs import file_of, version_of
from reviewtool.diff.patch.sections import SUBMODULE_MODE, Section
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.diffing.attributes import GitAttributes, attributes_of
from reviewtool.sources.diffing.changed_files import FileEntry, FileListing
from reviewtool.sources.diffing.conversion import Converted, Reading, convert
from reviewtool.sources.diffing.git_sections import bare_section, sections_of
from reviewtool.sources.diffing.sides import Sides
from reviewtool.sources.diffing.submodules import Dirty
from reviewtool.sources.diffing.unloaded import as_too_large, deferred_file, is_too_large
from reviewtool.sources.diffing.unseen_edits import submodule_edits
from reviewtool.sources.diffing.withholding import (
    HEAD_BYTES,
    reason_to_withhold,
    withheld_file,
    withheld_version,
)
from reviewtool.sources.disk import Disk, edit_fingerprint
from reviewtool.sources.git import Git, display_path, status_of


class Diffed(Struct, frozen=True):
    file: FileDiff
    entry: FileEntry  # the file's `git diff --raw` row, with the new blob id filled in
    fingerprint: object = None  # the file's size and times on disk; None if they are unreliable
    body: bytes = b""
    reading: Reading = Reading()


class Differ:
    def __init__(self, git: Git, blobs: Blobs) -> None:
        self._git = git
        self._blobs = blobs
        self._disk = Disk(git.root)
        self._known: dict[str, Diffed] = {}
        self._attributes: object = None

    def diff(self, listing: FileListing, only: Collection[str] | None) -> list[Diffed]:
        # A change to .gitattributes can alter any file's diff, so it invalidates the cache.
        attributes = self._attribute_fingerprints(listing)
        known = self._known if attributes == self._attributes else {}
        on_disk = listing.comparison.new_side == "work-tree"
        done: dict[str, Diffed] = {}
        pending: dict[FileEntry, object] = {}
        skipped = []
        for entry in listing.entries:
            if only is not None and not any(display_path(path) in only for path in entry.paths):
                continue
            if listing.fresh is not None and entry not in listing.fresh:
                if before := self._known.get(entry.path):
                    done[entry.path] = before
                continue
            status = status_of(self._git, entry.path) if on_disk and entry.new_path else None
            before, fingerprint = known.get(entry.path), edit_fingerprint(status)
            if before and _is_current(before, entry, fingerprint):
                done[entry.path] = before
            elif file := self._unloadable(entry, status):
                done[entry.path] = Diffed(file, entry, fingerprint)
                skipped.append(entry.path)
            else:
                pending[entry] = fingerprint
        if pending:
            sides = Sides(self._git, self._blobs, new_on_disk=on_disk)
            done.update(self._diff_again(listing, sides, pending, skipped))
        for path in listing.deferred:
            name = path.removesuffix("/")
            if (only is None or display_path(name) in only) and (
                status := status_of(self._git, name)
            ):
                before, fingerprint = known.get(name), edit_fingerprint(status)
                is_same = before and fingerprint and before.fingerprint == fingerprint
                if not (before and is_same) or before.entry.new_mode:
                    file = self._deferred(listing, path, status)
                    before = Diffed(file, FileEntry(None, name), fingerprint)
                # After `git rm --cached` a file is both deleted and untracked. Show it as modified.
                became: Status = "modified" if name in done else "added"
                if before.file.content == "withheld" and before.file.status != became:
                    before = structs.replace(before, file=replace(before.file, status=became))
                done[name] = before

        for path, now in done.items():
            before = self._known.get(path)
            if before and before is not now and (before.file, before.body) == (now.file, now.body):
                done[path] = structs.replace(now, file=before.file, body=before.body)
        if only is None:
            self._known = done
            self._attributes = attributes if listing.fresh is None else self._attributes
        return list(done.values())

    def _deferred(self, listing: FileListing, path: str, status: os.stat_result) -> FileDiff:
        reason = listing.withheld.get(path)
        # Look for secrets now in this untracked file, which was listed but not diffed. Source code
        # and prose files are scanned only when opened, since there may be thousands of them.
        if not (reason or is_code_or_prose(path)):
            reason = reason_to_withhold(self._git.root, path, status, listing.paths, HEAD_BYTES)
        if reason:
            version = withheld_version(self._git.root, path, status)
            return withheld_file(display_path(path), version, reason)
        return deferred_file(self._disk, display_path(path), status, is_named=path in listing.paths)

    def _attribute_fingerprints(self, listing: FileListing) -> object:
        paths = [entry.path for entry in listing.entries if entry.path.endswith(".gitattributes")]
        local = os.path.relpath(self._git.common_folder / "info/attributes", self._git.root)
        statuses = {path: status_of(self._git, path) for path in {".gitattributes", local, *paths}}
        return {path: each and (each.st_ctime_ns, each.st_size) for path, each in statuses.items()}

    def _unloadable(self, entry: FileEntry, status: os.stat_result | None) -> FileDiff | None:
        """Returns a diff with no lines if the file is too large or unreadable, or else None."""
        if status is None or entry.new_mode == SUBMODULE_MODE or stat.S_ISLNK(status.st_mode):
            return None
        huge = status.st_size > limits.IMAGE_BYTES
        path = f"{self._git.root}/{entry.path}"
        if not huge and stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
            return None
        version = version_of(entry.old_id, entry.path, status.st_size, status.st_mtime_ns)
        section = replace(bare_section(entry), binary=huge, unread="" if huge else "Not readable")
        file = file_of(section, version, generated=False)
        return as_too_large(file, status.st_size) if huge else file

    def _diff_again(
        self,
        listing: FileListing,
        sides: Sides,
        pending: dict[FileEntry, object],
        skipped: list[str],
    ) -> dict[str, Diffed]:
        attributes = attributes_of(listing.git, [entry.path for entry in pending])
        sections = sections_of(listing, list(pending), skipped)
        done = {}
        for listed, section, sizes in self._with_blob_sizes(sections):
            new_id = listed.new_id if section.unread else section.new_id or listed.old_id
            entry = structs.replace(listed, new_id=new_id if listed.new_path else "")
            section = replace(section, old_mode=entry.old_mode, new_mode=entry.new_mode)
            marks = attributes[entry.path]
            size = self._size(entry, sizes) if section.binary else 0
            if is_too_large(entry.path, size):
                converted = Converted(section, excess=size)
            else:
                converted = convert(section, entry, marks, sides)
            file = self._file(entry, converted, marks, listing.dirty.get(entry.path))
            body = converted.section.body
            done[entry.path] = Diffed(file, entry, pending[listed], body, converted.reading)
        return done

    def _with_blob_sizes(
        self, sections: Iterable[tuple[FileEntry, Section]]
    ) -> Iterator[tuple[FileEntry, Section, dict[str, int]]]:
        """Yields text files at once, then binary ones with blob sizes from a single git command."""
        binaries = {}
        for entry, section in sections:
            if section.binary:
                binaries[entry] = section
            else:
                yield entry, section, {}
        ids = {id for each in binaries.values() for id in (each.old_id, each.new_id) if id}
        sizes = self._blobs.sizes(ids)
        yield from ((entry, section, sizes) for entry, section in binaries.items())

    def _size(self, entry: FileEntry, stored: dict[str, int]) -> int:
        """The size in bytes of the file's old or new version, whichever is larger."""
        on_disk = entry.new_id and entry.new_id not in stored and status_of(self._git, entry.path)
        new_size = on_disk.st_size if on_disk else stored.get(entry.new_id, 0)
        return max(new_size, stored.get(entry.old_id, 0))

    def _file(
        self, entry: FileEntry, converted: Converted, marks: GitAttributes, dirty: Dirty | None
    ) -> FileDiff:
        section, reading = converted.section, converted.reading
        parts: list[object] = [entry.old_mode, entry.new_mode, entry.old_id, entry.new_id]
        notes = []
        ids = Ids(f"{entry.old_mode} {entry.old_id}", f"{entry.new_mode} {entry.new_id}")
        if dirty:
            note, state = submodule_edits(self._git, entry.path, dirty.paths)
            notes.append(note)
            parts.append(state)
            ids = structs.replace(ids, new=f"{ids.new} {version_of(state)}")
        # Hash these too, so the file's version id changes when its readability or encoding does.
        if section.unread or converted.missing or (reading.declared and section.notes):
            parts += (section.unread, converted.missing, reading.encodings)
        if any(display_path(path) != path for path in entry.paths):
            notes.append("Its name is or was not UTF-8, and is read as Windows-1252")
        is_folded = looks_generated(section.path) or (
            marks.undiffed and not reading.filter and bool(section.body)
        )
        generated = is_folded if marks.generated is None else marks.generated
        file = file_of(section, version_of(*parts), generated=generated)
        file = replace(file, notes=(*file.notes, *notes), missing=converted.missing, ids=ids)
        if converted.excess:
            file = as_too_large(file, converted.excess)
        if entry.conflicted:
            file = replace(file, status="conflicted", notes=(*file.notes, "Not yet merged"))
        return file


def _is_current(before: Diffed, entry: FileEntry, fingerprint: object) -> bool:
    # Always diff a file again if git lacked its content, which may since have been fetched, or if
    # it is a submodule, whose uncommitted edits change no object id.
    if (
        before.file.content == "unavailable"
        or before.file.missing
        or entry.new_mode == SUBMODULE_MODE
    ):
        return False
    if entry.new_id or entry.new_path is None:
        return before.entry == entry
    # A cached entry with no blob id was too large or unreadable to diff, so it is not reused.
    diffed = bool(before.entry.new_id) and structs.replace(before.entry, new_id="") == entry
    return diffed and fingerprint is not None and before.fingerprint == fingerprint
