"""Works out whether a review is waiting for the reviewer or the agent, and for what."""

from collections.abc import Container, Iterator
from typing import Literal

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.review.state.items import CommentItem, Item, Remark, SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State

Party = Literal["reviewer", "agent"]
Kind = Literal[
    "changed",
    "round",
    "review",
    "choice",
    "reply",
    "comment",
    "done",
    "quiz",
    "suggestion",
    "tour",
    "thread",
]


class Wait(Struct, frozen=True):
    """One thing that needs the reviewer's attention, such as a new quiz or an unread reply."""

    kind: Kind
    seq: int  # the sequence number of the newest log record that needs attention
    text: str  # a short label; it never quotes code or comments, as it goes into notifications


class Waiting(Struct, frozen=True):
    """Whose turn it is in a review, and what work the reviewer and the agent each have pending."""

    turn: Party | None  # None if the review is approved and the agent has no work left
    for_agent: int  # the number of pending pieces of work for the agent
    for_reviewer: tuple[Wait, ...]  # what needs the reviewer's attention, most urgent first

    @property
    def whom(self) -> Party | None:
        return "reviewer" if self.for_reviewer else self.turn


def waiting(state: State, *, is_changed: bool = False, outdated: Container[str] = ()) -> Waiting:
    """Returns whose turn it is, and what the reviewer and the agent have pending.

    `is_changed` says that the code was edited after the verdict. `outdated` holds the ids of
    questions and suggestions to ignore.
    """
    entries = queue(state)
    is_agents_turn = entries or state.verdict == "changes-requested"
    turn: Party | None = "agent" if is_agents_turn else None if state.verdict else "reviewer"
    judged = state.last_judged
    verdict_seq = judged.given.seq if judged and judged.given else -1
    # Report only what the agent did after the reviewer's last verdict or unhandled message.
    handed_over = max([verdict_seq, *(entry.last for entry in entries)])
    waits = list(_from_agent(state, handed_over, outdated, is_reviewers_turn=turn == "reviewer"))
    # An agent's multiple-choice comment waits for the reviewer until answered, however old it is.
    asked = [each.record.seq for each in state.all(CommentItem) if each.awaits_choice]
    if asked and state.verdict != "approved":
        text = f"The agent asks you to make {counted(len(asked), 'choice')}"
        waits.insert(0, Wait("choice", max(asked), text))
    if turn is None and is_changed:
        waits.insert(0, Wait("changed", verdict_seq, "Changed since you approved"))
    if turn == "reviewer":
        if not _has_begun(state, verdict_seq):
            waits.insert(0, _round(state))
        elif not waits:
            waits.append(Wait(_round(state).kind, _round(state).seq, "Not finished"))
    return Waiting(turn, len(entries), tuple(waits))


def undecided_items(state: State) -> list[Item]:
    return [*_unanswered(state, ()), *_undecided(state, ())]


def open_counts(state: State, outdated: Container[str]) -> dict[str, int]:
    """Counts the items of each kind that the reviewer has yet to answer, resolve or read."""
    remarks = [each for each in state.all(Remark) if each.has_card]
    choices = sum(each.awaits_choice for each in remarks)
    return {
        "questions": len(_unanswered(state, outdated)),
        "suggestions": len(_undecided(state, outdated)),
        "choices": choices,
        "comments": sum(each.status in ("open", "done") for each in remarks) - choices,
        "unread": sum(each.has_card and each.unread is not None for each in state.items.values()),
    }


def _round(state: State) -> Wait:
    ready = state.rounds[-1].ready
    if ready is None:
        return Wait("review", 0, "New review")
    return Wait("round", ready.seq, f"Round {state.round} is ready")


def _has_begun(state: State, verdict_seq: int) -> bool:
    """Whether the reviewer has commented, answered or marked a file viewed in the latest round."""
    ready = state.rounds[-1].ready
    seqs = [verdict_seq, *(mark.seq for mark in state.viewed.values())]
    for item in state.items.values():
        seqs += [item.order] if item.author == "reviewer" else []
        seqs += [message.seq for message in item.thread if message.author == "reviewer"]
    seqs += [each.answer.seq for item in state.all(QuestionItem) for each in item.attempts]
    return max(seqs) > (ready.seq if ready else -1)


def _from_agent(
    state: State, after: int, outdated: Container[str], *, is_reviewers_turn: bool
) -> Iterator[Wait]:
    comments = state.all(CommentItem)
    # Notify the reviewer of comments marked done only when the agent has no pending work left.
    handled = (each for each in comments if each.is_done and is_reviewers_turn)
    done = [max(each.last_active, each.done_seq) for each in handled]
    unread = (each for each in state.items.values() if each.has_card and not _is_done(each))
    raised = (each for each in comments if each.status == "open" and not each.thread)
    quizzes = (state.quizzes[each.quiz_id] for each in _unanswered(state, outdated))
    found: dict[Kind, list[int]] = {
        "reply": [each.unread for each in unread if each.unread is not None],
        "comment": [each.order for each in raised if not each.awaits_choice],
        "done": done,
        "quiz": [each.record.seq for each in quizzes if not each.put_away],
        "suggestion": [each.order for each in _undecided(state, outdated)],
        "tour": [state.tour.seq] if state.tour and state.tour.request and is_reviewers_turn else [],
    }
    for kind, seqs in found.items():
        if new := [seq for seq in seqs if seq > after]:
            yield Wait(kind, max(new), _text(kind, len(new)))


def _text(kind: Kind, count: int) -> str:
    match kind:
        case "reply":
            return "A reply" if count == 1 else f"{count} replies"
        case "comment":
            return f"{counted(count, 'comment')} from the agent"
        case "done":
            return f"{counted(count, 'comment')} done"
        case "quiz":
            return f"A quiz of {counted(count, 'question')}"
        case "tour":
            return "The tour is ready"
        case _:
            return counted(count, kind)


def _is_done(item: Item) -> bool:
    return isinstance(item, CommentItem) and item.is_done


def _undecided(state: State, outdated: Container[str]) -> list[SuggestionItem]:
    return [x for x in state.all(SuggestionItem) if x.status == "open" and x.id not in outdated]


def _unanswered(state: State, outdated: Container[str]) -> list[QuestionItem]:
    questions = (x for x in state.all(QuestionItem) if x.attempt is None and x.id not in outdated)
    return [each for each in questions if not each.stamp or each.stamp.grounding != "ungrounded"]
