"""Asks the agent to restore a file to how it was at one of the reviewer's verdicts."""

from hashlib import sha256

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground
from reviewtool.base.errors import BadInput
from reviewtool.base.text import is_utf8
from reviewtool.checkpoints.interdiff import CONFLICT, NOT_KEPT
from reviewtool.diff.change import Change, FileDiff, Text
from reviewtool.diff.patch.hunks import text_of
from reviewtool.records.comment import Restore
from reviewtool.review.review import Review
from reviewtool.review.reviewer.comments import write_comment
from reviewtool.review.rounds.on_screen import note_shown
from reviewtool.review.rounds.spans import UNKNOWN, since
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.rounds import Round


def ask_to_restore(review: Review, today: Change, round: Round, path: str) -> str:
    """Adds a comment asking the agent to restore `path`, unless one is pending. Returns its id."""
    edits, file, text = text_to_restore(review, today, round, path)
    data = _as_written(edits, file, text) if text else None
    restore = Restore(
        round=round.number,
        snapshot=None if data is None else sha256(data).hexdigest(),
        former_path=file.old_path,
        executable=_executable_to_restore(file),
    )
    anchor = Anchor(kind="file", file=file.path)
    body = f"Put this file back as it was in round {round.number}."
    checkpoint = note_shown(review, today)
    grounded = ground(anchor, today if file.path in today.by_path else edits, picked=True)
    with review.writing() as writer:
        for item in writer.state.all(CommentItem):
            if item.asks and (item.record.file, item.record.restore) == (file.path, restore):
                return item.id
        writer.keep(data)
        return write_comment(
            review, writer, anchor, grounded, body, restore=restore, checkpoint=checkpoint
        )


def text_to_restore(
    review: Review, today: Change, round: Round, path: str
) -> tuple[Change, FileDiff, Text | None]:
    """Returns the diff since `round`, the entry for `path` in it, and the text to restore.

    The text is rebased onto the current base commit. It is None if the file did not exist then.
    """
    edits = since(review, round.checkpoint, today)
    if edits is None:
        raise BadInput(f"{UNKNOWN}.")
    file = next((each for each in edits.files if path in (each.path, each.old_path)), None)
    if file is None:
        raise BadInput(f"{path} is still as it was in round {round.number}.")
    text = edits.text(file, "old")
    is_known = not (edits.notice or {CONFLICT, NOT_KEPT}.intersection(file.notes))
    if not is_known or (file.has_side("old") and not (text and _text_is_enough(file, edits))):
        raise BadInput(f"There is no text that would put {path} back. Ask for it in a comment.")
    return edits, file, text


def _as_written(edits: Change, file: FileDiff, text: Text) -> bytes:
    """Returns the bytes to restore: the file's original bytes if UTF-8, or else `text` encoded."""
    data = edits.contents.data(file, "old")
    return data if data and is_utf8(data) and text_of(data) == text else text.encode()


def _executable_to_restore(file: FileDiff) -> bool | None:
    """Returns whether the old file was executable, or None if that bit needs no restoring."""
    if not (file.ids and file.has_side("old")):
        return None
    was, now = (each.startswith("100755") for each in (file.ids.old, file.ids.new))
    return None if was == now else was


def _text_is_enough(file: FileDiff, edits: Change) -> bool:
    """Whether rewriting the old text can undo the edit: not if only its mode or type changed."""
    is_text = file.content == "text" and file.status != "type-changed"
    return is_text and (
        file.status != "modified" or edits.text(file, "old") != edits.text(file, "new")
    )
