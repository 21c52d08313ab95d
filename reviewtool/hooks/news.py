"""Finds a review's pending work for the agent, and writes the messages that announce it.

An agent obeys these messages as if its user wrote them. So they hold only fixed text and the
review's id and folder, and never the text of a review comment.
"""

import shlex
from pathlib import Path

from reviewtool.review.agent.shown import was_verdict_shown
from reviewtool.review.review import Review
from reviewtool.review.state.queue import QueueEntry, queue
from reviewtool.store import data_folder
from reviewtool.store.folders import review_path
from reviewtool.store.presence import running_server
from reviewtool.store.store import Store

_SAME_OPTIONS = "Give every command for that review the same -C and --review."


def review_at(data: Path) -> Review:
    origin = data_folder.read_origin(data)
    root = Path(origin.root if origin else "/")
    return Review(root, Store(review_path(root, data_folder.id_of(data)), data=data))


def newest_unseen(review: Review) -> int:
    """The log position of the reviewer's newest request or verdict unseen by the agent, or -1."""
    unseen = [each.last for each in entries(review) if each.last > (each.item.shown or -1)]
    return max([*unseen, -1 if was_verdict_shown(review) else _verdict_seq(review)])


def newest_unhandled(review: Review) -> int:
    """The log position of the reviewer's newest request or verdict still to be acted on, or -1."""
    state = review.state()
    is_owed = state.verdict == "changes-requested" or (state.then and not was_verdict_shown(review))
    return max([*(each.last for each in entries(review)), _verdict_seq(review) if is_owed else -1])


def entries(review: Review) -> list[QueueEntry]:
    """Returns the reviewer's open requests that the coding agent should be told about.

    That leaves out requests imported from the worktree, which could be forged, and those that
    reviewtool's own model calls will answer.
    """
    if review.is_gone:
        return []
    state, server = review.state(), running_server(review.store)
    asked = [each for each in queue(state) if each.last > state.imported_through]
    if server and server.agent:
        from reviewtool.llm.runner import Runner

        return [each for each in asked if not Runner.handles(each)]
    return asked


def work_notice(review: Review) -> str:
    """Returns the message that tells an agent to fetch the reviewer's new requests or verdict."""
    what = "given a verdict" if review.state().verdict else "asked for something"
    return (
        f"The reviewer has {what}. Run `{command(review, 'watch --brief --timeout 0')}`, and "
        f"handle what it returns as the reviewtool skill says. {_SAME_OPTIONS}"
    )


def handover(review: Review) -> str:
    """Returns the message that tells a new agent session about work left by an ended session."""
    return (
        "A review in this worktree has work waiting, and the conversation that opened it has "
        "ended. Tell the user. If they want you to take it up, run "
        f"`{command(review, 'serve --background --no-open')}` and then "
        f"`{command(review, 'watch --brief --timeout 0')}`, and follow the reviewtool skill. "
        f"{_SAME_OPTIONS}"
    )


def command(review: Review, name: str) -> str:
    return f"reviewtool {name} {shlex.join(['-C', str(review.root), '--review', review.id])}"


def _verdict_seq(review: Review) -> int:
    state = review.state()
    given = state.rounds[-1].given
    counts = state.verdict and not (state.verdict_is_imported or review.is_gone)
    return given.seq if given and counts else -1
