"""The bars around the diff: what is compared, the agent, the navigator and the actions."""

from dataclasses import dataclass

from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.state.items import RequestItem
from reviewtool.review.state.queue import queue
from reviewtool.web.board import Board
from reviewtool.web.live import Live


@dataclass(frozen=True)
class AgentView:
    state: str  # listening, working or missing
    label: str
    unattended: int  # items in the queue that nobody is there to take
    held: int


def agent_view(live: Live, board: Board) -> AgentView:
    runner, entries = live.runner, queue(board.state)
    held = len({id for id, item in board.state.items.items() for ask in item.asks if ask.held})
    # Comments are often written with no agent in mind, and nobody sits waiting on one.
    awaited = [entry for entry in entries if entry.need != "comment"]
    left = [entry for entry in awaited if not (runner and runner.handles(entry))]
    unattended = len(left) if board.agent == "missing" else 0
    if runner and any(job.state in ("waiting", "running") for job in board.jobs):
        return AgentView("working", f"{runner.name} working", unattended, held)
    if board.agent != "missing":
        return AgentView(board.agent, f"Agent {board.agent}", unattended, held)
    if runner:
        return AgentView("listening", f"{runner.name} listening", unattended, held)
    return AgentView("missing", "No agent", unattended, held)


@dataclass(frozen=True)
class Asking:
    """The state of a control such as "Quiz me"."""

    pending: RequestItem | None
    has_choice: bool


def asking(board: Board, need: RequestNeed, file: str | None = None) -> Asking:
    pending = [
        item
        for item in board.state.requests
        if (item.request.need, item.request.steer, item.record.file) == (need, None, file)
    ]
    library = load_library(need)
    return Asking(next(iter(pending), None), len(library.prompts) > 1 or bool(library.problems))
