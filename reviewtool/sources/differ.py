"""Diffs the listed files, each only when it has changed since the last time."""

import os
import stat
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from reviewtool.base import limits
from reviewtool.diff.change import FileDiff
from reviewtool.diff.generated import looks_generated
from reviewtool.diff.patch.file_diffs import SUBMODULE_MODE, file_of, version_of
from reviewtool.diff.patch.sections import Section, split_git_diff
from reviewtool.diff.patch.series import fold
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.changed_files import DIFF, Entry, Listing, shown, status_of
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, join_z, literal, split_z
from reviewtool.sources.targets.comparison import Comparison
from reviewtool.sources.unloaded import as_too_large, deferred_file, is_too_large, without_lines

_PATCH = (
    *("-p", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", "-U3"),
    *("--inter-hunk-context=0", "--diff-algorithm=histogram", "--indent-heuristic"),
)
# With more files than this, naming them costs more than diffing them all.
_NAMED_FILES = 200


@dataclass(frozen=True)
class Diffed:
    file: FileDiff
    entry: Entry  # with the new side's id filled in
    stamp: object = None  # of the file on disk, if it can be trusted to show an edit
    body: bytes = b""


class Differ:
    def __init__(self, git: Git, blobs: Blobs, paths: Sequence[str]) -> None:
        self._git = git
        self._blobs = blobs
        self._paths = paths
        self._disk = Disk(git.root)
        self._known: dict[str, Diffed] = {}
        self._attributes: object = None

    def diff(
        self, listing: Listing, comparison: Comparison, only: Collection[str] | None
    ) -> list[Diffed]:
        # Attributes decide what is binary or generated, and how line ends are converted.
        attributes = self._attribute_stamps(listing)
        known = self._known if attributes == self._attributes else {}
        on_disk = comparison.new_side == "work-tree"
        done: dict[str, Diffed] = {}
        pending: dict[Entry, object] = {}
        skipped = []
        for entry in listing.entries:
            if only is not None and not any(shown(path) in only for path in entry.paths):
                continue
            status = status_of(self._git, entry.path) if on_disk and entry.new_path else None
            before, stamp = known.get(entry.path), _stamp(status)
            if before and _is_current(before, entry, stamp):
                done[entry.path] = before
            elif file := self._unloadable(entry, status):
                done[entry.path] = Diffed(file, entry, stamp)
                skipped.append(entry.path)
            else:
                pending[entry] = stamp
        if pending:
            done.update(self._diff_again(listing.git, comparison, pending, skipped))
        for path in listing.deferred:
            name = path.removesuffix("/")
            if (only is None or shown(name) in only) and (status := status_of(self._git, name)):
                before, stamp = known.get(name), _stamp(status)
                if not (before and stamp and before.stamp == stamp and not before.entry.new_mode):
                    file = deferred_file(self._disk, shown(path), status)
                    before = Diffed(file, Entry(None, name), stamp)
                done[name] = before

        for path, now in done.items():
            before = self._known.get(path)
            if before and before is not now and (before.file, before.body) == (now.file, now.body):
                done[path] = replace(now, file=before.file, body=before.body)
        if only is None:
            self._known, self._attributes = done, attributes
        return list(done.values())

    def _attribute_stamps(self, listing: Listing) -> object:
        paths = [entry.path for entry in listing.entries if entry.path.endswith(".gitattributes")]
        local = os.path.relpath(self._git.common_folder / "info/attributes", self._git.root)
        statuses = {path: status_of(self._git, path) for path in {".gitattributes", local, *paths}}
        return {path: each and (each.st_ctime_ns, each.st_size) for path, each in statuses.items()}

    def _unloadable(self, entry: Entry, status: os.stat_result | None) -> FileDiff | None:
        """A file that git would be slow to diff, or would fail on."""
        if status is None or entry.new_mode == SUBMODULE_MODE or stat.S_ISLNK(status.st_mode):
            return None
        huge = status.st_size > limits.IMAGE_BYTES
        path = f"{self._git.root}/{entry.path}"
        if not huge and stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
            return None
        version = version_of(entry.old_id, entry.path, status.st_size, status.st_mtime_ns)
        file = file_of(replace(_bare_section(entry), binary=True), version, generated=False)
        return as_too_large(file, status.st_size) if huge else without_lines(file, "Not readable")

    def _diff_again(
        self, git: Git, comparison: Comparison, pending: dict[Entry, object], skipped: list[str]
    ) -> dict[str, Diffed]:
        if len(pending) > _NAMED_FILES:
            filters = [*literal(self._paths), *literal(skipped, exclude=True)]
        else:
            filters = literal(path for entry in pending for path in entry.paths)
        found = _sections(git, comparison, filters)
        sections: dict[Entry, Section] = {}
        for entry in pending:
            bare = _bare_section(entry)
            pair = (bare.old_path, bare.new_path)
            # Among fewer files git may pair renames otherwise, so ask about this one alone.
            section = found.get(pair) or _sections(git, comparison, literal(entry.paths)).get(pair)
            if section or entry.conflicted:  # otherwise the edit has just been undone
                sections[entry] = section or bare

        marked = _marked_generated(git, [entry.path for entry in sections])
        binaries = [section for section in sections.values() if section.binary]
        sizes = self._blobs.sizes({id for s in binaries for id in (s.old_id, s.new_id) if id})
        done = {}
        for listed, section in sections.items():
            new_id = (section.new_id or listed.old_id) if listed.new_path else ""
            entry = listed._replace(new_id=new_id)
            file = file_of(
                replace(section, old_mode=entry.old_mode, new_mode=entry.new_mode),
                version_of(entry.old_mode, entry.new_mode, entry.old_id, entry.new_id),
                generated=marked.get(entry.path, looks_generated(section.path)),
            )
            if section.binary:
                status = None if new_id in sizes else status_of(git, entry.path)
                new_size = status.st_size if status and new_id else sizes.get(new_id, 0)
                if is_too_large(file.path, size := max(new_size, sizes.get(entry.old_id, 0))):
                    file = as_too_large(file, size)
            if entry.conflicted:
                file = replace(file, status="conflicted", notes=(*file.notes, "Not yet merged"))
            done[entry.path] = Diffed(file, entry, pending[listed], section.body)
        return done


def _sections(
    git: Git, comparison: Comparison, filters: list[str]
) -> dict[tuple[str | None, str | None], Section]:
    output = git.run(*DIFF, *_PATCH, *comparison.arguments, "--", *filters)
    # An unmerged path gets a line of its own in place of a patch.
    if comparison.new_side == "index":
        rows = output.split(b"\n")
        output = b"\n".join(row for row in rows if not row.startswith(b"* Unmerged path "))
    found: dict[tuple[str | None, str | None], Section] = {}
    for section in split_git_diff(output):
        # A change of type comes as a deletion and then an addition.
        if section.old_path is None and (deletion := found.pop((section.path, None), None)):
            section = fold([deletion, section]) or section
        found[section.old_path, section.new_path] = section
    return found


def _bare_section(entry: Entry) -> Section:
    old, new = (path and shown(path) for path in (entry.old_path, entry.new_path))
    return Section(old, new, old_mode=entry.old_mode, new_mode=entry.new_mode)


def _marked_generated(git: Git, paths: list[str]) -> dict[str, bool]:
    output = git.run("check-attr", "-z", "--stdin", "linguist-generated", stdin=join_z(paths))
    fields = split_z(output)
    marks = zip(fields[::3], fields[2::3], strict=True)
    return {path: mark not in ("unset", "false") for path, mark in marks if mark != "unspecified"}


def _stamp(status: os.stat_result | None) -> object:
    if status is None or stat.S_ISDIR(status.st_mode):
        return None
    # A second edit within one tick of the file system's clock would leave the same times.
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_current(before: Diffed, entry: Entry, stamp: object) -> bool:
    if entry.new_id or entry.new_path is None:
        return before.entry == entry
    # Without an id it was never diffed, and must stay out of any diff of all files.
    diffed = bool(before.entry.new_id) and before.entry._replace(new_id="") == entry
    return diffed and stamp is not None and before.stamp == stamp
