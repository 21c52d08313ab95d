"""What has changed since a verdict or a viewing, for a comment, or in one commit."""

from dataclasses import replace

from reviewtool.base.errors import BadInput
from reviewtool.checkpoints.interdiff import as_change, edited_paths, interdiff
from reviewtool.checkpoints.rebase import rebased
from reviewtool.diff.change import Change, FileDiff, Text
from reviewtool.diff.patch.hunks import text_of
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.review import Review
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.rounds import Round
from reviewtool.review.state.state import State
from reviewtool.sources.git import Git
from reviewtool.sources.source import Commit, open_source
from reviewtool.sources.targets.target import Target

UNKNOWN = "It is unknown which files that verdict was given on"


def latest_code(review: Review, today: Change) -> Change:
    """What to check a verdict against, where the page shows something earlier.

    A review of one commit stays on it, but the agent's edits are in the amended one. A plan that
    was deleted is shown as it was last seen.
    """
    if today.is_lost and review.target.kind == "plain":
        return review.source.read()
    if today.successor is None:
        return today
    return _read(review, Git(review.root).commit(f"{today.successor}^"), today.successor)


def since(review: Review, id: str | None, today: Change, comparison: str = "") -> Change | None:
    """Since a checkpoint that a link or a record names. None if that is unknown."""
    checkpoints, latest = review.checkpoints, latest_code(review, today)
    with checkpoints.lock:
        given = (each.given for each in review.state().rounds if each.given)
        is_reviewers = any(id in (each.checkpoint, each.seen, each.read) for each in given)
        then = checkpoints.load(id) if is_reviewers else checkpoints.load_untrusted(id)
        if then is None:
            return None
        return interdiff(checkpoints, then, checkpoints.record(latest), latest, comparison)


def start_of(round: Round, state: State) -> str | None:
    """The checkpoint that "since this round" begins at.

    A standing verdict is of the whole code. Once the next round has begun, an edit that the
    reviewer never had on screen belongs to that round, even if it came before the verdict.
    """
    seen = round.given.seen if round.given and round.number < state.round else None
    return seen or round.checkpoint


def since_round(review: Review, round: Round, today: Change) -> Change | None:
    return since(review, start_of(round, review.state()), today, f"since round {round.number}")


def as_judged(review: Review, round: Round, today: Change) -> Change | None:
    checkpoints = review.checkpoints
    with checkpoints.lock:
        then = checkpoints.load(round.checkpoint)
        return as_change(checkpoints, then, today) if then else None


def since_last_verdict(review: Review, today: Change) -> Change:
    round = review.state().last_judged
    if round is None:
        raise BadInput("No verdict has been given yet. Plain `diff` prints the whole change.")
    if (change := since_round(review, round, today)) is None:
        raise BadInput(f"{UNKNOWN}. Plain `diff` prints the whole change.")
    return change


def changed_since_verdict(review: Review, state: State, today: Change) -> list[str] | None:
    """The paths that differ from what the standing verdict was given on. None if unknown."""
    if not state.verdict:
        return []
    change = since(review, state.rounds[-1].checkpoint, today)
    return list(change.by_path) if change else None


def done_for(review: Review, comment: CommentItem, today: Change) -> Change | None:
    """Between the comment and the agent's `done`."""
    checkpoints = review.checkpoints
    with checkpoints.lock:
        written, done = map(checkpoints.load_untrusted, comment.checkpoints or (None, None))
        return interdiff(checkpoints, written, done, today) if written and done else None


def paths_done_for(review: Review, comment: CommentItem) -> set[str] | None:
    """Those of `done_for`, for the card."""
    checkpoints = review.checkpoints
    with checkpoints.lock:
        written, done = map(checkpoints.load_untrusted, comment.checkpoints or (None, None))
        return edited_paths(checkpoints, written, done) if written and done else None


def is_as_done(review: Review, comment: CommentItem, file: FileDiff) -> bool:
    """Whether the file was edited for the comment, and not again since."""
    if not comment.checkpoints or file.path not in (paths_done_for(review, comment) or ()):
        return False
    with review.checkpoints.lock:
        done = review.checkpoints.load_untrusted(comment.checkpoints[1])
        return done is not None and review.checkpoints.holds(done, file)


def as_viewed(review: Review, mark: ReviewerMark, file: FileDiff, today: Change) -> Text | None:
    """The old side of what has changed in a file since it was marked as viewed."""
    checkpoints = review.checkpoints
    with checkpoints.lock:
        then = checkpoints.load(mark.checkpoint)
        if then and not then.has_base_of(now := checkpoints.record(today)):
            tree = rebased(checkpoints, then, now).over(now.old)
            if entry := tree.get(file.path) or tree.get(mark.item):
                return text_of(checkpoints.objects.read(entry))
    return review.store.load_snapshot(mark.snapshot or "")


def commit_change(review: Review, commit: Commit) -> Change:
    """Of a merge, only what differs from the result that git reaches by itself."""
    fork = commit.merged and Git(review.root).merge_base(commit.parent, commit.merged)
    if not fork:
        return _read(review, commit.parent or None, commit.id)
    before, after = _read(review, fork, commit.parent), _read(review, commit.merged, commit.id)
    checkpoints = review.checkpoints
    with checkpoints.lock:
        own = interdiff(checkpoints, checkpoints.record(before), checkpoints.record(after), after)
    return replace(own, comparison=f"merge {commit.id[:7]}, without what it took in")


def _read(review: Review, base: str | None, head: str) -> Change:
    target = Target("range", base=base, head=head, paths=review.target.paths)
    if base is None:
        target = replace(target, kind="commit")
    return open_source(review.root, target, review.store.places.trusted, keeper=review).read()
