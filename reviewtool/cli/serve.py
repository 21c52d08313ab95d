"""The `serve`, `take`, `demo` and `stop` commands. They import lazily, to start quickly."""

import shlex
from functools import partial
from pathlib import Path
from typing import Any

import click

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.cli.demo.background import detach
from reviewtool.cli.launch.directions import say
from reviewtool.cli.launch.options import (
    CommandWithPaths,
    ServerOptions,
    page_option,
    server_options,
    target_options,
)
from reviewtool.cli.launch.serving import serve_review
from reviewtool.cli.launch.shutdown import close_review, until_stopped
from reviewtool.cli.shared import read_input, review_options
from reviewtool.server import client


@click.command(cls=CommandWithPaths)
@target_options
@page_option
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
@page_option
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

    The browser opens on an inbox of three samples, and READY links to the first. They are in
    temporary folders, which are removed on exit.

    \b
    Example:
      reviewtool demo --phone
    """
    if given["model"] and not given["agent"]:
        raise BadInput("The demo uses no agent unless you name one. Add --agent NAME.")
    options = ServerOptions.among(given)
    report_ready = detach() if options.background else lambda _: say("To stop: Ctrl-C")
    with until_stopped():
        from reviewtool.cli.demo.sample import sample_notes, sample_reviews
        from reviewtool.cli.demo.script import scripted_agent

        with sample_reviews() as (review, *others):
            stop_command = shlex.join(["reviewtool", "stop", "-C", str(review.root)])
            serve_review(
                review.root,
                options._replace(background=False, agent=options.agent or "none"),
                review_id=review.id,
                notes=sample_notes(review, options.agent),
                with_inbox=True,
                meanwhile=scripted_agent(others if options.agent else [review, *others]),
                on_ready=partial(report_ready, stop_command),
            )


@click.command()
@click.option("--all", "everything", is_flag=True, help="Close every review, and end the server.")
@review_options
def stop(everything: bool, start: Path, review_id: str | None) -> None:
    """Close this review, or end the server.

    The review is kept, and its link works again after the next `serve`. A server that `inbox` did
    not start ends with its last review.

    \b
    Example:
      reviewtool stop
    """
    if everything:
        if review_id:
            raise BadInput("--all closes every review, so it takes no --review.")
        click.echo("Stopped the server." if client.stop(None) else "No server is running.")
        return
    from reviewtool.review.lookup import find_review
    from reviewtool.store.catalogue import stores_in
    from reviewtool.store.presence import is_served

    review = find_review(start, review_id, create="never")
    stopped = close_review(review.store)
    click.echo(f"Stopped {review.id}." if stopped else f"{review.id} is not being served.")
    for other in stores_in(review.root):
        if other.id != review.id and is_served(other):
            command = shlex.join(["reviewtool", "stop", "--review", other.id])
            say(f"{other.id} is still being served. To stop it: {command}")


def _serve(given: dict[str, Any], *, with_quiz: bool) -> None:
    start, patch = given["start"], given["patch"]
    names = ("rev", "uncommitted", "staged", "commit", "pr", "paths", "plain")
    with until_stopped():
        target = {
            **{name: given[name] for name in names},
            "patch": None if patch is None else read_input(patch, start, limits.PATCH_BYTES),
            "patch_name": None if patch == "-" else patch,
            "untracked": not given["no_untracked"],
        }
        serve_review(
            start,
            ServerOptions.among(given),
            review_id=given["review_id"],
            target=target,
            fresh=given["fresh"],
            with_quiz=with_quiz,
        )
