"""Runs `git diff` on the changed files. A file that git cannot read does not stop the others."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from reviewtool.diff.patch.sections import GIT_HEADER, SUBMODULE_MODE, Section, split_git_diff
from reviewtool.diff.patch.series import fold
from reviewtool.sources.diffing.changed_files import FileEntry, FileListing
from reviewtool.sources.git import GitError, display_path, literal, status_of

_PATCH = (
    *("-p", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", "-U3"),
    *("--inter-hunk-context=0", "--diff-algorithm=histogram", "--indent-heuristic"),
)
# Past this many files, it is faster to diff everything than to pass each path.
_NAMED_FILES = 200


def sections_of(
    listing: FileListing, entries: Sequence[FileEntry], skipped: Collection[str]
) -> Iterator[tuple[FileEntry, Section]]:
    """Yields each file's `git diff` output as it arrives, unless the file no longer differs."""
    everything = [*literal(listing.paths), *literal(skipped, exclude=True)]
    paths, done = _named(entries) if len(entries) <= _NAMED_FILES else everything, set()
    try:
        for entry, section in _sections(listing, entries, paths):
            done.add(entry)
            yield entry, section
    except GitError:
        # Leave out the files whose git objects are missing, or git would try to download each one.
        rest = [entry for entry in entries if entry not in done]
        lost = _lost(listing, rest)
        yield from (lost | _apart(listing, [entry for entry in rest if entry not in lost])).items()


def bare_section(entry: FileEntry) -> Section:
    return Section(*_names(entry), old_mode=entry.old_mode, new_mode=entry.new_mode)


def _sections(
    listing: FileListing, entries: Sequence[FileEntry], paths: list[str]
) -> Iterator[tuple[FileEntry, Section]]:
    for entry, section in _matched(listing, entries, paths):
        if entry.path in listing.dirty:
            section = _as_dirty(section or bare_section(entry), listing.dirty[entry.path].head)
        if section or entry.conflicted:
            yield entry, section or bare_section(entry)


def _matched(
    listing: FileListing, entries: Sequence[FileEntry], paths: list[str]
) -> Iterator[tuple[FileEntry, Section | None]]:
    by_names = {_names(entry): entry for entry in entries}
    waiting = dict.fromkeys(entries)
    for section in _diff(listing, paths):
        if (entry := by_names.pop((section.old_path, section.new_path), None)) is not None:
            del waiting[entry]
            yield entry, section
    # If git detected renames differently than when it listed the files, diff each file alone.
    for entry in waiting:
        found = {(each.old_path, each.new_path): each for each in _diff(listing, _named([entry]))}
        yield entry, found.get(_names(entry))


def _names(entry: FileEntry) -> tuple[str | None, str | None]:
    old, new = entry.old_path, entry.new_path
    return old and display_path(old), new and display_path(new)


def _as_dirty(section: Section, head: str) -> Section:
    """Adds "-dirty" to a submodule's diff, as git does when it has uncommitted work."""
    unmoved = f"@@ -1 +1 @@\n-Subproject commit {head}\n+Subproject commit {head}\n".encode()
    return replace(section, body=(section.body or unmoved).removesuffix(b"\n") + b"-dirty\n")


def _apart(listing: FileListing, entries: Sequence[FileEntry]) -> dict[FileEntry, Section]:
    """Diffs the files in ever smaller halves, to isolate those on which git fails."""
    try:
        if len(entries) <= _NAMED_FILES:
            return dict(_sections(listing, entries, _named(entries))) if entries else {}
    except GitError as error:
        if len(entries) == 1:
            why = f"git could not read it: {error.cause}"
            return {entries[0]: replace(bare_section(entries[0]), unread=why)}
    middle = len(entries) // 2
    return _apart(listing, entries[:middle]) | _apart(listing, entries[middle:])


def _lost(listing: FileListing, entries: Sequence[FileEntry]) -> dict[FileEntry, Section]:
    needs = {entry: ids for entry in entries if (ids := _stored_ids(listing, entry))}
    wanted = "".join(f"{id}\n" for ids in needs.values() for id in ids).encode()
    # Unlike `cat-file`, `rev-list` does not download the objects that a partial clone lacks.
    command = ("rev-list", "--objects", "--no-walk", "--ignore-missing", "--missing=allow-any")
    try:
        here = set(listing.git.run(*command, "--stdin", stdin=wanted).decode().split())
    except GitError:
        return {}
    return {
        entry: replace(
            bare_section(entry),
            unread=f"git does not have object {min(ids - here)[:7]} of it. In a partial clone, "
            "try again once the remote can be reached; otherwise run `git fsck`",
        )
        for entry, ids in needs.items()
        if ids - here
    }


def _stored_ids(listing: FileListing, entry: FileEntry) -> set[str]:
    sides = [(entry.old_id, entry.old_mode)]
    if listing.comparison.new_side != "work-tree" or not status_of(listing.git, entry.path):
        sides.append((entry.new_id, entry.new_mode))
    ids = {id for id, mode in sides if id and mode != SUBMODULE_MODE}
    return set() if entry.old_id == entry.new_id else ids


def _named(entries: Sequence[FileEntry]) -> list[str]:
    return literal(path for entry in entries for path in entry.paths)


def _diff(listing: FileListing, paths: list[str]) -> Iterator[Section]:
    previous = None
    for output in _whole_files(listing.git.stream(*listing.diff, *_PATCH, "--", *paths)):
        # Drop the "* Unmerged path" lines, which git prints in place of a patch.
        if listing.comparison.new_side == "index":
            rows = output.split(b"\n")
            output = b"\n".join(row for row in rows if not row.startswith(b"* Unmerged path "))
        for section in split_git_diff(output):
            # git prints a change of file type as a deletion and an addition, so join them.
            if previous and previous.path == section.path and section.old_path is None:
                section = fold([previous, section]) or section
            yield (previous := section)


def _whole_files(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Regroups chunks of `git diff` output, so that no file's patch is split between two."""
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        if end := pending.rfind(b"\n" + GIT_HEADER, -len(chunk)) + 1:
            yield bytes(pending[:end])
            del pending[:end]
    yield bytes(pending)
