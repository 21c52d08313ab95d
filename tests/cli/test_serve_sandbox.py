"""Under the real bubblewrap, which is how Claude Code and Codex confine a command on Linux."""

import json
import platform
import shlex
import shutil
import struct
import subprocess
import sys

import pytest

from tests.support.command import REVIEWTOOL
from tests.support.server import Server

BWRAP = ["bwrap", "--dev-bind", "/", "/"]
AGENTS = ["--new-session", "--die-with-parent", "--unshare-pid", "--unshare-net", "--proc", "/proc"]
SERVE = [*REVIEWTOOL, "serve", "--background", "--no-open", "--port", "0"]


@pytest.fixture
def sandboxed(repo):
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    trial = subprocess.run([*BWRAP, *AGENTS, "true"], capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"bubblewrap cannot run here: {trial.stderr}")
    repo.commit({"app.py": "a = 1\n"})
    repo.write("app.py", "a = 2\n")

    def run(*command, flags=AGENTS, stdin=b""):
        # The shell stays, as an agent's does.
        script = f"{shlex.join(command)}; exit $?"
        args = [*BWRAP, *flags, "sh", "-c", script]
        done = subprocess.run(args, cwd=repo.root, input=stdin, capture_output=True)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    yield run
    repo.run("stop")


@pytest.mark.parametrize(
    "flags",
    [AGENTS, ["--die-with-parent", "--unshare-pid"], ["--unshare-net"]],
    ids=["as an agent's", "with the network", "outliving the command"],
)
@pytest.mark.slow
def test_a_server_that_would_die_or_be_out_of_reach_is_refused(sandboxed, flags):
    status, printed, said = sandboxed(*SERVE, flags=flags)
    assert (status, printed) == (1, "")
    assert "bubblewrap" in said and "install-skill" in said


def test_a_sandbox_that_hides_bubblewrap_is_known_by_its_variable(sandboxed):
    flags = [*AGENTS, "--as-pid-1", "--setenv", "SANDBOX_RUNTIME", "1"]
    status, _, said = sandboxed(*SERVE, flags=flags)
    assert status == 1 and "bubblewrap" in said


def test_a_sandbox_that_forbids_listening_is_named(sandboxed):
    bind = {"x86_64": 49, "aarch64": 200}.get(platform.machine()) or pytest.skip("no bind number")
    # A seccomp filter: load the call's number; if it is bind, fail with EPERM; else allow.
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, bind), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
    program = b"".join(struct.pack("HBBI", *step) for step in steps)
    for host in ([], ["--host", "127.0.0.1"]):
        status, printed, said = sandboxed(*SERVE, *host, flags=["--seccomp", "0"], stdin=program)
        assert (status, printed) == (1, "")
        assert "sandbox that forbids listening" in said and "install-skill" in said


@pytest.mark.slow
def test_a_program_that_lives_in_the_sandbox_is_served_with_a_warning(sandboxed):
    code = f"import subprocess; subprocess.run({SERVE}, check=True)"
    status, printed, said = sandboxed(sys.executable, "-c", code)
    assert (status, printed[:6]) == (0, "READY ")
    assert "The link works only inside this sandbox" in said


def test_a_sandbox_that_only_guards_files_is_no_obstacle(sandboxed):
    status, printed, said = sandboxed(*SERVE, flags=[])
    assert (status, printed[:6], "sandbox" in said) == (0, "READY ", False)


@pytest.mark.slow
def test_a_server_outside_is_found_and_stopped_from_inside(sandboxed, repo):
    with Server(repo) as server:
        assert sandboxed(*SERVE)[1].startswith(f"READY {server.url}\n")
        confined = [
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--bind",
            *[str(repo.root)] * 2,
            *AGENTS,
        ]
        comment = json.dumps({"file": "app.py", "quote": "a = 2", "body": "Why?"}).encode()
        assert (
            sandboxed(*REVIEWTOOL, "comment", "--file", "-", flags=confined, stdin=comment)[0] == 0
        )
        assert "Why?" in server.client.get("/").text
        assert sandboxed(*REVIEWTOOL, "stop", flags=confined)[:2] == (0, "Stopped main.\n")
        assert server.process.wait(20) == 0
        server.restart()
        assert server.client.post("/ui/pause").status_code == 200
        assert not (server.store / "stop-request").exists()
