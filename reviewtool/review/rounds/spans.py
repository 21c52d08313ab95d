"""What has changed since a verdict or a viewing, for a comment, or in one commit."""

from dataclasses import replace

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, FileDiff, Ids, Text
from reviewtool.diff.span import between
from reviewtool.records.edition import EditionFile
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.review import Review
from reviewtool.review.rounds.editions import change_of, edition_change
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.rounds import Round
from reviewtool.review.state.state import State
from reviewtool.sources.source import Commit, open_source
from reviewtool.sources.targets.target import Target

UNKNOWN = "It is unknown which files that verdict was given on"


def as_judged(review: Review, round: Round, today: Change) -> Change | None:
    """None if that is unknown, as it is of a verdict that an older reviewtool took."""
    return edition_change(review, round.given.edition if round.given else None, today)


def since_round(review: Review, round: Round, today: Change) -> Change | None:
    then = as_judged(review, round, today)
    return then and _between(review, then, today, f"since round {round.number}")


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
    change = since_round(review, state.rounds[-1], today)
    return list(change.by_path) if change else None


def done_for(review: Review, comment: CommentItem, today: Change) -> Change | None:
    """Between the comment and the agent's `done`."""
    judged = [round.given.edition for round in review.state().rounds if round.given]
    keys = comment.editions or (None, None)
    written, done = (edition_change(review, key, today, judged) for key in keys)
    return written and done and _between(review, written, done)


def as_viewed(review: Review, mark: ReviewerMark, file: FileDiff, today: Change) -> Text | None:
    """The old side of what has changed in a file since it was marked as viewed."""
    if not review.store.has_snapshot(mark.snapshot or ""):
        return None
    ids = Ids(mark.base, "") if mark.base else None
    seen = EditionFile(file.path, "modified", mark.version or "", ids=ids, text=mark.snapshot)
    span = between(change_of(review, (seen,), today), replace(today, files=(file,)))
    return span.text(replace(file, status="modified"), "old")


def commit_change(review: Review, commit: Commit) -> Change:
    target = Target("commit", base=commit.parent or None, head=commit.id, paths=review.target.paths)
    return open_source(review.root, target, review.store.folder, keeper=review).read()


def _between(review: Review, earlier: Change, later: Change, comparison: str = "") -> Change:
    """Staged work is compared with HEAD, which an edit must not be able to hide in."""
    return between(earlier, later, comparison, owns_base=review.target.kind == "staged")
