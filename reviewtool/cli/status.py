"""The `status` and `export` commands, which print the whole review."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewtool.cli.shared import print_json, print_text, review_options

if TYPE_CHECKING:
    from reviewtool.review.layout.placement import Placement
    from reviewtool.review.review import Review


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the snapshot.")
@review_options
def status(as_json: bool, start: Path, review_id: str | None) -> None:
    """Show the files, questions, comments and queue.

    \b
    Example:
      reviewtool status --json
    """
    from reviewtool.review.lookup import find_review
    from reviewtool.review.output.status import status_json
    from reviewtool.review.output.table import summary

    review = find_review(start, review_id, create="if-none")
    if as_json:
        print_json(status_json(review))
    else:
        print_text(summary(review.id, *_placed(review)))


@click.command()
@click.option(
    "--format",
    type=click.Choice(["markdown", "json"], case_sensitive=False),
    default="markdown",
    help="Markdown unless given.",
)
@review_options
def export(format: str, start: Path, review_id: str | None) -> None:
    """Print the comments and quiz results, with the cited code.

    It holds no answer that the page has not yet shown.

    \b
    Example:
      reviewtool export > review.md
    """
    from reviewtool.review.lookup import find_review
    from reviewtool.review.output.markdown import export_markdown
    from reviewtool.review.output.status import results
    from reviewtool.store.task import read_task

    review = find_review(start, review_id, create="if-none")
    if format == "json":
        print_json(results(review))
    else:
        print_text(export_markdown(*_placed(review), read_task(review.store.places.data)))


def _placed(review: "Review") -> tuple["Placement", list[str] | None, list[tuple[str, str, str]]]:
    """Returns comments' and questions' places in the diff, files edited post-verdict, and runs."""
    from reviewtool.review.layout.locator import Locator
    from reviewtool.review.layout.placement import place
    from reviewtool.review.output.runs import run_lines
    from reviewtool.review.rounds.spans import changed_since_verdict
    from reviewtool.review.runs.evidence import Evidence

    state, change = review.state(), review.change()
    placement, runs = place(state, Locator(review.store, change)), Evidence(review, change)
    return placement, changed_since_verdict(review, state, change), run_lines(runs)
