"""The reviewer's decisions: accepting suggestions, marking files Viewed and giving a verdict."""

from reviewtool.anchors.anchor import Position
from reviewtool.anchors.sides import image_digest
from reviewtool.base.cache import Cache
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Change, FileDiff
from reviewtool.records.marks import (
    AfterApproval,
    AgentMark,
    ReviewerMark,
    ReviewVerdict,
    SuggestionVerdict,
    Verdict,
)
from reviewtool.review.layout.locator import Locator
from reviewtool.review.review import Review, Writer
from reviewtool.review.reviewer.comments import write_verdict_comment
from reviewtool.review.rounds.on_screen import keep_progress, note_shown
from reviewtool.review.rounds.undone import undone_paths
from reviewtool.review.state.items import CommentItem, SuggestionItem
from reviewtool.review.state.state import State
from reviewtool.sources.git import Git
from reviewtool.sources.resolver import uncommitted_paths

_digests: Cache[tuple[str, str], str] = Cache(10_000)


def decide(
    review: Review, locator: Locator, id: str, revision: int, verdict: SuggestionVerdict | None
) -> None:
    """Accepts or rejects a suggestion. Accepting also rejects other suggestions for those lines.

    A `verdict` of None undoes the last decision, including the rejections that it caused.
    """
    with review.writing() as writer:
        item = writer.state.get(id, SuggestionItem)
        if revision != item.revision or item.withdrawn:
            raise BadInput("This suggestion has changed since it was shown. Read it again.")
        others = [each for each in writer.state.all(SuggestionItem) if each.id != id]
        records = [Verdict(item=id, revision=revision, verdict=verdict)]
        position = locator.locate(item)
        # If the suggested edit was undone in the file, log it as reverted, so Accept works again.
        if item.is_put_back(position):
            undone = AgentMark(mark="reverted", item=id, revision=revision)
            writer.add(review.store.agent_marks, undone)
        if verdict == "accepted":
            if not position.is_inline and not item.in_file:
                raise BadInput("The lines that it would replace are not there. Ask for a new one.")
            records += [
                Verdict(item=each.id, revision=each.revision, verdict="rejected", because=id)
                for each in others
                if each.status in ("open", "accepted") and _overlap(position, locator.locate(each))
            ]
        else:
            records += [
                Verdict(item=each.id, revision=each.revision, verdict=None)
                for each in others
                if each.displaced_by == id
            ]
        for record in records:
            if record.verdict != "accepted":
                _note_if_applied(review, writer, locator, record.item)
        writer.add(review.store.verdicts, *records)


def _note_if_applied(review: Review, writer: Writer, locator: Locator, id: str) -> None:
    """Logs an accepted suggestion as applied if the file holds its text, so it can be reverted."""
    item = writer.state.get(id, SuggestionItem)
    if item.status == "accepted" and (found := locator.edit_in_file(item)):
        state, stamp, text = found
        if state == "proposed":
            writer.keep(text)
            mark = AgentMark(mark="applied", item=id, revision=item.revision, stamp=stamp)
            writer.add(review.store.agent_marks, mark)


def finish(
    review: Review,
    verdict: ReviewVerdict | None,
    change: Change | None = None,
    then: AfterApproval | None = None,
    *,
    body: str = "",
    key: str | None = None,
) -> None:
    """Approves the change or requests changes. A `verdict` of None reopens the review instead.

    A verdict also posts `body` as a comment, reveals hidden quiz results, and sends the agent any
    comments that were held back. Approval resolves the comments that the agent marked done.
    """
    change = change or review.change()
    reopening = Verdict(verdict=None, moved_to=change.successor)
    record = _verdict_on(review, change, verdict) if verdict else reopening
    undone = undone_paths(review, review.state(), change) if verdict else []
    with review.writing() as writer:
        # Store the comment and the verdict together, or the agent would wake for the comment alone.
        if verdict and body.strip():
            write_verdict_comment(review, writer, change, body, key, record.checkpoint)
        state = writer.state
        is_of_other_code = undone or (verdict and state.rounds[-1].checkpoint != record.checkpoint)
        is_repeat = (verdict, then) == (state.verdict, state.then) and not is_of_other_code
        if is_repeat and not state.verdict_is_imported:
            return
        if verdict and state.exam:
            writer.add(review.store.marks, ReviewerMark(mark="handed-in"))
        if verdict == "approved":
            settles = tuple(each.id for each in state.all(CommentItem) if each.is_done)
            record = record.model_copy(update={"settles": settles, "then": then})
        writer.add(review.store.verdicts, record)


