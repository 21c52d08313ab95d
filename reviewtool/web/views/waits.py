"""What is said of something that the reviewer is waiting for."""

from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.reviewer.requests import SUBJECTS
from reviewtool.review.state.items import Item
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id

if TYPE_CHECKING:
    from reviewtool.llm.runner import Job


class JobView(Struct, frozen=True):
    item: str
    state: str
    message: str
    started: float | None
    halted: bool
    can_stop: bool  # a request is cancelled instead, which stops its job too


def job_view(job: "Job") -> JobView:
    halted = job.state in ("failed", "cancelled")
    can_stop = not halted and job.need != "quiz"
    return JobView(job.item, job.state, job.message, job.started, halted, can_stop)


class Wait(Struct, frozen=True):
    """How an item's asks stand."""

    job: JobView | None  # the model's work on it
    is_unwatched: bool

    @property
    def obstacle(self) -> str | None:
        """Why nothing will come of it, as things are."""
        if self.job and self.job.halted:
            return "failed" if self.job.state == "failed" else "stopped"
        return "nobody is watching" if self.is_unwatched else None

    @property
    def word(self) -> str:
        return self.obstacle or (
            "running" if self.job and self.job.state == "running" else "queued"
        )


def wait_for(board: Board, item: Item) -> Wait:
    job = next((job_view(job) for job in board.jobs if job.item == item.id), None)
    # The watch that an approval ends still hands over what was asked before it.
    is_unseen = not item.was_shown(*(ask.need for ask in item.asks))
    return Wait(job, is_unwatched=job is None and board.is_over and is_unseen)


def wait_of(board: Board, card: Card) -> Wait:
    return wait_for(board, card.item)


def status_of(board: Board, card: Card) -> str:
    """The presenter's words, unless they would call something queued that is running or stuck."""
    told, word = presenter(card), wait_of(board, card).word if card.item.asks else "queued"
    if word != "queued" and told.state == "queued":
        return word.capitalize()
    if word != "queued" and card.item.needs("apply", "revert"):
        return f"{told.state.capitalize()} · {word}"
    return told.status


def requested(board: Board, subject: str = "", item: Item | None = None) -> str:
    """The label of a control whose request is in the queue; by default, one for questions."""
    items = [item] if item else [e for e in board.state.requests if e.request.need == "quiz"]
    is_stuck = any(wait_for(board, each).obstacle for each in items)
    return f"{subject} {'on hold' if is_stuck else 'requested…'}".strip().capitalize()


class Asking(Struct, frozen=True):
    """The state of a control such as "Quiz me"."""

    need: RequestNeed
    file_id: str | None
    pending: str | None  # its label while its request is in the queue
    has_choice: bool


def asking(board: Board, need: RequestNeed, path: str | None = None) -> Asking:
    wanted, subject = (need, None, path), SUBJECTS[need]
    labels = (
        requested(board, subject, item)
        for item in board.state.requests
        if (item.request.need, item.request.steer, item.record.file) == wanted
    )
    library = load_library(need)
    return Asking(
        need=need,
        file_id=path and file_id(path),
        pending=next(labels, None),
        has_choice=len(library.prompts) > 1 or bool(library.problems),
    )
