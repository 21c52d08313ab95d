"""Finds edits that were committed after an approval, and then undone in the work tree alone.

The review's diff is of the work tree, so it does not show them, but a push would send them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import Change, FileDiff
from reviewtool.review.review import Review
from reviewtool.review.state.state import State
from reviewtool.sources.blobs import Blobs
from reviewtool.sources.diffing.changed_files import list_files
from reviewtool.sources.diffing.differ import Differ
from reviewtool.sources.git import Git, display_path, literal
from reviewtool.sources.history import CommitReader
from reviewtool.sources.resolver import uncommitted_paths
from reviewtool.sources.targets.checkout import current_checkout
from reviewtool.sources.targets.comparison import Comparison

# Counts a diff's edits as (the file's path in the base, the kind of edit, its content). They have
# no line numbers, so they stay the same through a rebase.
Edits = Counter[tuple[str, str, str]]


def undone_paths(review: Review, state: State, today: Change) -> list[str]:
    given = state.rounds[-1].given
    approved = given.commit if given and state.verdict == "approved" else None
    if not (approved and today.head and today.head != approved and review.target.follows_checkout):
        return []
    try:
        return [] if review.is_gone else _undone(review, approved, today.head, today)
    except ReviewError:  # for example, a partial clone lacks a git object that is needed
        return []


def last_commit_to(review: Review, path: str) -> str:
    newest = "rev-list", "-1", "--first-parent", "HEAD"
    return Git(review.root).ask(*newest, "--", *literal([path])) or ""


def _undone(review: Review, approved: str, head: str, today: Change) -> list[str]:
    """Lists the files where commit `head` differs both from commit `approved` and from the disk."""
    git, base = Git(review.root), today.base or head
    if (now := current_checkout(git)).head != head:
        return []
    paths = set(map(display_path, uncommitted_paths(git, review.target, head)))
    paths |= {file.old_path for file in today.files if file.old_path and file.path in paths}
    # Compare with the merge base too: a reset or amend can restore its files, which is no new edit.
    shared = git.merge_base(approved, head)
    earlier = {approved, shared} if shared else set()
    history = CommitReader(git)
    committed = history.entries(head, paths) or {}
    for commit in earlier:
        before = history.entries(commit, paths) or {}
        paths = {path for path in paths if before.get(path) != committed.get(path)}
    if not paths:
        return []

    def edits_in(commit: str) -> Edits:
        # Diff each commit from its fork point. For HEAD that is `base`, except during a merge.
        fork = git.merge_base(commit, base) if commit != head or now.merging else None
        comparison = Comparison(fork or base, commit, "commit", "", "")
        with list_files(git, comparison, review.target.paths, untracked=False) as listing:
            diffed = Differ(git, Blobs(git)).diff(listing, paths)
        return _edits((each.file for each in diffed), paths)

    at_head, on_disk = edits_in(head), _edits(today.files, paths)
    known = {commit: edits_in(commit) for commit in earlier}
    strays = at_head - on_disk
    for edits in known.values():
        strays &= at_head - edits
    if shared == approved:  # also count approved edits that are on disk but that HEAD dropped
        strays += (known[approved] & on_disk) - at_head
    names = {file.old_path: file.path for file in today.files if file.status == "renamed"}
    return sorted({names.get(path, path) for path, _, _ in strays})


def _edits(files: Iterable[FileDiff], paths: set[str]) -> Edits:
    files = (file for file in files if file.path in paths or file.old_path in paths)
    return Counter((file.old_path or file.path, *edit) for file in files for edit in _of(file))


def _of(file: FileDiff) -> Iterator[tuple[str, str]]:
    if file.status in ("deleted", "renamed"):
        yield "gone", ""
    if file.status == "deleted":
        return
    if file.status != "modified":
        yield "name", file.path
    if file.ids:
        old_mode, old_id = file.ids.old.split(" ")[:2]
        mode, id = file.ids.new.split(" ")[:2]
        if mode != old_mode:
            yield "mode", mode
        if file.content != "text" and id != old_id:
            yield "content", id
    if file.content == "text":
        lines = (line for hunk in file.hunks for line in hunk.lines)
        yield from ((line.kind, line.text) for line in lines if None in (line.old, line.new))
