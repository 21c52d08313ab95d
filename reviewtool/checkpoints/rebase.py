"""Rebases a saved snapshot of the change onto a newer base commit, with `git merge-tree`.

Any difference between the result and today's code is then the agent's edit, and not upstream's.
"""

import re
from functools import partial

from msgspec.structs import replace

from reviewtool.checkpoints.checkpoint import Checkpoint, Tree, only, trimmed
from reviewtool.checkpoints.objects import Objects
from reviewtool.checkpoints.repository import Checkpoints
from reviewtool.sources.git import GitError
from reviewtool.sources.scratch import MARKER_SIZE

_MERGE = (
    *("-c", "merge.conflictStyle=diff3", "-c", "merge.directoryRenames=false"),
    *("merge-tree", "--write-tree", "-z", "--no-messages"),
)
# Matches a diff3-style conflict. The groups are the lines of the new base commit, of the old base
# commit, and of the change under review.
_CONFLICT = re.compile(
    rb"(?ms)^<{%d} [^\n]*\n(.*?)^\|{%d}[^\n]*\n(.*?)^={%d}\r?\n(.*?)^>{%d} [^\n]*\n"
    % ((MARKER_SIZE,) * 4)
)


def rebased(checkpoints: Checkpoints, earlier: Checkpoint, later: Checkpoint) -> Checkpoint:
    """Returns the snapshot `earlier`, rebased onto the base commit of the snapshot `later`."""
    if earlier.has_base_of(later):
        return earlier
    base = _base_around(checkpoints, earlier, later)
    details = replace(earlier.details, base=later.details.base)
    if only(earlier.paths, base) == earlier.old:
        return Checkpoint(earlier.old, earlier.new, details)
    objects = checkpoints.objects
    commits = objects.commit([earlier.old, base, earlier.new], on_first=True)
    try:
        output = objects.git.run(*_MERGE, *commits[1:], ok=(0, 1))
    except GitError:  # git before 2.38 has no `merge-tree --write-tree`
        return trimmed(base, earlier.over(base), replace(details, has_bases_edits=True))
    tree, *rows = output.decode(errors="replace").split("\0")[:-1]
    merged, now = objects.files(tree) or {}, later.over(base)
    stages: dict[str, dict[str, str]] = {}
    for row in filter(None, rows):
        fields, _, path = row.partition("\t")
        entry, _, stage = fields.rpartition(" ")
        stages.setdefault(path, {})[stage] = entry
    for path, sides in stages.items():
        marked, bases, own = merged.pop(path, None), sides.get("2"), sides.get("3")
        if settled := _settled(objects, marked, bases, own, now.get(path)):
            merged[path] = settled
    return trimmed(base, merged, replace(details, conflicts=(*details.conflicts, *stages)))


def _base_around(checkpoints: Checkpoints, earlier: Checkpoint, later: Checkpoint) -> Tree:
    """Returns the files of `later`'s base commit, for each path that either snapshot changes."""
    history, commit = checkpoints.history, later.details.base
    outside = earlier.paths - later.paths
    found = history.entries(commit, outside) if history and commit else None
    if not (history and commit) or found is None:
        return only(outside, earlier.old) | later.old
    if earlier.details.base and (gone := earlier.old.keys() - found.keys() - later.old.keys()):
        renames = history.renames(earlier.details.base, commit)
        new_names = {renames[path] for path in gone if path in renames} - later.paths
        found |= history.entries(commit, new_names) or {}
    base = {}
    for path, entry in found.items():
        mode, id = entry.split()
        base[path] = checkpoints.entry_for(entry, mode, partial(history.read, id))
    return base | later.old


def _settled(
    objects: Objects, marked: str | None, bases: str | None, own: str | None, now: str | None
) -> str | None:
    """Resolves a rebase conflict in one file. Returns its "MODE ID", or None for no file.

    `marked` is the file with conflict markers, `bases` the new base commit's version, `own` the
    change's, and `now` today's. Keeps the base's lines, and any of the change's that `now` lost.
    The result is made to differ from `now`, so that the agent's own resolution shows in the diff.
    """
    text = (marked and objects.read(marked)) or b""
    if not (marked and _CONFLICT.search(text)):
        return own if bases == now else bases
    today = (now and objects.read(now)) or b""
    kept = set(today.splitlines())

    def with_lost_lines(conflict: re.Match[bytes]) -> bytes:
        known = kept.union(conflict[1].splitlines(), conflict[2].splitlines())
        lines = conflict[3].splitlines(keepends=True)
        return b"".join(line for line in lines if line.rstrip(b"\r\n") not in known) + conflict[1]

    settled = _CONFLICT.sub(with_lost_lines, text)
    # If the resolved file equals today's, the diff would be empty, so keep the conflict markers.
    if settled == today:
        settled = _CONFLICT.sub(rb"<<<<<<< the base\n\1=======\n\3>>>>>>> as you saw it\n", text)
    return f"{marked.split()[0]} {objects.add(settled)}"
