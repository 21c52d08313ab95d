"""Status labels for work that the reviewer has queued for the agent or a model."""

from msgspec import Struct

from reviewtool.llm.runner import Job
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.state.items import Item
from reviewtool.store.conversations import conversation_of
from reviewtool.web.dom_ids import file_id
from reviewtool.web.page_state import PageState


class JobView(Struct, frozen=True):
    item: str
    state: str
    message: str
    started: float | None
    halted: bool
    can_stop: bool


def job_view(job: Job) -> JobView:
    halted = job.state in ("failed", "cancelled")
    can_stop = not halted and job.need != "quiz"
    return JobView(job.item, job.state, job.message, job.started, halted, can_stop)


class QueueStatus(Struct, frozen=True):
    """The progress of a queued comment or request that waits for the agent or an LLM."""

    job: JobView | None  # The model call that handles this comment or request, if there is one.
    is_unwatched: bool

    @property
    def obstacle(self) -> str | None:
        """Why the queued work will get no answer, or None if an answer can be expected."""
        if self.job and self.job.halted:
            return "failed" if self.job.state == "failed" else "stopped"
        return "nobody is watching" if self.is_unwatched else None

    @property
    def word(self) -> str:
        return self.obstacle or (
            "running" if self.job and self.job.state == "running" else "queued"
        )


def wait_for(page: PageState, item: Item) -> QueueStatus:
    job = next((job_view(job) for job in page.jobs if job.item == item.id), None)
    # Approval ends the review, but the agent may still answer requests that it already received.
    is_unseen = not item.was_shown(*(ask.need for ask in item.asks))
    return QueueStatus(job, job is None and page.is_over and is_unseen and not is_attended(page))


def is_attended(page: PageState) -> bool:
    """Return whether a running agent session will still receive requests after approval."""
    return page.agent != "missing" and bool(conversation_of(page.review.store.places.data))


def status_of(page: PageState, card: Card) -> str:
    """Return a comment's or question's status, refining "Queued" to "Running", "Failed" etc."""
    presented, word = (
        presenter(card),
        wait_for(page, card.item).word if card.item.asks else "queued",
    )
    if word != "queued" and presented.state == "queued":
        return word.capitalize()
    if word != "queued" and card.item.needs("apply", "revert"):
        return f"{presented.state.capitalize()} · {word}"
    return presented.status


def requested(page: PageState, item: Item | None = None) -> str:
    """Return "On hold" if a queued request will get no answer, and otherwise "Requested…".

    Without `item`, every request for a quiz is checked.
    """
    items = [item] if item else [e for e in page.state.requests if e.request.need == "quiz"]
    return "On hold" if any(wait_for(page, each).obstacle for each in items) else "Requested…"


class RequestButton(Struct, frozen=True):
    """The state of a button that sends the agent a request, such as "Quiz me"."""

    need: RequestNeed
    file_id: str | None
    pending: str | None
    has_choice: bool


def asking(page: PageState, need: RequestNeed, path: str | None = None) -> RequestButton:
    labels = (
        requested(page, item)
        for item in page.state.requests
        if (item.request.need, item.request.steer, item.record.file) == (need, None, path)
    )
    library = load_library(need)
    return RequestButton(
        need=need,
        file_id=path and file_id(path),
        pending=next(labels, None),
        has_choice=len(library.prompts) > 1 or bool(library.problems),
    )
