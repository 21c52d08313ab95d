"""The `forget` command, which deletes a review."""

import os
from pathlib import Path

import click

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.cli.shared import review_options


@click.command()
@click.option("--yes", is_flag=True, help="Confirm that it is to be deleted.")
@review_options
def forget(yes: bool, start: Path, review_id: str | None) -> None:
    """Delete a review, with its comments and answers.

    It goes from your data folder and from the worktree, and cannot be brought back.

    \b
    Example:
      reviewtool forget --review retry-payments --yes
    """
    from reviewtool.cli.launch.shutdown import close_review
    from reviewtool.review.naming import store_named
    from reviewtool.review.root import root_or_none
    from reviewtool.review.runs.removal import delete_with_runs

    if not review_id:
        raise BadInput("Name the review with --review ID. `reviewtool list --all` shows them.")
    store = store_named(root_or_none(start), review_id)
    if not yes:
        raise BadInput(
            f"This deletes the review {store.id} of {store.places.root} for good. Add --yes."
        )
    if store.places.data and not os.access(store.places.data, os.W_OK):
        raise ReviewError(f"{store.places.data} cannot be written from here. Nothing was deleted.")
    close_review(store)
    delete_with_runs(store)
    click.echo(f"Deleted {store.id}.")
