"""The `feedback` command, which packs a problem report."""

import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import counted, printable
from reviewtool.cli.shared import review_options

if TYPE_CHECKING:
    from reviewtool.feedback import Report


@click.command()
@click.argument("text", nargs=-1)
@click.option("--output", "-o", metavar="FILE", help="Save the report as FILE, and send nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--retry", is_flag=True, help="Send the reports whose upload failed.")
@review_options
def feedback(
    text: tuple[str, ...],
    output: str | None,
    yes: bool,
    retry: bool,
    start: Path,
    review_id: str | None,
) -> None:
    """Pack a problem report, with credentials removed.

    The report is a .tar.gz to attach to an issue. It is sent nowhere unless your config.toml
    names a collector.

    \b
    Example:
      reviewtool feedback "The quiz showed on the wrong line" --output report.tar.gz
    """
    if retry:
        if text or output:
            raise BadInput("--retry sends kept reports as they are. Drop the text and --output.")
        return _retry()

    from reviewtool.feedback import collector_url, deliver, gather
    from reviewtool.feedback.subject import review_to_report

    review, problems = review_to_report(start, review_id)
    asks = sys.stdin.isatty() and not yes
    words = " ".join(text) or (click.prompt("What went wrong?", default="") if asks else "")
    report = gather(review, words, problems=problems)
    collector = None if output else collector_url()
    # Default to the temporary folder, since in the repository an agent might commit the report.
    path = _chosen_path(start, output, report) or Path(tempfile.gettempdir(), report.filename)

    _show(report, review.id if review else None)
    action = f"Send it to {urlsplit(collector).netloc}" if collector else f"Save it as {path}"
    if asks and not click.confirm(printable(f"{action}?")):
        return click.echo("Nothing was saved or sent.")
    return click.echo(printable(deliver(report) if collector else _save(report, path)))


def _show(report: "Report", review_id: str | None) -> None:
    from reviewtool.feedback import CONSENT_NOTE

    about = f"The report on review {review_id}" if review_id else "No review was found. The report"
    click.echo(printable(f"{about} holds:"))
    width = max(len(name) for name, _ in report.contents)
    for name, description in report.contents:
        click.echo(f"  {name:<{width}}  {description}")
    click.echo(f"\n{click.wrap_text(CONSENT_NOTE)}\n")


def _chosen_path(start: Path, output: str | None, report: "Report") -> Path | None:
    from reviewtool.store.folders import STORE_NAME

    if not output:
        return None
    if output == "-":
        raise BadInput("A report is not printed. Give --output a file, such as report.tar.gz.")
    path = (start / Path(output).expanduser()).absolute()
    if STORE_NAME in path.resolve().parts:
        raise BadInput(f"A report is never written into {STORE_NAME}. Name another --output.")
    return path / report.filename if path.is_dir() else path


def _save(report: "Report", path: Path) -> str:
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(report.archive())
    except OSError as error:
        raise ReviewError(
            f"Cannot write {path}: {error.strerror}. Name another --output."
        ) from None
    return f"Saved {path}\nAttach it to an issue. Nothing was sent."


def _retry() -> None:
    from reviewtool.feedback.delivery import retry_kept

    outcomes = []
    for outcome in retry_kept():
        click.echo(printable(str(outcome)), err=isinstance(outcome, ReviewError))
        outcomes.append(outcome)
    if failed := sum(isinstance(outcome, ReviewError) for outcome in outcomes):
        raise ReviewError(f"{counted(failed, 'report')} could not be sent, for the reasons above.")
    if not outcomes:
        click.echo("No report is waiting to be sent.")
