"""git's own diff of listed files. One that git cannot read does not take the rest with it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reviewtool.diff.patch.sections import SUBMODULE_MODE, Section, split_git_diff
from reviewtool.diff.patch.series import fold
from reviewtool.sources.diffing.changed_files import Entry, Listing, shown, status_of
from reviewtool.sources.git import GitError, literal

_PATCH = (
    *("-p", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", "-U3"),
    *("--inter-hunk-context=0", "--diff-algorithm=histogram", "--indent-heuristic"),
)
# With more files than this, naming them costs more than diffing them all.
_NAMED_FILES = 200


def sections_of(
    listing: Listing, entries: Sequence[Entry], skipped: Collection[str]
) -> dict[Entry, Section]:
    """Leaves out a file whose edit has just been undone."""
    try:
        if len(entries) <= _NAMED_FILES:
            return _sections(listing, entries, _named(entries))
        return _sections(
            listing, entries, [*literal(listing.paths), *literal(skipped, exclude=True)]
        )
    except GitError:
        # Asked first, since git would try the network again for each of them.
        lost = _lost(listing, entries)
        return lost | _apart(listing, [entry for entry in entries if entry not in lost])


def bare_section(entry: Entry) -> Section:
    old, new = (path and shown(path) for path in (entry.old_path, entry.new_path))
    return Section(old, new, old_mode=entry.old_mode, new_mode=entry.new_mode)


def _sections(listing: Listing, entries: Sequence[Entry], paths: list[str]) -> dict[Entry, Section]:
    found = _diff(listing, paths)
    sections = {}
    for entry in entries:
        bare = bare_section(entry)
        pair = (bare.old_path, bare.new_path)
        # Among fewer files git may pair renames otherwise, so ask about this one alone.
        section = found.get(pair) or _diff(listing, _named([entry])).get(pair)
        if section or entry.conflicted:
            sections[entry] = section or bare
    return sections


def _apart(listing: Listing, entries: Sequence[Entry]) -> dict[Entry, Section]:
    """Halves the files until it has those that git fails on."""
    try:
        if len(entries) <= _NAMED_FILES:
            return _sections(listing, entries, _named(entries)) if entries else {}
    except GitError as error:
        if len(entries) == 1:
            why = f"git could not read it: {error.cause}"
            return {entries[0]: replace(bare_section(entries[0]), unread=why)}
    middle = len(entries) // 2
    return _apart(listing, entries[:middle]) | _apart(listing, entries[middle:])


def _lost(listing: Listing, entries: Sequence[Entry]) -> dict[Entry, Section]:
    needs = {entry: ids for entry in entries if (ids := _stored_ids(listing, entry))}
    wanted = "".join(f"{id}\n" for ids in needs.values() for id in ids).encode()
    # Unlike cat-file, this does not fetch what a partial clone lacks.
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


def _stored_ids(listing: Listing, entry: Entry) -> set[str]:
    sides = [(entry.old_id, entry.old_mode)]
    if listing.comparison.new_side != "work-tree" or not status_of(listing.git, entry.path):
        sides.append((entry.new_id, entry.new_mode))
    ids = {id for id, mode in sides if id and mode != SUBMODULE_MODE}
    return set() if entry.old_id == entry.new_id else ids


def _named(entries: Sequence[Entry]) -> list[str]:
    return literal(path for entry in entries for path in entry.paths)


def _diff(listing: Listing, paths: list[str]) -> dict[tuple[str | None, str | None], Section]:
    output = listing.git.run(*listing.diff, *_PATCH, "--", *paths)
    # An unmerged path gets a line of its own in place of a patch.
    if listing.comparison.new_side == "index":
        rows = output.split(b"\n")
        output = b"\n".join(row for row in rows if not row.startswith(b"* Unmerged path "))
    found: dict[tuple[str | None, str | None], Section] = {}
    for section in split_git_diff(output):
        # A change of type comes as a deletion and then an addition.
        if section.old_path is None and (deletion := found.pop((section.path, None), None)):
            section = fold([deletion, section]) or section
        found[section.old_path, section.new_path] = section
    return found
