"""The programs that are compared, and how each is started."""

import json
import os
import pty
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import httpx

from reviewtool.cli.launch.shutdown import close_review
from reviewtool.store.catalogue import stores_in
from tests.bench.processes import once_idle
from tests.bench.workloads import CACHE
from tests.support.server import end_server, server_pid

DIFIT_VERSION = "5.0.11"
# Not `python -m`, which would import the click or starlette under review in place of its own.
COMMAND = str(Path(sys.executable).parent / "reviewtool")
_START_SECONDS = 180
_WARMING_SECONDS = 3  # the server waits a moment before it prepares for workers


@dataclass(frozen=True)
class Tool:
    name: str
    command: tuple[str, ...]
    code_line: str  # a selector


@dataclass(frozen=True)
class Running:
    pid: int  # of the server
    url: str
    launched_at: float


REVIEWTOOL = Tool("reviewtool", (COMMAND, "serve", "--background"), "[data-file] .row code")


@cache
def difit():
    command = shlex.split(os.environ.get("DIFIT", "")) or [str(_installed_difit())]
    version = subprocess.check_output([*command, "--version"], text=True).strip()
    return Tool(f"difit {version}", (*command, "."), "table tr")


def _installed_difit():
    folder = CACHE / "difit"
    program = folder / "node_modules/.bin/difit"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "package.json").write_text("{}")
        version = _on_npm(f"difit@{DIFIT_VERSION}") or _on_npm("difit")
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(["npm", "install", *quietly, f"difit@{version}"], cwd=folder, check=True)
    return program


def _on_npm(package):
    found = subprocess.run(["npm", "view", package, "version"], capture_output=True, text=True)
    return "" if found.returncode else found.stdout.strip()


@contextmanager
def serving(tool, repo):
    """Runs it on loopback, and yields once it has printed its link."""
    is_ours = tool is REVIEWTOOL
    options = ["--host", "127.0.0.1", "--port", str(0 if is_ours else _free_port()), "--no-open"]
    terminal, stdin = pty.openpty()  # without one, difit waits for a patch on standard input
    launched_at = time.time()
    process = subprocess.Popen(
        [*tool.command, *options],
        cwd=repo.root,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    deadline = threading.Timer(_START_SECONDS, _end, [process])
    deadline.start()
    try:
        url = _link(tool, process.stdout)
        deadline.cancel()
        yield Running(server_pid() if is_ours else process.pid, url, launched_at)
    finally:
        deadline.cancel()
        _end(process)
        process.stdout.close()
        os.close(terminal)
        os.close(stdin)
        for store in stores_in(repo.root) if is_ours else ():
            close_review(store)  # the server ends with its last one


@contextmanager
def server_running():
    """As after `reviewtool inbox`. Yields a decorator for what is to use this server."""
    with tempfile.TemporaryDirectory(prefix="reviewtool-bench-") as home:

        @contextmanager
        def using():
            with patch.dict(os.environ, HOME=home):
                yield

        command = [COMMAND, "inbox", "--background", "--port", "0", "--no-open"]
        try:
            with using():
                subprocess.run(command, check=True, capture_output=True)
            time.sleep(_WARMING_SECONDS)
            once_idle(server_pid(home))
            yield using()
        finally:
            end_server(home)


@contextmanager
def connected(server):
    """A client that has the review's link."""
    link = urlsplit(server.url)
    headers = {"Authorization": f"Bearer {parse_qs(link.query)['token'][0]}"}
    options = {"headers": headers, "timeout": _START_SECONDS, "trust_env": False, "verify": False}
    with httpx.Client(base_url=f"http://{link.netloc}", **options) as made:
        yield made


def until_searched(server):
    """Waits until the moves and leads have been found, and the server is idle."""
    with connected(server) as client:
        is_complete = False
        while not is_complete:
            reply = client.get("/ui/findings", timeout=None)
            assert reply.is_success, reply.text
            is_complete = reply.json()["complete"]
    once_idle(server.pid)


def agent(repo, *args, payload=None):
    """Runs an agent's command, and returns what it printed."""
    stdin = json.dumps(payload).encode()
    return json.loads(subprocess.check_output([COMMAND, *args], cwd=repo.root, input=stdin))


def _link(tool, output):
    said = ""
    for line in output:
        if link := re.search(r"http://(127\.0\.0\.1|localhost):\d+[\w/?=-]*", line):
            return link[0]
        said += line
    raise SystemExit(f"{tool.name} did not start:\n{said}")


def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
