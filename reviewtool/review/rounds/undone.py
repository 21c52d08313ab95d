"""Finds edits that were committed after an approval, and then undone in the work tree alone.

The review's diff is of the work tree, so it does not show them, but a push would send them.
"""

from collections import Counter

from reviewtool.diff.change import Change, FileDiff, Text
from reviewtool.review.review import Review
from reviewtool.review.state.state import State
from reviewtool.sources.factory import open_source
from reviewtool.sources.git import Git, display_path, literal
from reviewtool.sources.resolver import uncommitted_paths
from reviewtool.sources.targets.target import Target


def undone_paths(review: Review, state: State, today: Change) -> list[str]:
    given, git = state.rounds[-1].given, Git(review.root)
    approved = given.commit if given and state.verdict == "approved" else None
    if not (approved and today.head and today.head != approved and review.target.follows_checkout):
        return []
    if review.is_gone or git.commit("HEAD") != today.head:
        return []
    if not (edited := uncommitted_paths(git, review.target, today.head)):
        return []
    start = git.commit(approved) and git.merge_base(approved, today.head)
    since = Target("range", base=start or today.base, head=today.head)
    source = open_source(review.root, since, review.store.places.trusted, keeper=review)
    committed = source.read(only=[display_path(path) for path in edited])
    return [file.path for file in committed.files if not _is_partial(file, committed, today)]


def last_commit_to(review: Review, paths: list[str]) -> str:
    return Git(review.root).ask("rev-list", "-1", "HEAD", "--", *literal(paths)) or ""


def _is_partial(file: FileDiff, committed: Change, today: Change) -> bool:
    """Whether the commits took the file only part of the way to what the work tree holds."""
    shown = today.by_path.get(file.path)
    now = _lines(today.text(shown, "new") if shown else today.contents.peek(file.path))
    old, new = _lines(committed.text(file, "old")), _lines(committed.text(file, "new"))
    return file.content == "text" and old != new and (old & now) <= new <= (old | now)


def _lines(text: Text | None) -> Counter[str]:
    return Counter(text.lines if text else ())
