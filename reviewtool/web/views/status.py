"""Data for the banners (errors, verdict, no agent) and for the status badge in the top bar."""

from msgspec import Struct

from reviewtool.review.agent.shown import was_verdict_shown
from reviewtool.review.output.terms import verdict_words
from reviewtool.review.state.queue import queue
from reviewtool.web.page_state import PageState
from reviewtool.web.views.rounds import EditsSinceVerdict, edits_since_verdict
from reviewtool.web.views.waits import is_attended


class ReviewStatus(Struct, frozen=True):
    troubles: list[str]
    remark: str | None
    is_read_only: bool
    verdict: str | None
    is_over: bool
    what_follows: str
    drift: EditsSinceVerdict | None
    held: int | None  # How many unsent comments "Hold my comments" has kept, or None if it is off.
    is_unattended: bool  # True if a request is queued and no agent or model is there to handle it.


def review_status(page: PageState) -> ReviewStatus:
    state, runner = page.state, page.runner
    # Reviewers often comment while no agent runs, so comments do not cause the "No agent" warning.
    awaited = [entry for entry in queue(state) if entry.need != "comment"]
    left = [entry for entry in awaited if not (runner and runner.handles(entry))]
    held = sum(any(ask.held for ask in item.asks) for item in state.items.values())
    troubles = None if page.review.is_gone else page.trouble, page.change.notice
    return ReviewStatus(
        troubles=[text for text in troubles if text],
        remark=page.change.remark,
        is_read_only=page.review.is_gone,
        verdict=verdict_words(state) or None,
        is_over=page.is_over,
        what_follows=_what_follows(page),
        drift=edits_since_verdict(page),
        held=held if state.paused else None,
        is_unattended=bool(left)
        and page.agent == "missing"
        and not (state.verdict or page.review.is_gone),
    )


def _what_follows(page: PageState) -> str:
    if not page.is_over:
        return "The next round will open here."
    if then := page.state.then:
        order = "commit" if then == "commit" else "open a pull request"
        if was_verdict_shown(page.review):
            return f"The agent was told to {order}."
        return f"The {'next ' * (page.agent == 'missing')}agent will be told to {order}."
    return "You can still ask the agent." if is_attended(page) else ""


class StatusBadge(Struct, frozen=True):
    state: str
    label: str
    since: float | None = None  # The Unix time at which the running model call began.


def status_view(page: PageState, standing: ReviewStatus) -> StatusBadge:
    """Choose the status shown in the top bar. The most urgent condition wins."""
    model = page.runner and page.runner.name
    jobs = {job.state: job for job in page.jobs}
    if standing.is_read_only:
        return StatusBadge("missing", "Read-only")
    if standing.troubles:
        return StatusBadge("warning", "Not up to date")
    if job := jobs.get("running") or jobs.get("waiting"):
        return StatusBadge("working", f"{model} working", job.started)
    if page.runner and page.model_trouble:
        return StatusBadge("warning", f"{model} {page.runner.trouble_word}")
    if jobs:
        return StatusBadge("warning", f"{model} {'failed' if 'failed' in jobs else 'stopped'}")
    if standing.is_over and standing.drift and standing.drift.count:
        return StatusBadge("warning", "Code changed")
    if standing.is_over:
        return StatusBadge("missing", standing.verdict or "")
    if standing.held is not None:
        return StatusBadge("warning", "Comments held")
    if page.agent != "missing":
        return StatusBadge(page.agent, f"Agent {page.agent}")
    if standing.verdict:
        return StatusBadge("missing", standing.verdict)
    if model and not standing.is_unattended:
        return StatusBadge("listening", f"{model} listening")
    is_urgent = standing.is_unattended and not page.is_sample
    return StatusBadge("warning" if is_urgent else "missing", "No agent")
