"""Builds the demo's repository, and its review with a walkthrough, a quiz and a suggested edit."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from reviewtool.cli.demo.others import make_others
from reviewtool.cli.demo.repository import git, open_sample, start_repository
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.review import Review
from reviewtool.review.runs.removal import delete_with_runs
from reviewtool.runs.code_state import read_code_state
from reviewtool.runs.record import Run
from reviewtool.sources.git import Git
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.catalogue import stores_in
from reviewtool.store.task import editing_task, user_message

_HERE = Path(__file__).parent
# The demo's user prompt. The change disobeys its last sentence, to show how that is flagged.
_ASKED = (
    "Please retry payments when the gateway is flaky, and email me when it gives up. "
    "Leave the other settings alone."
)


@contextmanager
def sample_reviews() -> Iterator[list[Review]]:
    """Builds the demo's reviews, the main one first, and deletes them on exit."""
    # Unset the variables that would point git or reviewtool at the user's own repository or review.
    for name in list(os.environ):
        if name == "REVIEWTOOL_REVIEW" or (name.startswith("GIT_") and name != "GIT_EXEC_PATH"):
            del os.environ[name]
    with TemporaryDirectory(prefix="reviewtool-demo-", ignore_cleanup_errors=True) as folder:
        top = Path(folder).resolve()
        try:
            others = make_others(top)  # made first, since the inbox lists the newest review on top
            yield [make_sample(top / "corner-shop"), *others]
        finally:
            for root in top.iterdir():
                for store in stores_in(root):
                    delete_with_runs(store)


def sample_notes(review: Review, agent: str | None) -> list[str]:
    attached = f"Requests go to {agent}." if agent else "A script plays the agent."
    return [
        f"This is a sample change with a sample quiz and runs. {attached}",
        f"It is in {review.root}, and is removed on exit.",
    ]


def make_sample(root: Path) -> Review:
    _lay_down("before", root)
    start_repository(root, "Take card payments", "retry-payments")
    _lay_down("after", root)
    git(root, "commit", "--all", "--message=Retry payments when the gateway is flaky")

    review = open_sample(root, TargetOptions())
    if data := review.store.places.data:
        with editing_task(data) as task:
            task.add([user_message(_ASKED)])
    _add_runs(review)
    submit_tour(review, json.loads((_HERE / "tour.json").read_bytes()), strict=True)
    submit_quiz(review, json.loads((_HERE / "quiz.json").read_bytes()), strict=True)
    submit_suggestions(review, [json.loads((_HERE / "suggestion.json").read_bytes())])
    return review


def _add_runs(review: Review) -> None:
    """Adds test runs that were recorded in advance, since pytest may not be installed here."""
    code = read_code_state(Git(review.root))
    for run in msgspec.json.decode((_HERE / "runs.json").read_bytes(), type=list[Run]):
        review.runs.add(msgspec.structs.replace(run, started=time.time(), code=code))


def _lay_down(version: str, root: Path) -> None:
    for source in (_HERE / version).rglob("*"):
        if source.is_file():
            file = root / str(source.relative_to(_HERE / version)).removesuffix(".txt")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source.read_bytes())
