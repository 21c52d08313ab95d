import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from reviewtool.store.store import Store
from tests.support.repo import Repo
from tests.support.server import Server, server_pid
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def change(repo):
    repo.commit({"app.py": "a = 1\n", "lib/util.py": "b = 1\n"})
    repo.write("app.py", "a = 2\n")
    repo.write("lib/util.py", "b = 2\n")


def reviewed_paths(repo):
    return sorted(file["path"] for file in repo.json("status", "--json")["files"])


@pytest.mark.slow
def test_the_link_and_a_signed_in_tab_survive_a_kill_and_a_restart(repo):
    with Server(repo) as server, httpx.Client(trust_env=False) as tab:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{40}", server.url)
        assert server.store == repo.root / ".reviewtool/reviews/main"
        assert tab.get(server.origin).status_code == 401
        page = server.origin + tab.get(server.url).headers["location"]
        server.kill()
        try:
            again = repo.run("--background", "--no-open")
            assert again.stdout == f"READY {server.url}\nSTORE {server.store}\n"
            paused = tab.post(f"{page}ui/pause?on=1", headers={"Origin": server.origin})
            assert paused.status_code == 200
        finally:
            stopped = repo.run("stop")
        assert stopped.stdout == "Stopped main.\n"
        with pytest.raises(httpx.TransportError):
            tab.get(server.origin)
    holders = [path for path in server.store.glob("*.*") if server.token in path.read_text()]
    assert (server.store / "server.log").read_text()
    assert holders == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.slow
def test_a_signal_ends_the_command_and_its_server_cleanly_with_a_tab_open(repo, number):
    was = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    try:
        server = Server(repo)
    finally:
        signal.signal(signal.SIGHUP, was)
    with server, server.client.stream("GET", "/events") as events:
        lines = events.iter_lines()
        assert next(lines).startswith("data:")
        until(lambda: server.stderr)
        assert server.stop(number) == 0
        list(lines)  # raises if the stream was cut off and not ended
        assert server.stderr == "To stop: Ctrl-C\n"
        assert server_pid() is None


def test_a_second_serve_prints_the_same_link_and_adds_its_way_of_listening(repo):
    with Server(repo) as server:
        proxied = {"Host": "box.example", "Origin": "https://box.example"}
        assert server.client.post("/ui/pause", headers=proxied).status_code == 400
        second = repo.run("--no-open", "--allow-host=box.example")
        assert server.client.post("/ui/pause", headers=proxied).status_code == 200
        assert server.client.post("/ui/pause", headers={"Host": "other.example"}).status_code == 400
    assert (second.returncode, second.stdout) == (0, f"READY {server.url}\nSTORE {server.store}\n")
    assert f"https://box.example/?token={server.token}" in second.stderr
    assert "already open" in second.stderr


@pytest.mark.slow
def test_a_port_that_another_program_took_is_announced(repo):
    with Server(repo) as first:
        pass
    with socket.create_server(("127.0.0.1", first.port)):
        try:
            moved = repo.run("--background", "--no-open")
        finally:
            repo.run("stop")
    assert f"Port {first.port} is in use, so earlier links" in moved.stderr


@pytest.mark.slow
def test_serves_that_start_at_once_agree_on_one_server(repo):
    try:
        with ThreadPoolExecutor() as pool:
            args = ("--background", "--no-open", "--port", "0")
            runs = list(pool.map(lambda _: repo.run(*args), range(3)))
    finally:
        repo.run("stop")
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert len({run.stdout for run in runs}) == 1


@pytest.mark.slow
def test_a_server_whose_data_is_removed_ends_and_says_why(repo):
    with Server(repo) as server:
        shutil.rmtree(Store(server.store).places.data)
        assert server.process.wait(20) == 1
        assert "has been removed" in server.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["no-such-branch"], "no-such-branch"),
        (["no-such-branch", "--background"], "no-such-branch"),
        (["--staged", "--uncommitted"], "Give only one"),
        (["--patch", "-"], "diff"),
        (["--agent", "clade", "--fresh"], "Did you mean claude?"),
        (["--allow-host", "*"], "one host name"),
        (["--host", "localhost:80"], "--host localhost --port 80"),
    ],
)
@pytest.mark.slow
def test_bad_input_fails_before_ready_and_writes_nothing(repo, args, cause):
    done = repo.run("serve", "--port", "0", *args, stdin="only words\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert not (repo.root / ".reviewtool").exists()


def test_a_piped_patch_is_served_in_the_background_outside_any_repository(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    plain = Repo(tmp_path / "plain")
    patch = repo.git("diff", "app.py") + "\n"
    try:
        done = plain.run("--patch", "-", "--background", "--no-open", "--port", "0", stdin=patch)
        assert done.stdout.startswith("READY "), done.stderr
        assert reviewed_paths(plain) == ["app.py"]
    finally:
        plain.run("stop")


def test_a_browser_is_opened_and_no_child_python_imports_from_the_repository(
    repo, tmp_path, monkeypatch
):
    browser, opened, ran = (tmp_path / name for name in ("browser", "opened", "ran"))
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    for module in ("reviewtool", "webbrowser", "click", "pygments"):
        repo.write(f"{module}.py", f"open({str(ran)!r}, 'w')\n")
    command = [sys.executable, "-P", "-m", "reviewtool"]
    try:
        args = [*command, "--background", "--port", "0"]
        url = subprocess.check_output(args, cwd=repo.root, text=True).split()[1]
        given = until(lambda: opened.exists() and opened.read_text().strip())
        assert url.partition("=")[2] not in given  # arguments are in the process list
        with httpx.Client(trust_env=False, follow_redirects=True) as tab:
            assert "app.py" in tab.get(given).text
            assert tab.get(given).status_code == 401
    finally:
        subprocess.run([*command, "stop"], cwd=repo.root)
    assert not ran.exists()
