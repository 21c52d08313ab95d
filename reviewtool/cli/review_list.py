"""The `list` command, which prints the reviews and whether each awaits the user or the agent."""

from pathlib import Path

import click

from reviewtool.cli.shared import print_json, print_text, review_options


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--all", "everywhere", is_flag=True, help="List those of every repository.")
@review_options
def list(as_json: bool, everywhere: bool, start: Path, review_id: str | None) -> None:
    """List the reviews of every worktree.

    It says what waits for whom, and how to open each. With --review it lists those of that id.

    \b
    Example:
      reviewtool list --json
    """
    from reviewtool.review.output.review_list import list_json, list_text
    from reviewtool.server.record import read_record

    listed = list_json(start, review_id, everywhere=everywhere, server=read_record().get("origin"))
    if as_json:
        print_json(listed)
    else:
        print_text(list_text(listed))
