"""A very long file, lines that are slow to highlight, and a change of ten times the size."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from reviewtool.web.dom_ids import file_id
from tests.bench.figures import at_most_times, seconds, size, under
from tests.bench.opening import launched, linked
from tests.bench.tools import REVIEWTOOL, connected, serving
from tests.bench.workloads import forget_review, release_pair, ten_times_large

_AS_QUICKLY = 1.2  # leaves room for the noise between two equal runs
_NO_STALL_SECONDS = 0.5
_OTHER_FILES = 200


def long_file(bench):
    for title, sides in (("new", _new_file), ("edited at its end", _edited_file)):
        repos = [bench.workloads.made(f"{title} {n}", partial(sides, n)) for n in (200, 20_000)]
        short, long = bench.in_turn(*(partial(launched, bench, REVIEWTOOL, r) for r in repos))
        name = f"Launch on a 20,000-line file, {title}"
        yield at_most_times(
            name, long["seconds"], short["seconds"], _AS_QUICKLY, seconds, "200 lines"
        )


def pathological(bench):
    repo = bench.workloads.made("pathological", _pathological_files)
    [cost] = bench.in_turn(partial(_requests_meanwhile, repo))
    name, beside = (
        "Slowest request beside pathological lines",
        f"the slow file: {seconds(cost['own'])}",
    )
    yield under(name, cost["others"], _NO_STALL_SECONDS, seconds, beside)


def tenfold(bench):
    repos = bench.workloads.release("large"), bench.workloads.made("tenfold", ten_times_large)
    for take, titles in (
        (launched, {"seconds": "launch"}),
        (linked, {"seconds": "phone", "opening": "memory on opening"}),
    ):
        one, ten = bench.in_turn(*(partial(take, bench, REVIEWTOOL, repo) for repo in repos))
        for key, title in titles.items():
            spell = size if key == "opening" else seconds
            yield at_most_times(f"Ten times large, {title}", ten[key], one[key], 10, spell, "large")


def _real_lines(count):
    files = release_pair("large")[1]
    code = b"".join(data for path, data in sorted(files.items()) if "/db/models/" in path)
    return code.splitlines(keepends=True)[:count]


def _new_file(count):
    return {"README": b""}, {"README": b"", "long.py": b"".join(_real_lines(count))}


def _edited_file(count):
    old = _real_lines(count)
    new = [*old[:-10], b"edited = True\n", *old[-9:]]
    return {"long.py": b"".join(old)}, {"long.py": b"".join(new)}


def _pathological_files():
    # One line of 1 MB, then lines that each make Pygments search the whole rest of the file.
    slow = b'"\\' * 500_000 + b"\n" + (b'\\"' * 400 + b"\n") * 400
    others = {f"{n}.py": b"# %d\n" % n + b"".join(_real_lines(50)) for n in range(_OTHER_FILES)}
    return {"README": b""}, {"README": b"", "slow.tsx": slow, **others}


def _requests_meanwhile(repo):
    """Asks for other files, each to be highlighted, for as long as the slow one takes."""
    with (
        serving(REVIEWTOOL, forget_review(repo)) as server,
        connected(server) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        client.get("/").raise_for_status()

        def fetch(path):
            start = time.perf_counter()
            fields = {"file": file_id(path), "part": 0}
            client.get("/ui/file", params=fields).raise_for_status()
            return time.perf_counter() - start

        slow = pool.submit(fetch, "slow.tsx")
        others = []
        for number in reversed(range(_OTHER_FILES)):
            others.append(fetch(f"{number}.py"))
            if slow.done():
                break
        return {"own": slow.result(), "others": max(others)}
