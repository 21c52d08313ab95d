"""Finds or creates the review that `serve` or `take` asks for. This runs in the review's worker."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from reviewtool.base.user_folder import data_folder
from reviewtool.llm.runner import runner_for
from reviewtool.review import lookup
from reviewtool.review.review import Review
from reviewtool.server.workers.take import ask_for_quiz
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.durable import StoreError
from reviewtool.store.folders import STORE_NAME
from reviewtool.store.presence import running_server
from reviewtool.store.store import Store
from reviewtool.web.live import LiveReview


class OpenRequest(Struct, frozen=True):
    start: str
    review_id: str | None
    target: dict[str, Any]
    fresh: bool
    agent: str | None
    model: str | None
    with_quiz: bool


class Opened(Struct, frozen=True):
    copy: Path
    data: Path
    # The name of the model back end as the page shows it, or None if there is none.
    agent: str | None
    agent_url: str | None
    notes: list[str]


def open_requested(request: OpenRequest) -> tuple[LiveReview, Opened]:
    start = Path(request.start)
    # Validate --agent on a dummy review, so a typo fails before --fresh archives the real one.
    nothing = Store(start.resolve() / STORE_NAME / "reviews" / "-")
    runner_for(Review(start, nothing), request.agent, request.model)

    found = lookup.open_review(
        start, _target(request.target), review_id=request.review_id, fresh=request.fresh
    )
    review, places = found.review, found.review.store.places
    review.state()  # raises, before we write anything, if a newer reviewtool saved this review
    _admit_reviewer(review.store)
    runner = runner_for(review, request.agent, request.model)
    live = LiveReview(review, runner)
    change, notes = live.current().change, [lookup.reopen_hint(found)]
    if request.with_quiz:
        running = running_server(review.store)
        has_agent = bool(running.agent if running and not request.agent else runner)
        notes.append(ask_for_quiz(review, change, has_agent=has_agent))
    name, url = (runner.name, runner.url) if runner else (None, None)
    return live, Opened(places.path, places.trusted, name, url, list(filter(None, notes)))


def _target(fields: dict[str, Any]) -> TargetOptions:
    typed: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()
    }
    if typed.get("patch") is not None:
        typed["patch"] = typed["patch"].encode("latin-1")
    return TargetOptions(**typed)


def _admit_reviewer(store: Store) -> None:
    try:
        store.admit_reviewer()
    except StoreError as error:
        raise StoreError(
            f"{error}\nComments and verdicts are kept in {data_folder()}, out of an agent's "
            "reach. Serve the review outside its sandbox, or set XDG_DATA_HOME."
        ) from error
