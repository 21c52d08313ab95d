"""Diffs two snapshots of the code under review, to show what was edited between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from reviewtool.checkpoints.checkpoint import Checkpoint, Tree, side_by_side
from reviewtool.checkpoints.objects import Objects
from reviewtool.checkpoints.rebase import rebased
from reviewtool.checkpoints.repository import Checkpoints
from reviewtool.diff.change import SPAN_MARK, Change, Contents, FileDiff, Side, Text
from reviewtool.diff.overlay import Overlay
from reviewtool.diff.patch.file_diffs import in_tree_order
from reviewtool.sources.contents import RepositoryContents, TextCache
from reviewtool.sources.diffing.changed_files import list_files
from reviewtool.sources.diffing.differ import Differ
from reviewtool.sources.diffing.private_index import PrivateIndex
from reviewtool.sources.git import Git
from reviewtool.sources.targets.comparison import Comparison

NOT_KEPT = "Its earlier text was not kept, so this is its whole change"
_UNCOMPARED = "Its size or time differs. Its content is not compared, so it may be the same"
CONFLICT = "It had a conflict with the base, so those lines are compared with the base's"
_LEFT = "It is no longer part of the change"
_OLD_GIT = "This includes what the base brought. Leaving that out needs git 2.38 or later."


def interdiff(
    checkpoints: Checkpoints,
    earlier: Checkpoint,
    later: Checkpoint,
    today: Change,
    comparison: str = "",
) -> Change:
    """Returns the edits between two code snapshots, minus those that a rebase or merge brought."""
    expected = rebased(checkpoints, earlier, later)
    change = _change(checkpoints, *side_by_side(expected, later), later, today)
    conflicts, within = set(expected.details.conflicts), later.paths
    generated = set(earlier.details.generated)

    def noted(file: FileDiff) -> FileDiff:
        notes = [CONFLICT] * (file.path in conflicts)
        notes += [_LEFT] * (file.has_side("new") and file.path not in within)
        is_generated = file.generated or (file.path not in within and file.path in generated)
        if not notes and is_generated == file.generated:
            return file
        return replace(file, notes=(*file.notes, *notes), generated=is_generated)

    notice = _OLD_GIT if expected.details.has_bases_edits and change.files else None
    files = tuple(map(noted, change.files))
    return replace(change, files=files, comparison=comparison, notice=notice)


def edited_paths(checkpoints: Checkpoints, earlier: Checkpoint, later: Checkpoint) -> set[str]:
    """Returns the paths edited between two code snapshots, except by a rebase or merge."""
    before, after = side_by_side(rebased(checkpoints, earlier, later), later)
    return before.keys() | after.keys()


def as_change(checkpoints: Checkpoints, then: Checkpoint, today: Change | None) -> Change:
    """Returns the review's whole diff as it was when the snapshot `then` was taken."""
    change = _change(checkpoints, then.old, then.new, then, today)
    details = then.details
    files = (replace(file, is_whole=True) if details.is_whole else file for file in change.files)
    return replace(change, files=tuple(files), comparison=details.comparison, base=details.base)


def diff_trees(objects: Objects, old: Tree, new: Tree) -> Change:
    """Diffs two git trees the same way as the work tree is diffed, so that the hunks match."""
    git, blobs = objects.git, objects.blobs
    base, head = objects.commit([old, new])
    comparison = Comparison(base, head, "commit", "", "")
    with list_files(git, comparison, (), untracked=False, index=_NoIndex(git)) as listing:
        diffed = {each.file.path: each for each in Differ(git, blobs).diff(listing, None)}
    files = in_tree_order(each.file for each in diffed.values())
    return Change(files, RepositoryContents(git, blobs, TextCache(), listing, diffed))


def _change(
    checkpoints: Checkpoints, old: Tree, new: Tree, later: Checkpoint, today: Change | None
) -> Change:
    if today and not (old or new):
        return Change((), today.contents, today.title)
    own = diff_trees(checkpoints.objects, old, new)
    now = checkpoints.record(today) if today else Checkpoint({}, {})
    generated, files, current = set(later.details.generated), [], set()
    for file in own.files:
        before, after = old.get(file.old_path or file.path), new.get(file.path)
        todays = today.by_path.get(file.path) if today else None
        if todays and after != now.new.get(file.path):
            todays = None
        unkept = checkpoints.placeholders.get(after or "") or checkpoints.placeholders.get(
            before or ""
        )
        is_same = todays and todays.old_path == file.old_path and file.status != "renamed"
        if todays and is_same and before == now.old.get(file.path):
            file = todays
        elif todays and unkept:
            notes = (*todays.notes, NOT_KEPT) if todays.content == "text" else todays.notes
            if before and not todays.ids and todays.content == "too-large":
                notes = (*notes, _UNCOMPARED)
            file = replace(todays, notes=notes)
        else:
            own_version = todays.version if todays else ""
            version = f"{own_version}{SPAN_MARK}{file.version}" if today else file.version
            file = replace(file, version=version, generated=file.path in generated)
            if unkept:
                file = replace(file, content=unkept.content, notes=unkept.notes, load_hunks=tuple)
                file = replace(file, added=0, removed=0)
        files.append(file)
        current |= {file.path} if todays else set()
    contents = _Contents(own, today, current)
    return Change(tuple(files), contents, today.title if today else "")


class _NoIndex(PrivateIndex):
    """Skips copying the index, which a diff of two commits does not use."""

    @contextmanager
    def copy(self) -> Iterator[Git]:
        yield self._git


class _Contents(Overlay):
    """Reads the diffed files from saved snapshots, and any other file from today's code."""

    def __init__(self, own: Change, today: Change | None, current: set[str]) -> None:
        super().__init__((today or own).contents)
        self._own, self._today = own, today
        self._current = current  # paths whose content in the newer snapshot is still up to date
        self.reach = today.contents.reach if today else "the change"

    def text(self, file: FileDiff, side: Side) -> Text | None:
        contents, stored = self._source(file, side)
        return contents.text(stored, side) if file.content != "unavailable" else None

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        contents, stored = self._source(file, side)
        return contents.data(stored, side) if file.content in ("text", "binary") else None

    def exists(self, path: str) -> bool:
        file = self._own.by_path.get(path)
        return file.has_side("new") if file else self._under.exists(path)

    def peek(self, path: str) -> Text | None:
        return (self._own.contents if path in self._own.by_path else self._under).peek(path)

    def _source(self, file: FileDiff, side: Side) -> tuple[Contents, FileDiff]:
        """Returns where to read one side of `file`: today's code if it matches, else a snapshot."""
        is_own = SPAN_MARK in file.version and not (side == "new" and file.path in self._current)
        todays = self._today.by_path.get(file.path) if self._today and not is_own else None
        if self._today and todays:
            return self._today.contents, todays
        return self._own.contents, self._own.by_path.get(file.path, file)
