"""What is said of something that the reviewer is waiting for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.reviewer.requests import SUBJECTS
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id

if TYPE_CHECKING:
    from reviewtool.llm.runner import Job


@dataclass(frozen=True)
class JobView:
    item: str
    state: str
    message: str
    halted: bool


def job_view(job: "Job") -> JobView:
    return JobView(job.item, job.state, job.message, job.state in ("failed", "cancelled"))


@dataclass(frozen=True)
class Wait:
    """How a card's asks stand."""

    word: str  # for a message that the agent has yet to answer
    job: JobView | None  # the model's work on it


def wait_of(board: Board, card: Card) -> Wait:
    jobs = (job_view(job) for job in board.jobs if job.item == card.item.id)
    return Wait("queued", next(jobs, None))


def status_of(board: Board, card: Card) -> str:
    return presenter(card).status


def requested(board: Board, subject: str = "") -> str:
    """The label of a control whose request is in the queue."""
    return f"{subject} requested…".strip().capitalize()


@dataclass(frozen=True)
class Asking:
    """The state of a control such as "Quiz me"."""

    need: RequestNeed
    file_id: str | None
    pending: str | None  # its label while its request is in the queue
    has_choice: bool


def asking(board: Board, need: RequestNeed, path: str | None = None) -> Asking:
    is_pending = any(
        (item.request.need, item.request.steer, item.record.file) == (need, None, path)
        for item in board.state.requests
    )
    library = load_library(need)
    return Asking(
        need=need,
        file_id=path and file_id(path),
        pending=requested(board, SUBJECTS[need]) if is_pending else None,
        has_choice=len(library.prompts) > 1 or bool(library.problems),
    )