def _verdict_on(review: Review, change: Change, verdict: ReviewVerdict) -> Verdict:
    seen, read = keep_progress(review, change)
    return Verdict(
        verdict=verdict,
        checkpoint=note_shown(review, change),
        seen=seen,
        read=read,
        commit=change.head,
        uncommitted=has_uncommitted_edits(review, change),
    )


def has_uncommitted_edits(review: Review, change: Change) -> bool:
    if not (change.head and review.target.follows_checkout):
        return False
    git = Git(review.root)
    is_checked_out = git.commit("HEAD") == change.head
    return is_checked_out and bool(uncommitted_paths(git, review.target, change.head))


def set_paused(review: Review, on: bool) -> None:
    with review.writing() as writer:
        writer.add(review.store.marks, ReviewerMark(mark="paused", on=on))


def set_by_path(review: Review, on: bool) -> None:
    """Sets whether files sort by path. This is stored per review, as it renumbers the questions."""
    with review.writing() as writer:
        writer.add(review.store.marks, ReviewerMark(mark="by-path", on=on))


def set_viewed(review: Review, change: Change, path: str, on: bool) -> None:
    """Marks a file as viewed, and saves its text so that later edits to it can be shown."""
    file = change.by_path.get(path)
    if file is None:
        raise BadInput(f"{path} is no longer in the change.")
    text = change.text(file, "new") if on else None
    mark = ReviewerMark(
        mark="viewed",
        item=path,
        on=on,
        version=file.version,
        snapshot=_digest(change, file) if on else None,
        checkpoint=review.checkpoint(change) if on else None,
    )
    with review.writing() as writer:
        writer.keep(text)
        # Clear any Viewed flag under the file's old path, or it would come back after a rename.
        former = viewed_marks(writer.state, change).get(path)
        if former and former.item != path:
            writer.add(review.store.marks, ReviewerMark(mark="viewed", item=former.item, on=False))
        writer.add(review.store.marks, mark)


def viewed_marks(state: State, change: Change) -> dict[str, ReviewerMark]:
    """Maps each file's current path to the log entry that ticked it as Viewed, if there is one."""
    marks = {
        file.path: mark
        for file in change.files
        if (mark := state.viewed.get(file.path) or state.viewed.get(_renamed_from(file)))
    }
    # Git cannot report the rename of a file that the base lacks, so match such files by content.
    taken = {mark.item for mark in marks.values()}
    strays = {
        mark.snapshot: mark
        for path, mark in state.viewed.items()
        if mark.snapshot and path not in taken and not change.contents.exists(path)
    }
    for file in change.files:
        is_candidate = strays and file.status in ("added", "modified") and file.path not in marks
        if is_candidate and (mark := strays.pop(_digest(change, file) or "", None)):
            marks[file.path] = mark.model_copy(update={"version": file.version})
    return marks


def _renamed_from(file: FileDiff) -> str:
    return (file.status == "renamed" and file.old_path) or ""


def _digest(change: Change, file: FileDiff) -> str | None:
    def read() -> str:
        text = change.text(file, "new")
        return text.digest if text else image_digest(change, file, "new") or ""

    return _digests.get_or_make((file.path, file.version), read) or None


def _overlap(one: Position, other: Position) -> bool:
    if not (one.is_inline and other.is_inline and one.file == other.file):
        return False
    first = max(one.from_line or 0, other.from_line or 0)
    return first <= min(one.to_line or 0, other.to_line or 0)
