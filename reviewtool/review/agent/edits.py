"""The `applied` and `reverted` commands, with which the agent reports on a suggested edit."""

from collections.abc import Sequence
from typing import Literal

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Text
from reviewtool.records.marks import AgentMark
from reviewtool.review.agent.replies import after_edits
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.items import SuggestionItem

Claim = Literal["applied", "reverted"]


def mark_edits(review: Review, ids: Sequence[str], claim: Claim) -> Json:
    items = [review.state().get(id, SuggestionItem) for id in ids]
    locator = Locator(review.store, review.change())
    checked, problems = [], []
    for item in items:
        try:
            checked.append(_check(item, claim, locator))
        except BadInput as problem:
            problems.append(f"{item.id}: {problem}")
    if problems:
        raise BadInput(f"Nothing was marked as {claim}:", problems)
    with review.writing() as writer:
        writer.keep(*(text for _, text in checked))
        writer.add(review.store.agent_marks, *(mark for mark, _ in checked))
    return {claim: list(ids), **after_edits(review, ids, locator.change)}


def _check(item: SuggestionItem, claim: Claim, locator: Locator) -> tuple[AgentMark, Text]:
    """Verifies that the agent applied or reverted a suggestion. Returns (log entry, file text)."""
    found = locator.edit_in_file(item)
    path = locator.locate(item).file or item.record.file
    if found is None:
        raise BadInput(f"{path} cannot be read as text in the work tree.")
    state, stamp, today = found
    wanted = "proposed" if claim == "applied" else "original"
    if state != wanted:
        holds = "other text" if state == "neither" else f"the {state} text"
        raise BadInput(
            f"{path} holds {holds} there, not `{wanted}`. Make the edit exactly, "
            "or `reply` to say why not."
        )
    return AgentMark(mark=claim, item=item.id, revision=item.revision, stamp=stamp), today
