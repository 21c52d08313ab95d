"""What the server holds and spends once it has nothing to do."""

from contextlib import ExitStack
from functools import partial

from reviewtool.server.workers.worker import IDLE_SECONDS
from tests.bench.figures import share, size, under
from tests.bench.processes import idle_share, resident_bytes
from tests.bench.tools import REVIEWTOOL, serving, until_searched
from tests.bench.workloads import release_pair, ten_times_large

_WATCHED_SECONDS = 60  # a whole cycle, as the server looks for a pull request once a minute


def ten_open(bench):
    """Ten repositories. Each review has been read, and the last is still on screen."""
    sides = partial(release_pair, "medium")
    repos = [bench.workloads.made(f"one of ten {number}", sides) for number in range(10)]
    with ExitStack() as stack, bench.tab() as tab:
        for repo in repos:
            server = stack.enter_context(serving(REVIEWTOOL, repo))
            _read(server, tab)
        at_first = f"at first: {size(resident_bytes(server.pid))}"
        tab.wait(IDLE_SECONDS + 2)
        used = idle_share(server.pid, tab.wait, _WATCHED_SECONDS)
        yield under("Ten reviews open, memory", resident_bytes(server.pid), 150e6, size, at_first)
        yield under("Ten reviews open, idle", used, 0.01, share)


def large(bench):
    yield _on_screen(bench, "Large", bench.workloads.release("large"), 100e6)


def tenfold(bench):
    repo = bench.workloads.made("tenfold", ten_times_large)
    yield _on_screen(bench, "Ten times large", repo, 300e6)


def _on_screen(bench, name, repo, limit):
    with serving(REVIEWTOOL, repo) as server, bench.tab() as tab:
        _read(server, tab)
        return under(f"{name}, on screen, once idle", resident_bytes(server.pid), limit, size)


def _read(server, tab):
    tab.page.goto(server.url)
    until_searched(server)
