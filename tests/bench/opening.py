"""Opening a review, beside difit and beside an empty app on the same libraries."""

import time
from functools import partial

from tests.bench.figures import AtLeast, at_most_times, seconds, size, times_faster, under
from tests.bench.processes import once_idle, resident_bytes
from tests.bench.tools import EMPTY_APP, REVIEWTOOL, difit, serving
from tests.bench.workloads import forget_review

_LAUNCH_TIMES_FASTER = {"small": 2, "medium": 3.5, "large": 5}
_PHONE_TIMES_FASTER = {"small": 3.5, "medium": 5, "large": 25}
_OPENING_MEMORY_SHARE = {"small": 0.68, "medium": 0.64, "large": 0.4}
_TIMES_THE_FLOOR = 1.5
_SECONDS_TO_PICK_UP_A_PHONE = 1


def warm_up(bench, tools):
    """One launch that does not count, so that no tool is measured reading itself from disk."""
    for tool in tools:
        launched(bench, tool, bench.workloads.release("small"))


def launch(bench):
    for name in bench.sizes:
        ours, theirs, floor = _each(bench, launched, name)
        title, times = f"Launch to first code line, {name}", _LAUNCH_TIMES_FASTER[name]
        yield times_faster(title, ours["seconds"], theirs["seconds"], times, "difit")
        yield _beside_the_floor(title, ours, floor)


def phone(bench):
    for name in bench.sizes:
        ours, theirs, floor = _each(bench, partial(linked, stays=True), name)
        title, times = f"Phone, link to first code line, {name}", _PHONE_TIMES_FASTER[name]
        yield times_faster(title, ours["seconds"], theirs["seconds"], times, "difit")
        yield _beside_the_floor(title, ours, floor)
        beside = f"difit: {size(theirs['sent'])}"
        yield under(f"Sent for that page, {name}", ours["sent"], 120_000, size, beside)
        for title, key, share, spell in (
            ("Main thread blocked", "blocked", 0.1, seconds),
            ("Server memory on opening", "opening", _OPENING_MEMORY_SHARE[name], size),
            ("Server memory once all is found", "memory", 1, size),
        ):
            yield at_most_times(f"{title}, {name}", ours[key], theirs[key], share, spell, "difit")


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
        return {"seconds": _since(server.launched_at, tab.open(server.url))}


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
            "memory": resident_bytes(server.pid),
        }


def _each(bench, take, name):
    repo, tools = bench.workloads.release(name), (REVIEWTOOL, difit(), EMPTY_APP)
    return bench.in_turn(*(partial(take, bench, tool, repo) for tool in tools))


def _beside_the_floor(title, ours, floor):
    taken, least = ours["seconds"], floor["seconds"]
    return at_most_times(title, taken, least, _TIMES_THE_FLOOR, seconds, EMPTY_APP.name)


def _since(start, shown_at):
    return shown_at - start if shown_at else AtLeast(time.time() - start)
