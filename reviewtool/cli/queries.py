"""The agent's commands that read: watch, show and diff."""

from pathlib import Path

import click

from reviewtool.cli.shared import print_json, print_text, review_options


@click.command()
@click.option("--since", metavar="CURSOR", help="Wait for something newer than this cursor.")
@click.option("--timeout", metavar="S", type=float, default=90, help="Seconds to wait (90).")
@click.option("--only-new", is_flag=True, help="Leave out what is no newer than the cursor.")
@click.option("--brief", is_flag=True, help="Leave out empty fields, and those that repeat.")
@review_options
def watch(
    since: str | None,
    timeout: float,
    only_new: bool,
    brief: bool,
    start: Path,
    review_id: str | None,
) -> None:
    """Wait until the reviewer needs the agent.

    Prints the queue and the quiz results, with a reason: work, timeout, finished or stopped.

    \b
    Example:
      reviewtool watch --since 12 --only-new --timeout 300
    """
    from reviewtool.review.agent.watch import wait_for_work
    from reviewtool.review.lookup import find_review
    from reviewtool.review.output.brief_json import in_brief

    review = find_review(start, review_id, create="never")
    report = wait_for_work(review, since, timeout, only_new=only_new)
    print_json(in_brief(report) if brief else report)


@click.command()
@click.argument("id")
@review_options
def show(id: str, start: Path, review_id: str | None) -> None:
    """Print one item in full, with its key, answers and thread.

    \b
    Example:
      reviewtool show z1:q3
    """
    from reviewtool.review.agent import shown
    from reviewtool.review.agent.session import attending

    with attending(start, review_id) as review:
        print_json(shown.show(review, id))


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with moves and leads.")
@click.option("--summary", is_flag=True, help="Print the files and the leads, with no lines.")
@click.option("--full", is_flag=True, help="Write out moved code, which is otherwise folded.")
@click.option(
    "--context", metavar="N", type=click.IntRange(0), help="Unchanged lines around a change (3)."
)
@click.option("--since-verdict", is_flag=True, help="Only what changed since the last verdict.")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@review_options
def diff(
    as_json: bool,
    summary: bool,
    full: bool,
    context: int | None,
    since_verdict: bool,
    paths: tuple[str, ...],
    start: Path,
    review_id: str | None,
) -> None:
    """Print the change, with old and new line numbers.

    Each PATH is a changed file or a folder, relative to the current folder.

    \b
    Example:
      reviewtool diff --summary
      reviewtool diff --json src/
      reviewtool diff --full --context 20 src/payment.py
    """
    from reviewtool.review.agent.session import attending
    from reviewtool.review.output.diff_text import diff_json, diff_text, select_files, summary_text
    from reviewtool.review.rounds.spans import since_last_verdict

    with attending(start, review_id) as review:
        change = since_last_verdict(review, review.change()) if since_verdict else review.change()
        files = select_files(review, change, paths, start)
        if as_json:
            print_json(diff_json(review, change, files, summary=summary, context=context))
        elif summary:
            print_text(summary_text(change, files))
        else:
            print_text(diff_text(change, files, full=full, context=context))
