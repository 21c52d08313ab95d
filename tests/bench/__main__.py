"""Measures reviewtool against its targets, and prints a table. docs/measurements.md has more."""

import os
import platform
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import click

from tests.bench import (
    commands,
    extremes,
    growth,
    inbox,
    opening,
    reading,
    recording,
    resting,
    updates,
)
from tests.bench.bench import Bench
from tests.bench.browser import chromium
from tests.bench.figures import table
from tests.bench.tools import REVIEWTOOL, difit
from tests.bench.workloads import RELEASES, SIZES, Workloads, release_pair
from tests.support.server import end_server

HEADLINES = {
    "launch": opening.launch,
    "phone": opening.phone,
    "ten-open": resting.ten_open,
    "large-idle": resting.large,
    "inbox": inbox.inbox,
}
MEASUREMENTS = {
    **HEADLINES,
    "tenfold-idle": resting.tenfold,
    "refactor": opening.refactor,
    "updates": updates.updates,
    "commands": commands.commands,
    "run": recording.recording,
    "hook": commands.hook,
    "scrolling": reading.scrolling,
    "idle": reading.idle,
    "long-file": extremes.long_file,
    "pathological": extremes.pathological,
    "tenfold": extremes.tenfold,
    "long-review": growth.long_review,
    "since-round": growth.since_round,
    "peek": growth.peek,
    "saves": growth.saves,
}
_BESIDE_DIFIT = {"launch", "phone"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*MEASUREMENTS, "all"]))
@click.option(
    "--workload",
    "sizes",
    multiple=True,
    type=click.Choice(SIZES),
    help="Run launch and phone on this one only. Repeat it for more.",
)
@click.option("--runs", default=3, type=click.IntRange(1), help="Runs for each median.")
@click.option("--patience", default=30.0, help="Seconds after which a page is given up on.")
def main(names, sizes, runs, patience):
    """Runs the measurements named, or else the headline ones. Exits 1 unless every target is met.

    DIFIT in the environment gives another command for difit.
    """
    if sys.platform != "linux":
        raise click.ClickException("The benchmark reads /proc, so it needs Linux.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its server is ended too
    # An installed package has its bytecode, and a checkout gets it on the first run.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    names, figures = MEASUREMENTS if "all" in names else names or HEADLINES, []
    rivals = [difit()] if _BESIDE_DIFIT.intersection(names) else []
    with chromium() as browser, _own_home() as folder:
        setting = [
            f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start",
            f"Python {platform.python_version()}",
            f"Chromium {browser.version}",
            *(rival.name for rival in rivals),
            f"--runs {runs} --patience {patience:g}",
        ]
        bench = Bench(browser, Workloads(folder), list(sizes or SIZES), runs, patience)
        opening.warm_up(bench, [REVIEWTOOL, *rivals])
        for name in names:
            for figure in MEASUREMENTS[name](bench):
                click.echo(f"{figure.name}: {figure.measured}  {figure.beside}", err=True)
                figures.append(figure)
    click.echo(f"\n{'; '.join(setting)}\n\n{table(figures)}")
    sys.exit(0 if all(figure.met for figure in figures) else 1)


@contextmanager
def _own_home():
    """So that it has a server of its own, and leaves the user's reviews alone."""
    for name in RELEASES:
        release_pair(name)  # now, while pip can find its settings
    with tempfile.TemporaryDirectory(prefix="reviewtool-bench-") as folder:
        for name in [name for name in os.environ if name.startswith(("XDG_", "REVIEWTOOL_"))]:
            del os.environ[name]
        os.environ["HOME"] = folder
        try:
            yield Path(folder)
        finally:
            end_server()


if __name__ == "__main__":
    main()
