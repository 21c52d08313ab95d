"""Measures reviewtool against its targets, and prints a table. docs/performance.md has more."""

import os
import platform
import sys
import tempfile
from pathlib import Path

import click

from tests.bench import commands, extremes, growth, opening, reading, updates
from tests.bench.bench import Bench
from tests.bench.browser import chromium
from tests.bench.figures import table
from tests.bench.tools import EMPTY_APP, REVIEWTOOL, difit
from tests.bench.workloads import SIZES, Workloads

MEASUREMENTS = {
    "launch": opening.launch,
    "phone": opening.phone,
    "refactor": opening.refactor,
    "updates": updates.updates,
    "commands": commands.commands,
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
@click.argument("names", nargs=-1, type=click.Choice(list(MEASUREMENTS)))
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
    """Runs the measurements named, or all. Exits 1 unless every target is met.

    DIFIT in the environment gives another command for difit.
    """
    if sys.platform != "linux":
        raise click.ClickException("The benchmark reads /proc, so it needs Linux.")
    # An installed package has its bytecode, and a checkout gets it on the first run.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    names, figures = names or list(MEASUREMENTS), []
    rivals = [difit()] if _BESIDE_DIFIT.intersection(names) else []
    with tempfile.TemporaryDirectory(prefix="reviewtool-bench-") as folder, chromium() as browser:
        setting = [
            f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start",
            f"Python {platform.python_version()}",
            f"Chromium {browser.version}",
            *(rival.name for rival in rivals),
            f"--runs {runs} --patience {patience:g}",
        ]
        bench = Bench(browser, Workloads(Path(folder)), list(sizes or SIZES), runs, patience)
        opening.warm_up(bench, [REVIEWTOOL, EMPTY_APP, *rivals])
        for name in names:
            for figure in MEASUREMENTS[name](bench):
                click.echo(f"{figure.name}: {figure.measured}  {figure.beside}", err=True)
                figures.append(figure)
    click.echo(f"\n{'; '.join(setting)}\n\n{table(figures)}")
    sys.exit(0 if all(figure.met for figure in figures) else 1)


if __name__ == "__main__":
    main()
