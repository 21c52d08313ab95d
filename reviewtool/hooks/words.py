"""Saves the user's prompts to the coding agent, each in the folder of the review that it led to."""

from datetime import datetime
from pathlib import Path

from reviewtool.base.errors import BadInput
from reviewtool.base.user_words import untaken_words
from reviewtool.documents import is_document
from reviewtool.sources.targets.target import Target, stored_target
from reviewtool.store import data_folder
from reviewtool.store.conversations import Conversation
from reviewtool.store.task import Task, editing_task, read_task, untaken_messages


def take_review(conversation: Conversation, data: Path) -> None:
    """Links the review in `data` to the agent's session, and saves the user's prompts with it."""
    earlier, opened_at = conversation.latest_review, conversation.latest_opened_at
    is_new = data not in conversation.reviews()
    conversation.take(data)
    if is_new and earlier:
        with editing_task(data) as task:
            _inherit(task, data, earlier, opened_at)
    _move_untaken(conversation, data)


def add_new_messages(conversation: Conversation) -> None:
    """Saves the user's new prompts with the session's latest review, unless it is approved.

    Prompts typed after an approval are kept for the session's next review.
    """
    if not (data := conversation.latest_review):
        return
    if not _is_approved(data):
        _move_untaken(conversation, data)
    # After an approval, forget the review, so that the next one does not inherit its prompts.
    # A plan is the exception: the review of the code that implements it should inherit them.
    elif not _is_plan(data):
        conversation.drop_latest_review()


def _inherit(task: Task, data: Path, earlier: Path, opened_at: float) -> None:
    """Adds the user's prompts saved with the review in the folder `earlier` to `task`.

    All are added if that review was of a plan, or of the same branch as the new review in `data`.
    Otherwise, if some were typed after it was opened (at `opened_at`), only those are added.
    """
    before, target = read_task(earlier), _target(earlier)
    is_plan = _is_plan(earlier)
    if is_plan or (earlier.parent, target.branch) == (data.parent, _target(data).branch):
        task.plan = (
            data_folder.key_of(earlier) if is_plan and _is_approved(earlier) else before.plan
        )
        task.add(before.messages)
    else:
        later = [m for m in before.messages if datetime.fromisoformat(m.at).timestamp() > opened_at]
        task.add(later or before.messages)
    task.has_gaps |= before.has_gaps


def _move_untaken(conversation: Conversation, data: Path) -> None:
    if files := untaken_words(conversation.name):
        with editing_task(data) as task:
            task.add(untaken_messages(files))
        for path in files.values():
            Path(path).unlink(missing_ok=True)


def _target(data: Path) -> Target:
    return stored_target(data_folder.meta_in(data))


def _is_plan(data: Path) -> bool:
    """Whether the review counts as a plan: it shows only documents, with no diff, code or image."""
    target, origin = _target(data), data_folder.read_origin(data)
    if target.kind != "plain" or origin is None:
        return False
    from reviewtool.sources.plain.places import places_of
    from reviewtool.sources.plain.survey import survey_of

    try:
        survey = survey_of(places_of(Path(origin.root), target))
    except BadInput:  # the folder has grown too large to review
        return False
    return all(map(is_document, [*survey.files, *survey.missing]))


def _is_approved(data: Path) -> bool:
    if not (data / "verdicts.jsonl").exists():
        # Nothing was approved or rejected yet, so skip the slow loading of the review.
        return False
    from reviewtool.hooks.news import review_at

    return review_at(data).state().verdict == "approved"
