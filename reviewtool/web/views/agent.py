"""Who is there to handle what the reviewer asks, and what is in the queue."""

from dataclasses import dataclass

from reviewtool.review.output.presenters import presenter
from reviewtool.review.state.queue import Entry, queue
from reviewtool.web.board import Board
from reviewtool.web.live import Live
from reviewtool.web.views.waits import JobView, job_view

_NEEDS = {
    "comment": "A comment to handle",
    "quiz": "Questions to write",
    "suggest": "Suggestions to make",
    "tour": "A tour to write",
    "reply": "A reply to write",
    "apply": "An edit to apply",
    "revert": "An edit to undo",
    "grade": "An answer to grade",
}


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
class QueueLine:
    id: str
    text: str
    need: str
    job: JobView | None
    can_cancel: bool


def queue_lines(board: Board) -> list[QueueLine]:
    jobs = {(job.item, job.need): job_view(job) for job in board.jobs}

    def line(entry: Entry) -> QueueLine:
        id = entry.item.id
        card, job = board.placement.cards.get(id), jobs.get((id, entry.need))
        return QueueLine(
            id=id,
            text=presenter(card).text if card else id,
            need=_NEEDS[entry.need],
            job=job,
            can_cancel=entry.item.kind == "request" and (job is None or job.halted),
        )

    return [line(entry) for entry in queue(board.state)]
