"""Builds the sample repository, and a review of it with a tour, a quiz and a suggestion."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewtool.base.errors import ReviewError
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.lookup import open_review
from reviewtool.review.review import Review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.catalogue import stores_in

_HERE = Path(__file__).parent


@contextmanager
def sample_review() -> Iterator[Review]:
    # Some variables would point every git command at the user's own repository or review.
    for name in list(os.environ):
        if name == "REVIEWTOOL_REVIEW" or (name.startswith("GIT_") and name != "GIT_EXEC_PATH"):
            del os.environ[name]
    with TemporaryDirectory(prefix="reviewtool-demo-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / "corner-shop"
        try:
            yield make_sample(root)
        finally:
            for store in stores_in(root):
                store.delete()


def sample_notes(review: Review, agent: str | None) -> list[str]:
    attached = f"Requests go to {agent}." if agent else "A script plays the agent."
    return [
        f"This is a sample change with a sample quiz. {attached}",
        f"It is in {review.root}, and is removed on exit.",
    ]


def make_sample(root: Path) -> Review:
    _lay_down("before", root)
    _git(root, "init", "--template=", "--initial-branch=main")
    with (root / ".git" / "config").open("a") as config:
        config.write("[user]\nname = Sample\nemail = sample@example.invalid\n")
        config.write(f"[core]\nexcludesFile = {os.devnull}\nattributesFile = {os.devnull}\n")
    _git(root, "add", ".")
    _git(root, "commit", "--message=Take card payments")
    _git(root, "switch", "--create", "retry-payments")
    _lay_down("after", root)
    _git(root, "commit", "--all", "--message=Retry payments when the gateway is flaky")

    review = open_review(root, TargetOptions()).review
    review.store.update_meta(sample=True)
    submit_tour(review, json.loads((_HERE / "tour.json").read_bytes()), strict=True)
    submit_quiz(review, json.loads((_HERE / "quiz.json").read_bytes()), strict=True)
    submit_suggestions(review, [json.loads((_HERE / "suggestion.json").read_bytes())])
    return review


def _lay_down(version: str, root: Path) -> None:
    for source in (_HERE / version).rglob("*"):
        if source.is_file():
            file = root / str(source.relative_to(_HERE / version)).removesuffix(".txt")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source.read_bytes())


def _git(root: Path, *args: str) -> None:
    # The user's identity, hooks and signing have no say in the sample.
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    try:
        done = subprocess.run(["git", *args], cwd=root, env=env, capture_output=True, text=True)
    except FileNotFoundError:
        raise ReviewError("git is not on PATH. Install git and try again.") from None
    if done.returncode:
        raise ReviewError(f"git could not make the sample: {done.stderr.strip()}")
