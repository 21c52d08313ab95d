"""What `run` adds to a command, and the memory in which it reads a large report."""

import json
import re
import subprocess
import time
from functools import partial
from pathlib import Path

from tests.bench.figures import seconds, size, under
from tests.bench.tools import COMMAND
from tests.bench.workloads import forget_review

_REPORT_BYTES = 50_000_000


def recording(bench):
    repo = bench.workloads.release("medium")
    bare, wrapped = bench.in_turn(
        partial(_measured, repo, "true"),
        partial(_measured, repo, COMMAND, "run", "true"),
        runs=3 * bench.runs,
    )
    yield under("`run` adds to a command", wrapped["seconds"] - bare["seconds"], 0.3, seconds)

    report, peaks = repo.root.parent / "report", []
    for option, *parts in _reports(repo.git("ls-files", "*.py").split()[-1]):
        _write(source := report.with_suffix(".source"), *parts)
        command = COMMAND, "run", option, report, "cp", source, report
        peaks.append(_measured(repo, *command)["bytes"])
    loud = _measured(repo, COMMAND, "run", "head", "-c", "1000000000", "/dev/zero")
    beside = f"with neither: {size(wrapped['bytes'])}"
    yield under("`run` reading a 50 MB report", max(peaks), 50e6, size, beside)
    yield under("`run` passing on 1 GB", loud["bytes"], 50e6, size, beside)
    forget_review(repo)


def _reports(path):
    """For each format its option, a start, a piece to repeat, and an end."""
    lines = range(1, 200)
    entry = json.dumps({"executed_lines": [*lines], "missing_lines": [200]})
    hits = "".join(f'<line number="{number}" hits="1"/>' for number in lines)
    counts = "".join(f"DA:{number},1\n" for number in lines)
    yield "--junit", "<testsuite>", '<testcase classname="a.b" name="test_it"/>', "</testsuite>"
    yield "--coverage", "", f"SF:{path}\n{counts}end_of_record\n", ""
    yield "--coverage", "<coverage>", f'<class filename="{path}">{hits}</class>', "</coverage>"
    yield "--coverage", '{"files": {', f'"{path}": {entry},', f'"{path}": {entry}}}}}'
    yield "--coverage", "mode: set\n", f"{path}:1.1,3.2 1 1\n", ""


def _write(path, start, piece, end):
    with path.open("w") as file:
        file.writelines([start, *[piece] * (_REPORT_BYTES // len(piece)), end])


def _measured(repo, *command):
    """The peak is read while it runs. What the system reports at its end includes this process."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        command, cwd=repo.root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            peak = max(peak, _peak_bytes(process.pid))
            time.sleep(0.005)
        taken, said = time.perf_counter() - start, process.stderr.read()
    assert process.returncode == 0 and said.count(b"\n") <= 1, said
    return {"seconds": taken, "bytes": peak}


def _peak_bytes(pid):
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0
