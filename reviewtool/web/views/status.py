"""How the review stands, and the one word on it in the top bar."""

from msgspec import Struct

from reviewtool.review.output.terms import verdict_words
from reviewtool.review.state.queue import queue
from reviewtool.web.board import Board
from reviewtool.web.live import Live
from reviewtool.web.views.rounds import Drift, drift_of


class Standing(Struct, frozen=True):
    troubles: list[str]  # why the page is not following the files or the store
    remark: str | None
    is_read_only: bool
    verdict: str | None
    is_over: bool
    drift: Drift | None
    held: int | None  # comments, while the queue is paused
    is_unattended: bool  # the reviewer waits for something that nobody is there to take


def standing_of(live: Live, board: Board) -> Standing:
    state, runner = board.state, live.runner
    # Comments are often written with no agent in mind, and nobody sits waiting on one.
    awaited = [entry for entry in queue(state) if entry.need != "comment"]
    left = [entry for entry in awaited if not (runner and runner.handles(entry))]
    held = sum(any(ask.held for ask in item.asks) for item in state.items.values())
    troubles = None if board.review.is_gone else board.trouble, board.change.notice
    return Standing(
        troubles=[text for text in troubles if text],
        remark=board.change.remark,
        is_read_only=board.review.is_gone,
        verdict=verdict_words(state) or None,
        is_over=board.is_over,
        drift=drift_of(board),
        held=held if state.paused else None,
        is_unattended=bool(left)
        and board.agent == "missing"
        and not (state.verdict or board.review.is_gone),
    )


class Status(Struct, frozen=True):
    state: str  # listening, working, missing or warning
    label: str
    since: float | None = None  # when the model began its call


def status_view(live: Live, board: Board, standing: Standing) -> Status:
    """The most pressing thing that is true."""
    model = live.runner and live.runner.name
    jobs = {job.state: job for job in board.jobs}
    if standing.is_read_only:
        return Status("missing", "Read-only")
    if standing.troubles:
        return Status("warning", "Not up to date")
    if job := jobs.get("running") or jobs.get("waiting"):
        return Status("working", f"{model} working", job.started)
    if live.runner and board.model_trouble:
        return Status("warning", f"{model} {live.runner.trouble_word}")
    if jobs:
        return Status("warning", f"{model} {'failed' if 'failed' in jobs else 'stopped'}")
    if standing.is_over and standing.drift and standing.drift.count:
        return Status("warning", "Code changed")
    if standing.is_over:
        return Status("missing", standing.verdict or "")
    if standing.held is not None:
        return Status("warning", "Comments held")
    if board.agent != "missing":
        return Status(board.agent, f"Agent {board.agent}")
    if standing.verdict:
        return Status("missing", standing.verdict)
    if standing.is_unattended:
        return Status("missing" if live.is_sample else "warning", "No agent")
    return Status("listening", f"{model} listening") if model else Status("missing", "No agent")
