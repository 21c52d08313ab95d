"""The reviewer asks for a file as it was in an earlier round. Only the agent writes to it."""

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground
from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, FileDiff
from reviewtool.diff.span import NOT_KEPT
from reviewtool.records.comment import Restore
from reviewtool.review.review import Review
from reviewtool.review.reviewer.comments import write_comment
from reviewtool.review.rounds.editions import record_edition
from reviewtool.review.rounds.spans import UNKNOWN, as_judged, since_round
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.rounds import Round


def ask_to_restore(review: Review, today: Change, round: Round, path: str) -> str:
    """The text keeps what a rebase has brought in since. Asking again queues nothing."""
    since = since_round(review, round, today)
    if since is None:
        raise BadInput(f"{UNKNOWN}.")
    file = next((each for each in since.files if path in (each.path, each.old_path)), None)
    if file is None:
        raise BadInput(f"{path} is still as it was in round {round.number}.")
    text = since.text(file, "old")
    judged = as_judged(review, round, today)
    then = judged.by_path.get(file.old_path or file.path) if judged else None
    if file.has_side("old") and not (text and text.complete and _text_is_enough(file, then)):
        raise BadInput(f"There is no text that would put {path} back. Ask for it in a comment.")
    restore = Restore(
        round=round.number, snapshot=text.digest if text else None, former_path=file.old_path
    )
    anchor = Anchor(kind="file", file=file.path)
    body = f"Put this file back as it was in round {round.number}."
    edition = record_edition(review, today, limits.FILES_KEPT_FOR_COMMENT, [file.path])
    grounded = ground(anchor, today if file.path in today.by_path else since, picked=True)
    with review.writing() as writer:
        for item in writer.state.all(CommentItem):
            if item.asks and (item.record.file, item.record.restore) == (file.path, restore):
                return item.id
        writer.keep(text)
        return write_comment(
            review, writer, anchor, grounded, body, restore=restore, edition=edition
        )


def _text_is_enough(file: FileDiff, then: FileDiff | None) -> bool:
    """Not for a link, which would be written through, nor where only a mode or line ends differ."""
    is_text = file.content == "text" and (then is None or then.content == "text")
    is_known = NOT_KEPT not in file.notes and file.status != "type-changed"
    return is_text and is_known and (file.status != "modified" or bool(file.hunks))
