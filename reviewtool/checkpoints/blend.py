"""Tracks what the reviewer has seen, by applying the edits that were on screen to a snapshot."""

from collections.abc import Mapping, Sequence

from reviewtool.checkpoints.checkpoint import Checkpoint, only, side_by_side, trimmed
from reviewtool.checkpoints.interdiff import diff_trees
from reviewtool.checkpoints.objects import Objects
from reviewtool.diff.change import FileDiff
from reviewtool.diff.patch.bodies import split_lines

# Inclusive ranges of line numbers. 0 means above the first line, and last + 1 below the last.
Ranges = Sequence[tuple[int, int]]


def blended(
    objects: Objects, known: Checkpoint, shown: Checkpoint, lines: Mapping[str, Ranges]
) -> Checkpoint:
    """Returns the code snapshot `known`, updated to match `shown` only within the ranges `lines`.

    Both snapshots must have the same base commit.
    """
    before, after = side_by_side(known, shown)
    if lines.keys().isdisjoint(before.keys() | after.keys()):
        return known
    # Include deleted files, so that git can detect one that was renamed.
    paths = set(lines) | (before.keys() - after.keys())
    base = known.old | shown.old
    tree = known.over(base)
    for file in diff_trees(objects, only(paths, before), only(paths, after)).files:
        if file.path not in lines:
            continue
        old, new = tree.pop(file.old_path or file.path, None), after.get(file.path)
        was, now = ((entry and objects.read(entry)) or b"" for entry in (old, new))
        has_lines = file.content == "text" and b"\0" not in was + now
        seen = _seen_text(file, was, now, lines[file.path]) if has_lines else now
        if seen == now:
            tree |= {file.path: new} if new else {}
        elif entry := old or (seen and new):
            tree[file.path] = f"{entry.split()[0]} {objects.add(seen)}"
    return trimmed(base, tree, known.details)


def _seen_text(file: FileDiff, old: bytes, new: bytes, ranges: Ranges) -> bytes:
    before, after = split_lines(old), split_lines(new)
    bottom = len(after) + 1
    seen = {n for first, last in ranges for n in range(min(first, bottom), min(last, bottom) + 1)}
    kept: list[bytes] = []
    done = 0
    for hunk in file.hunks:
        kept += before[done : hunk.indexes("old").start]
        done, above = hunk.indexes("old").stop, hunk.indexes("new").start
        for line in hunk.lines:
            if line.new:
                above = line.new
                # Count a blank line as seen if the line above was: rendered Markdown omits it.
                is_seen = above in seen or (not line.text.strip() and above - 1 in seen)
                kept += [after[above - 1]] if line.old or is_seen else []
            # Keep a removed line, unless the reviewer had the lines above and below it on screen.
            elif line.old and not {above, above + 1} <= seen:
                kept.append(before[line.old - 1])
    *others, last = [*kept, *before[done:]] or [b""]
    return b"".join(line.removesuffix(b"\n") + b"\n" for line in others) + last
