"""Opening a review, beside difit."""

import time
from functools import partial

from tests.bench.figures import AtLeast, at_most_times, seconds, size, times_faster, under
from tests.bench.processes import once_idle, resident_bytes
from tests.bench.tools import REVIEWTOOL, difit, server_running, serving
from tests.bench.workloads import forget_review

_RUNNING_TIMES_FASTER = {"small": 3, "medium": 4, "large": 6}
_COLD_TIMES_FASTER = {"small": 1.5, "medium": 2, "large": 4}
_PHONE_TIMES_FASTER = {"small": 5.5, "medium": 10, "large": 45}
_SECONDS_TO_PICK_UP_A_PHONE = 1


def warm_up(bench, tools):
    """One launch that does not count, so that no tool is measured reading itself from disk."""
    for tool in tools:
        launched(bench, tool, bench.workloads.release("small"))


def launch(bench):
    for name in bench.sizes:
        repo = bench.workloads.release(name)
        ours, difits = (partial(launched, bench, tool, repo) for tool in (REVIEWTOOL, difit()))
        with server_running() as with_server:
            running, cold, theirs = bench.in_turn(with_server(ours), ours, difits)
        for state, cost, times in (
            ("server running", running, _RUNNING_TIMES_FASTER),
            ("from cold", cold, _COLD_TIMES_FASTER),
        ):
            title = f"Launch to first code line, {state}, {name}"
            yield times_faster(title, cost["seconds"], theirs["seconds"], times[name], "difit")


def phone(bench):
    for name in bench.sizes:
        repo = bench.workloads.release(name)
        visits = [partial(linked, bench, tool, repo) for tool in (REVIEWTOOL, difit())]
        ours, theirs = (visit(stays=True) for visit in visits)
        # On large, difit takes so long that one run says enough.
        first, *again = bench.in_turn(*visits[: 1 if name == "large" else 2])
        title, times = f"Phone, link to first code line, {name}", _PHONE_TIMES_FASTER[name]
        yield times_faster(title, first["seconds"], [*again, theirs][0]["seconds"], times, "difit")
        beside = f"difit: {size(theirs['sent'])}"
        yield under(f"Sent for that page, {name}", ours["sent"], 120_000, size, beside)
        title = f"Main thread blocked, {name}"
        yield at_most_times(title, ours["blocked"], theirs["blocked"], 0.1, seconds, "difit")


def refactor(bench):
    repos = [bench.workloads.release(name) for name in ("refactor", "medium")]
    with serving(REVIEWTOOL, repos[0]) as server, bench.tab() as tab:
        first_page = tab.page.goto(server.url).text()
    assert 'class="only-moved"' in first_page, "the first page came before the moves were found"
    for title, take in (("Launch", launched), ("Phone, link", linked)):
        moved, medium = bench.in_turn(*(partial(take, bench, REVIEWTOOL, repo) for repo in repos))
        title = f"{title} to first code line, refactor"
        yield at_most_times(title, moved["seconds"], medium["seconds"], 1.3, seconds, "medium")


def launched(bench, tool, repo):
    """The browser is already running, and goes to the link as soon as it is printed."""
    with bench.tab(tool) as tab, serving(tool, forget_review(repo)) as server:
        taken = _since(server.launched_at, tab.open(server.url))
    forget_review(repo)  # now, since the next run may have another data folder
    return {"seconds": taken}


def linked(bench, tool, repo, *, stays=False):
    """A phone's first visit to a server that has just started. It can stay until all is idle."""
    with serving(tool, forget_review(repo)) as server, bench.tab(tool, phone=True) as tab:
        time.sleep(_SECONDS_TO_PICK_UP_A_PHONE)
        start = time.time()
        shown_at = tab.open(server.url)
        first = {"seconds": _since(start, shown_at), "opening": resident_bytes(server.pid)}
        if not stays:
            return first
        once_idle(server.pid)  # leads that are found late are sent too
        total = float if shown_at and tab.settle() else AtLeast
        return first | {
            "sent": total(tab.received_bytes),
            "blocked": total(tab.blocked_seconds()),
        }


def _since(start, shown_at):
    return shown_at - start if shown_at else AtLeast(time.time() - start)
