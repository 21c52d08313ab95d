"""What must not cost more as a review grows long, or a repository large."""

import time
from contextlib import contextmanager
from functools import partial
from itertools import count

from reviewtool.review.reviewer import verdicts
from tests.bench.annotating import added_lines
from tests.bench.figures import at_most_times, seconds, under
from tests.bench.processes import once_idle, processor_seconds
from tests.bench.tools import REVIEWTOOL, agent, connected, serving
from tests.bench.workloads import release_pair, ten_times_large
from tests.support.long_review import add_history, add_quiz
from tests.support.scene import Scene

_RECORDS = 10_000
_ANSWERS = 15
_EDITED_FILES = 20
_NAMES = ("self", "name", "get", "__init__", "models", "QuerySet", "force_str", "slugify")
_NEAR = "django/db/models/query.py"
_SAVES = 5


def long_review(bench):
    with _answering(bench, 0) as fresh, _answering(bench, _RECORDS) as long:
        base, cost = bench.in_turn(fresh, long, runs=_ANSWERS)
    name = f"An answer in a review of {_RECORDS:,} records"
    yield at_most_times(name, cost["seconds"], base["seconds"], 3, seconds, "a fresh one")


def since_round(bench):
    for name, sides in (
        ("large", partial(release_pair, "large")),
        ("ten times large", ten_times_large),
    ):
        yield from _second_round(bench, name, bench.workloads.made(f"{name} in round 2", sides))


def _recording(repo):
    """The seconds that a verdict takes once the change has been read, and its files."""
    review = Scene.of(repo).review
    change = review.change()
    start = time.perf_counter()
    verdicts.finish(review, "changes-requested", change)
    review.source.close()
    return time.perf_counter() - start, len(change.files)


def _second_round(bench, name, repo):
    first, files = _recording(repo)
    yield under(f"A first checkpoint, {name}, {files:,} files", first, files / 400, seconds)
    paths = list(dict(added_lines(repo)))
    for path in paths[:: len(paths) // _EDITED_FILES][:_EDITED_FILES]:
        repo.write(path, f"# for round 2\n{repo.read(path)}")
    assert len(agent(repo, "ready")["changed"]) == _EDITED_FILES

    def switch():
        with serving(REVIEWTOOL, repo) as server, bench.tab() as tab:
            tab.open(f"{server.url}&span=whole")
            tab.page.get_by_role("link", name="Since round 1").hover()
            tab.settle()
            whole_shown_at = tab.shown_at()
            with tab.page.expect_navigation():
                tab.page.mouse.down()
                tab.page.mouse.up()
            tab.settle()
            assert tab.page.locator("[data-file]").count() == _EDITED_FILES
            assert tab.shown_at() > tab.clicked_at() > whole_shown_at
            return {"seconds": tab.shown_at() - tab.clicked_at()}

    [cost] = bench.in_turn(switch)
    yield under(f'Switching to "Since round 1", {name}', cost["seconds"], 0.7, seconds)
    title = f"A checkpoint after {_EDITED_FILES} edits, {name}"
    yield under(title, _recording(repo)[0], first, seconds, "the first")


def peek(bench):
    repo = bench.workloads.release("large")

    def look_up_each():
        with _connected(repo) as (_, client):
            return {name: _look_up(client, name) for name in _NAMES}

    [cost] = bench.in_turn(look_up_each)
    slowest, quickest = max(cost, key=cost.get), min(cost, key=cost.get)
    beside = f"`{quickest}`: {seconds(cost[quickest])}"
    yield under(f"Looking up a name in Django, `{slowest}`", cost[slowest], 0.5, seconds, beside)


def saves(bench):
    with _writing(bench, 500) as small, _writing(bench, 50_000) as large:
        for title, path in (("A save", _path_of(0)), ("A new folder", "new{}/module.py")):
            base, cost = bench.in_turn(partial(small, path), partial(large, path), runs=_SAVES)
            name = f"{title} among 50,000 files"
            yield at_most_times(name, cost["seconds"], base["seconds"], 3, seconds, "among 500")


@contextmanager
def _connected(repo):
    """A server that has sent its page, and has done what it does after that."""
    with serving(REVIEWTOOL, repo) as server, connected(server) as client:
        client.get("/").raise_for_status()
        once_idle(server.pid)
        yield server, client


def _update(client, since=""):
    return client.get("/ui/updates", params={"since": since}).raise_for_status().json()


@contextmanager
def _answering(bench, records):
    repo = bench.workloads.made(f"small-with-{records}", partial(release_pair, "small"))
    review, lines = Scene.of(repo).review, added_lines(repo)
    if records:
        add_history(review, lines, records)
    ids = iter(add_quiz(review, lines[:_ANSWERS]))
    review.source.close()
    with _connected(repo) as (server, client):
        update = _update(client)

        def answer():
            nonlocal update
            fields = {"id": next(ids), "revision": 1, "attempt": 1, "position": 0}
            used = processor_seconds(server.pid)
            client.post("/ui/answer", data=fields).raise_for_status()
            update = _update(client, update["version"])
            assert update["swaps"].count("data-card=") == 1
            return {"seconds": processor_seconds(server.pid) - used}

        yield answer


def _look_up(client, name):
    start = time.perf_counter()
    client.get("/ui/peek-name", params={"name": name, "near": _NEAR}).raise_for_status()
    return time.perf_counter() - start


def _path_of(number):
    return f"package{number // 500}/part{number // 10}/module{number}.py"


@contextmanager
def _writing(bench, files):
    old = {_path_of(number): f"size = {number}\n" for number in range(files)}
    new = old | {_path_of(number): "size = None\n" for number in range(_EDITED_FILES)}
    repo, turns = bench.workloads.made(f"{files}-files", lambda: (old, new)), count()
    with _connected(repo) as (server, client):

        def write(path):
            version, turn = _update(client)["version"], next(turns)
            used = once_idle(server.pid)
            repo.write(path.format(turn), f"size = {turn} + 1\n")
            time.sleep(1)
            used = once_idle(server.pid) - used
            assert len(_update(client, version)["stale"]) == 1
            return {"seconds": used}

        yield write
