"""Data for the agent status dialog: the work queued for the agent."""

from msgspec import Struct

from reviewtool.review.output.presenters import presenter
from reviewtool.review.state.queue import QueueEntry, queue
from reviewtool.web.page_state import PageState
from reviewtool.web.views.waits import JobView, job_view

_NEEDS = {
    "comment": "A comment to handle",
    "quiz": "Questions to write",
    "suggest": "Suggestions to make",
    "tour": "A tour to write",
    "reply": "A reply to write",
    "apply": "An edit to apply",
    "revert": "An edit to undo",
    "run": "Something to run",
    "grade": "An answer to grade",
}


class QueueLine(Struct, frozen=True):
    id: str
    text: str
    need: str
    job: JobView | None
    can_cancel: bool


def queue_lines(page: PageState) -> list[QueueLine]:
    jobs = {(job.item, job.need): job_view(job) for job in page.jobs}

    def line(entry: QueueEntry) -> QueueLine:
        id = entry.item.id
        card, job = page.placement.cards.get(id), jobs.get((id, entry.need))
        return QueueLine(
            id=id,
            text=presenter(card).text if card else id,
            need=_NEEDS.get(entry.need, "Something to handle"),
            job=job,
            can_cancel=entry.item.kind == "request",
        )

    return [line(entry) for entry in queue(page.state)]
