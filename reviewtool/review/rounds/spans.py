"""Builds partial diffs: since a verdict, since a file was viewed, for a comment, or of a commit."""

from dataclasses import replace

from msgspec import structs

from reviewtool.base.errors import BadInput
from reviewtool.checkpoints.interdiff import as_change, edited_paths, interdiff
from reviewtool.checkpoints.rebase import rebased
from reviewtool.diff.change import Change, FileDiff, Text
from reviewtool.diff.patch.hunks import text_of
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.review import Review
from reviewtool.review.rounds.undone import undone_paths
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.rounds import Round
from reviewtool.review.state.state import State
from reviewtool.sources.factory import open_source
from reviewtool.sources.git import Git
from reviewtool.sources.source import Commit
from reviewtool.sources.targets.target import Target

UNKNOWN = "It is unknown which files that verdict was given on"


def latest_code(review: Review, today: Change) -> Change:
    """Returns the diff `today`, or a fresh one if its commit was amended or its file deleted."""
    if today.is_lost and review.target.kind == "plain":
        return review.source.read()
    if today.successor is None:
        return today
    return _read(review, Git(review.root).commit(f"{today.successor}^"), today.successor)


def since(review: Review, id: str | None, today: Change, comparison: str = "") -> Change | None:
    """Returns the edits since the saved code version `id`, or None if that cannot be loaded."""
    checkpoints, latest = review.checkpoints, latest_code(review, today)
    with checkpoints.lock:
        given = (each.given for each in review.state().rounds if each.given)
        is_reviewers = any(id in (each.checkpoint, each.seen, each.read) for each in given)
        then = checkpoints.load(id) if is_reviewers else checkpoints.load_untrusted(id)
        if then is None:
            return None
        return interdiff(checkpoints, then, checkpoints.record(latest), latest, comparison)


def start_of(round: Round, state: State) -> str | None:
    """Returns the id of the code snapshot to diff against, to show edits since `round`'s verdict.

    If the agent has since submitted a new version, the snapshot leaves out the edits that the
    reviewer never had on screen, so that those are shown again.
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


def changed_since_verdict(
    review: Review, state: State, today: Change, edits: Change | None = None
) -> list[str] | None:
    """Lists the paths edited since the current verdict. Returns None if that is unknown.

    `edits` is the diff since that verdict, if the caller already has it.
    """
    if not state.verdict:
        return []
    change = edits or since(review, state.rounds[-1].checkpoint, today)
    if change is None:
        return None
    return list(dict.fromkeys([*change.by_path, *undone_paths(review, state, today)]))


def is_next_work(review: Review, state: State, today: Change, committed: Change | None) -> bool:
    """Whether the edits since an approval are new work beside a change that is now committed.

    They must be in other files, and in no commit, or they could be pushed under the approval.
    `committed` is the result of `committed_as_approved`.
    """
    if committed is None:
        return False
    edits = since(review, state.rounds[-1].checkpoint, today)
    return edits is not None and not _paths_touched(edits) & _paths_touched(committed)


def committed_as_approved(review: Review, state: State, today: Change) -> Change | None:
    """Returns the diff of the commits, if they came after the approval and hold just that work."""
    given = state.rounds[-1].given
    if not (given and given.uncommitted and today.base and today.head):
        return None
    if today.head == given.commit:
        return None
    committed = _read(review, today.base, today.head)
    return committed if changed_since_verdict(review, state, committed) == [] else None


def _paths_touched(change: Change) -> set[str]:
    return {path for file in change.files for path in (file.path, file.old_path) if path}


def done_for(review: Review, comment: CommentItem, today: Change) -> Change | None:
    """Returns the edits made between writing the comment and the agent marking it done."""
    checkpoints = review.checkpoints
    with checkpoints.lock:
        written, done = map(checkpoints.load_untrusted, comment.checkpoints or (None, None))
        return interdiff(checkpoints, written, done, today) if written and done else None


def paths_done_for(review: Review, comment: CommentItem) -> set[str] | None:
    """Returns the paths edited between writing the comment and the agent marking it done."""
    checkpoints = review.checkpoints
    with checkpoints.lock:
        written, done = map(checkpoints.load_untrusted, comment.checkpoints or (None, None))
        return edited_paths(checkpoints, written, done) if written and done else None


def is_as_done(review: Review, comment: CommentItem, file: FileDiff) -> bool:
    """Whether the agent edited this file to handle the comment, and has not edited it since."""
    if not comment.checkpoints or file.path not in (paths_done_for(review, comment) or ()):
        return False
    with review.checkpoints.lock:
        done = review.checkpoints.load_untrusted(comment.checkpoints[1])
        return done is not None and review.checkpoints.holds(done, file)


def as_viewed(review: Review, mark: ReviewerMark, file: FileDiff, today: Change) -> Text | None:
    """Returns the file's text from when it was marked Viewed, rebased onto the current base."""
    checkpoints = review.checkpoints
    with checkpoints.lock:
        then = checkpoints.load(mark.checkpoint)
        if then and not then.has_base_of(now := checkpoints.record(today)):
            tree = rebased(checkpoints, then, now).over(now.old)
            if entry := tree.get(file.path) or tree.get(mark.item):
                return text_of(checkpoints.objects.read(entry))
    return review.store.load_snapshot(mark.snapshot or "")


def commit_change(review: Review, commit: Commit) -> Change:
    """Returns one commit's diff. For a merge, that is only what differs from git's own merge."""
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
        target = structs.replace(target, kind="commit")
    return open_source(review.root, target, review.store.places.trusted, keeper=review).read()
