"""Runs `git diff` on the changed files. A file that git cannot read does not stop the others."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reviewtool.diff.patch.sections import SUBMODULE_MODE, Section, split_git_diff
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
) -> dict[FileEntry, Section]:
    """Returns the `git diff` output of each file. One that no longer differs is left out."""
    try:
        if len(entries) <= _NAMED_FILES:
            return _sections(listing, entries, _named(entries))
        return _sections(
            listing, entries, [*literal(listing.paths), *literal(skipped, exclude=True)]
        )
    except GitError:
        # Leave out the files whose git objects are missing, or git would try to download each one.
        lost = _lost(listing, entries)
        return lost | _apart(listing, [entry for entry in entries if entry not in lost])


def bare_section(entry: FileEntry) -> Section:
    old, new = (path and display_path(path) for path in (entry.old_path, entry.new_path))
    return Section(old, new, old_mode=entry.old_mode, new_mode=entry.new_mode)


def _sections(
    listing: FileListing, entries: Sequence[FileEntry], paths: list[str]
) -> dict[FileEntry, Section]:
    found = _diff(listing, paths)
    sections = {}
    for entry in entries:
        bare = bare_section(entry)
        pair = (bare.old_path, bare.new_path)
        # If git detected renames differently than when it listed the files, diff this file alone.
        section = found.get(pair) or _diff(listing, _named([entry])).get(pair)
        if entry.path in listing.dirty:
            section = _as_dirty(section or bare, listing.dirty[entry.path].head)
        if section or entry.conflicted:
            sections[entry] = section or bare
    return sections


def _as_dirty(section: Section, head: str) -> Section:
    """Adds "-dirty" to a submodule's diff, as git does when it has uncommitted work."""
    unmoved = f"@@ -1 +1 @@\n-Subproject commit {head}\n+Subproject commit {head}\n".encode()
    return replace(section, body=(section.body or unmoved).removesuffix(b"\n") + b"-dirty\n")


def _apart(listing: FileListing, entries: Sequence[FileEntry]) -> dict[FileEntry, Section]:
    """Diffs the files in ever smaller halves, to isolate those on which git fails."""
    try:
        if len(entries) <= _NAMED_FILES:
            return _sections(listing, entries, _named(entries)) if entries else {}
    except GitError as error:
        if len(entries) == 1:
            why = f"git could not read it: {error.cause}"
            return {entries[0]: replace(bare_section(entries[0]), unread=why)}
    middle = len(entries) // 2
    return _apart(listing, entries[:middle]) | _apart(listing, entries[middle:])


def _lost(listing: FileListing, entries: Sequence[FileEntry]) -> dict[FileEntry, Section]:
    needs = {entry: ids for entry in entries if (ids := _stored_ids(listing, entry))}
    wanted = "".join(f"{id}\n" for ids in needs.values() for id in ids).encode()
    # Unlike `git cat-file`, `git rev-list` does not download the objects that a partial clone
    # lacks.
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


def _diff(listing: FileListing, paths: list[str]) -> dict[tuple[str | None, str | None], Section]:
    output = listing.git.run(*listing.diff, *_PATCH, "--", *paths)
    # Drop the "* Unmerged path" lines, which git prints in place of a patch.
    if listing.comparison.new_side == "index":
        rows = output.split(b"\n")
        output = b"\n".join(row for row in rows if not row.startswith(b"* Unmerged path "))
    found: dict[tuple[str | None, str | None], Section] = {}
    for section in split_git_diff(output):
        # git prints a change of file type as a deletion and an addition, so join them.
        if section.old_path is None and (deletion := found.pop((section.path, None), None)):
            section = fold([deletion, section]) or section
        found[section.old_path, section.new_path] = section
    return found
