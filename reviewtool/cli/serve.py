"""`serve`, `take`, `demo` and `stop`. What is slow to import is imported where it is used."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.cli.launch.background import is_detached, run_detached
from reviewtool.cli.launch.options import (
    CommandWithPaths,
    ServerOptions,
    server_options,
    target_options,
)
from reviewtool.cli.launch.shutdown import stop_server, until_stopped
from reviewtool.cli.shared import read_input, review_options

if TYPE_CHECKING:
    from reviewtool.review.lookup import Opened


@click.command(cls=CommandWithPaths)
@target_options
@server_options
@review_options
def serve(**given: Any) -> None:
    """Open a review in the browser.

    With no target: on a feature branch, everything since it left the default branch; elsewhere,
    the uncommitted work, or the last commit if there is none. REV compares the work tree with
    where it left REV. It prints READY with the link, and STORE with the review's folder.

    \b
    Examples:
      reviewtool serve --phone
      reviewtool serve main...feature --background -- src/
      reviewtool serve plan.md
      git diff | reviewtool serve --patch -
    """
    _serve(given, with_quiz=False)


@click.command(cls=CommandWithPaths)
@target_options
@server_options
@review_options
def take(**given: Any) -> None:
    """Open a review, and ask for a quiz at once.

    It resumes a quiz that is already there, and asks for none if the pull request's description
    has the line `quiz: skip`. Targets are as for `serve`.

    \b
    Example:
      reviewtool take --agent claude
    """
    _serve(given, with_quiz=True)


@click.command()
@server_options
@review_options
def demo(**given: Any) -> None:
    """Try a sample change with a sample quiz.

    It runs in a temporary repository, which is removed on exit.

    \b
    Example:
      reviewtool demo --phone
    """
    if given["model"] and not given["agent"]:
        raise BadInput("The demo uses no agent unless you name one. Add --agent NAME.")
    options = _server_options(given)
    with until_stopped():
        from reviewtool.cli.demo.sample import sample_notes, sample_review
        from reviewtool.cli.demo.script import scripted_agent
        from reviewtool.cli.launch.startup import serve_review
        from reviewtool.llm.runner import runner_for

        with sample_review() as review:
            runner = runner_for(review, options.agent, options.model) if options.agent else None
            notes = sample_notes(review, runner.name if runner else None)
            stop_command = shlex.join(["reviewtool", "stop", "-C", str(review.root)])
            with nullcontext() if runner else scripted_agent(review):
                serve_review(review, options, runner, lambda *_: notes, stop_command)


@click.command()
@review_options
def stop(start: Path, review_id: str | None) -> None:
    """Stop this review's server.

    The review is kept, and its link works again after the next `serve`.

    \b
    Example:
      reviewtool stop
    """
    from reviewtool.cli.launch.directions import say
    from reviewtool.review.lookup import find_review
    from reviewtool.store.catalogue import stores_in
    from reviewtool.store.presence import is_served

    review = find_review(start, review_id, create="never")
    stopped = stop_server(review.store)
    click.echo(f"Stopped {review.id}." if stopped else f"{review.id} is not being served.")
    for other in stores_in(review.root):
        if other.id != review.id and is_served(other):
            say(f"{other.id} is still being served. To stop it: {_stop_command(other.id)}")


def _serve(given: dict[str, Any], *, with_quiz: bool) -> None:
    options = _server_options(given)
    with until_stopped():
        from reviewtool.cli.launch.startup import serve_review
        from reviewtool.cli.launch.take import ask_for_quiz
        from reviewtool.diff.change import Change
        from reviewtool.llm.runner import runner_for
        from reviewtool.review.lookup import reopen_hint
        from reviewtool.review.review import Review
        from reviewtool.store.folders import STORE_NAME
        from reviewtool.store.presence import ServerInfo
        from reviewtool.store.store import Store

        # A trial on no review, so that a misspelt agent is refused before --fresh sets one aside.
        nothing = Store(given["start"].resolve() / STORE_NAME / "reviews" / "-")
        runner_for(Review(given["start"], nothing), options.agent, options.model)
        opened = _open(given)
        review = opened.review
        runner = runner_for(review, options.agent, options.model)

        def prepare(change: Change, server: ServerInfo) -> list[str]:
            taking = with_quiz and ask_for_quiz(review, change, has_agent=bool(server.agent))
            return [note for note in (reopen_hint(opened), taking) if note]

        serve_review(review, options, runner, prepare, _stop_command(review.id))


def _server_options(given: dict[str, Any]) -> ServerOptions:
    """With --background, only the detached process gets past this."""
    options = ServerOptions.among(given)
    if options.background and not is_detached():
        run_detached()
    return options


def _open(given: dict[str, Any]) -> "Opened":
    from reviewtool.review.lookup import open_review
    from reviewtool.sources.targets.target import TargetOptions

    start, patch = given["start"], given["patch"]
    target = TargetOptions(
        **{name: given[name] for name in ("rev", "uncommitted", "staged", "commit", "pr", "paths")},
        patch=None if patch is None else read_input(patch, start, limits.PATCH_BYTES),
        patch_name=None if patch == "-" else patch,
        plain=given["plain"],
        untracked=not given["no_untracked"],
    )
    return open_review(start, target, review_id=given["review_id"], fresh=given["fresh"])


def _stop_command(review_id: str) -> str:
    return shlex.join(["reviewtool", "stop", "--review", review_id])
