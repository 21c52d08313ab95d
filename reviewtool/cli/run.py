"""The `run` command, which runs a program and records its result for the reviewer."""

import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import printable
from reviewtool.cli.shared import review_options

_LABEL_CHARS = 200


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--label", metavar="TEXT", help="What the page calls it, instead of the command.")
@click.option(
    "--junit",
    metavar="FILE",
    multiple=True,
    help="The JUnit XML that the command writes, or a folder of them.",
)
@click.option(
    "--coverage",
    metavar="FILE",
    multiple=True,
    help="The coverage that it writes: LCOV, Cobertura, JaCoCo, coverage.py's JSON or Go's.",
)
@click.option(
    "--on-base", is_flag=True, help="Also run it on a copy of the base, with the change's tests."
)
@click.option("--probe", is_flag=True, help="It shows one case, and is no check of the change.")
@review_options
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    label: str | None,
    junit: tuple[str, ...],
    coverage: tuple[str, ...],
    on_base: bool,
    probe: bool,
    start: Path,
    review_id: str | None,
    command: tuple[str, ...],
) -> None:
    """Run a command, and record its result for the reviewer.

    It passes on the command's input, output and exit status, and prints the run's id on standard
    error.

    \b
    Example:
      reviewtool run --junit report.xml -- pytest --junitxml=report.xml
    """
    from reviewtool.review.root import find_root
    from reviewtool.runs.recorder import Options, Recorder
    from reviewtool.runs.wording import run_report

    if len(label or "") > _LABEL_CHARS:
        raise BadInput(f"--label takes at most {_LABEL_CHARS} characters.")
    if review_id:  # fail on an unknown review now, before the command has run
        _base(start, review_id)
    options = Options(
        command, " ".join((label or "").split()) or None, junit, coverage, on_base, probe
    )
    recorder = Recorder(find_root(start), start, options, partial(_base, start, review_id))
    finished = recorder.run()
    try:
        lines = run_report(recorder.record(finished))
    except (ReviewError, OSError) as error:
        lines = [f"The command was run, but not recorded. {error}"]
    with suppress(OSError):  # standard error may be a closed pipe by now
        os.write(2, "".join(f"reviewtool: {printable(line)}\n" for line in lines).encode())
    if finished.status in (-signal.SIGINT, -signal.SIGTERM, -signal.SIGHUP):
        # Die of the same signal: a shell stops a script on Ctrl-C only if its child was killed.
        signal.signal(-finished.status, signal.SIG_DFL)
        signal.raise_signal(-finished.status)
    sys.exit(finished.exit)


def _base(start: Path, review_id: str | None) -> str | None:
    from reviewtool.review.lookup import find_review

    return find_review(start, review_id, create="if-finished").change(only=()).base
