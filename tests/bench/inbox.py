"""The inbox must not grow slow as reviews pile up."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from reviewtool.review.lookup import open_review
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.sources.targets.target import TargetOptions
from tests.bench.figures import at_most_times, seconds
from tests.bench.tools import COMMAND, REVIEWTOOL

_INBOX = replace(REVIEWTOOL, code_line="[data-review]")
_PER_REPOSITORY = 10
_SIDES = {"pay.py": b"ATTEMPTS = 1\n"}, {"pay.py": b"ATTEMPTS = 3\n"}


def inbox(bench):
    with _opening(bench, 2) as few, _opening(bench, 200) as many:
        base, cost = bench.in_turn(few, many)
    for device in base:
        name = f"An inbox of 200 reviews, to its first row on a {device}"
        yield at_most_times(name, cost[device], base[device], 2, seconds, "of 2")


@contextmanager
def _opening(bench, count):
    """Yields what times it, with a server of its own."""
    with tempfile.TemporaryDirectory(prefix="reviewtool-bench-") as folder:
        own = {"XDG_DATA_HOME": f"{folder}/data", "XDG_CACHE_HOME": f"{folder}/cache"}
        with patch.dict(os.environ, own):
            _add_reviews(bench.workloads, count)

        def run(*args):
            return subprocess.check_output(
                [COMMAND, *args], env=os.environ | own, stderr=subprocess.DEVNULL, text=True
            )

        def link(*options):
            return run("inbox", "--background", "--no-open", *options).split()[1]

        def first_row(phone):
            with bench.tab(_INBOX, phone=phone) as tab:
                shown = tab.open(link())
                return shown - tab.page.evaluate("performance.timeOrigin") / 1000

        try:
            with bench.tab(_INBOX) as tab:
                tab.open(link("--port", "0"))
                tab.page.locator("[data-review]").nth(count - 1).wait_for(state="attached")
                tab.settle()
            yield lambda: {"desktop": first_row(False), "phone": first_row(True)}
        finally:
            run("stop", "--all")


def _add_reviews(workloads, count):
    """Half wait for the reviewer, and half are approved."""
    for number in range(count):
        if number % _PER_REPOSITORY == 0:
            repo = workloads.made(f"repository-{number}-of-{count}", lambda: _SIDES)
        review = open_review(repo.root, TargetOptions(), fresh=True).review
        review.store.admit_reviewer()
        if number % 2:
            finish(review, "approved")
        review.source.close()
