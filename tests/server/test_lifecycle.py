"""When the one server starts and ends, and what it survives."""

import asyncio
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import httpx
import pytest

from reviewtool.server import client, record, reviews
from tests.support import payments
from tests.support.models import Held, ModelServer
from tests.support.repo import Repo
from tests.support.server import end_server, server_folder, server_pid
from tests.support.waiting import until

PROXIED = {"Host": "box.example"}


def shows_its_change(repo):
    return f"only in {repo.root.name}" in repo.page.get("").text


def worker_of(repo):
    log = repo.read(".reviewtool/reviews/retry/server.log")
    return int(re.findall(r"Serving as process (\d+)", log)[-1])


def ask_model(repo, model):
    """Returns the key that the model was then called with."""
    count = len(model.requests)
    model.script(Held())
    assert repo.page.post("ui/request?need=quiz").status_code == 200
    until(lambda: len(model.requests) > count)
    return model.requests[-1]["headers"].get("Authorization")


def test_repositories_share_one_server_which_ends_with_the_last_review(machine):
    one, two = machine.serve("one"), machine.serve("two")
    assert one.page.origin == two.page.origin
    one.run("stop")
    assert one.page.get("").status_code == 503 and shows_its_change(two)
    two.run("stop")
    assert server_pid() is None
    one.run("status")
    assert server_pid() is None


def test_repositories_that_start_at_once_make_one_server(machine):
    repos = [payments.write_change(Repo.create(machine.folder / name)) for name in "abc"]
    with ThreadPoolExecutor() as pool:
        links = list(pool.map(lambda repo: machine.link("serve", "--port=0", repo=repo), repos))
    assert len({link.split("?")[0] for link in links}) == 1 and len(set(links)) == 3


def test_the_inbox_keeps_the_server_until_it_is_stopped_as_a_whole(machine):
    paired, repo = machine.pair(), machine.serve("shop")
    repo.run("stop")
    assert paired.get("").status_code == 200
    machine.serve("other")
    assert machine.run("stop", "--all").returncode == 0
    repo.run("status")
    assert server_pid() is None


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["crash", "reboot"])
@pytest.mark.slow
def test_any_command_brings_back_the_reviews_and_the_way_of_listening(machine, number):
    paired = machine.pair()
    one, two = machine.serve("one", "--allow-host=box.example"), machine.serve("two")
    os.kill(server_pid(), number)
    until(lambda: server_pid() is None)
    one.run("status")
    assert shows_its_change(one) and shows_its_change(two)
    assert paired.get("").status_code == 200
    assert paired.get("", headers=PROXIED).status_code != 400


@pytest.mark.slow
def test_only_the_inbox_remembers_how_it_listens(machine):
    def is_proxied(browser):
        return browser.get("", headers=PROXIED).status_code != 400

    repo = machine.serve("shop", "--allow-host=box.example")
    machine.run("stop", "--all")
    assert not is_proxied(machine.open(machine.link("serve", repo=repo)))
    machine.link("inbox", "--allow-host=box.example")
    machine.run("stop", "--all")
    assert is_proxied(machine.open(machine.link("serve", repo=repo)))
    machine.link("inbox", f"--port={repo.page.base_url.port}")
    assert is_proxied(repo.page)
    machine.link("inbox", "--host=127.0.0.1")
    assert not is_proxied(repo.page)


@pytest.mark.slow
def test_serves_options_do_not_move_the_address_that_browsers_are_paired_with(machine):
    paired = machine.open(machine.link("inbox", "--port=0", "--allow-host=box.example"))
    machine.run("stop", "--all")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    repo = machine.serve("shop", f"--port={port}", "--allow-host=other.example")
    assert repo.page.base_url.port == port and paired.get("").status_code == 200
    (listed,) = repo.json("list", "--all", "--json")["reviews"]
    assert listed["url"] == f"https://box.example/r/{repo.key}/"
    machine.run("stop", "--all")
    assert machine.link("inbox").startswith(f"{paired.origin}/")


@pytest.mark.slow
def test_a_review_that_has_gone_does_not_keep_the_others_from_coming_back(machine):
    gone, damaged, sound = map(machine.serve, ("gone", "damaged", "sound"))
    end_server()
    shutil.rmtree(gone.root)
    record = json.loads((server_folder() / "server.json").read_text())
    Path(record["open"][damaged.key]["data"], "review.json").write_text("{")
    sound.run("status")
    assert shows_its_change(sound)
    assert "sound" in machine.pair().get("").text


@pytest.mark.slow
def test_a_worker_that_hangs_or_dies_disturbs_no_other_review(machine):
    stuck, sound = machine.serve("stuck"), machine.serve("sound")
    assert shows_its_change(stuck)
    worker = worker_of(stuck)
    os.kill(worker, signal.SIGSTOP)
    try:
        with pytest.raises(httpx.ReadTimeout):
            stuck.page.get("", timeout=0.1)
        assert shows_its_change(sound)
        assert "stuck" in machine.pair().get("").text
    finally:
        os.kill(worker, signal.SIGKILL)
    until(lambda: shows_its_change(stuck))


def test_each_review_keeps_its_own_environment_and_none_is_written_down(machine, home, monkeypatch):
    with ModelServer() as model:
        model.configure(home, 'key_env = "MODEL_KEY"')
        repos = {}
        for name in ("first", "second"):
            monkeypatch.setenv("MODEL_KEY", f"key-of-{name}")
            repos[name] = machine.serve(name)
        monkeypatch.delenv("MODEL_KEY")
        assert ask_model(repos["second"], model) == "Bearer key-of-second"
        assert ask_model(repos["first"], model) == "Bearer key-of-first"
    files = [path for path in (*home.rglob("*"), *machine.folder.rglob("*")) if path.is_file()]
    assert [path for path in files if b"key-of-" in path.read_bytes()] == []


@pytest.mark.slow
def test_a_second_serve_can_give_an_open_review_a_model(machine):
    repo = machine.serve("shop")
    with ModelServer() as model:
        assert machine.link("serve", "--agent", model.url, repo=repo) == repo.link
        assert machine.link("serve", repo=repo) == repo.link
        ask_model(repo, model)
        assert "only in shop" in model.prompts[0]


@pytest.mark.slow
def test_a_newer_command_replaces_the_server_and_open_pages_carry_on(machine, home, monkeypatch):
    with ModelServer() as model:
        model.configure(home, 'key_env = "MODEL_KEY"')
        monkeypatch.setenv("MODEL_KEY", "held-in-memory")
        repo, paired, old = machine.serve("shop"), machine.pair(), server_pid()
        monkeypatch.delenv("MODEL_KEY")
        upgrade = "from reviewtool.server import client, record\n"
        upgrade += "client.BUILD = record.BUILD + 1\nclient.revive()"
        subprocess.run([sys.executable, "-c", upgrade], cwd=repo.root, check=True)
        assert server_pid() not in (old, None)
        assert shows_its_change(repo) and paired.get("").status_code == 200
        assert ask_model(repo, model) == "Bearer held-in-memory"


def test_a_stream_is_ended_cleanly_even_if_its_worker_ends_first(machine):
    repo, phone = machine.serve("shop"), machine.pair()
    with phone.stream("GET", "events") as inbox, repo.page.stream("GET", "events") as review:
        streams = inbox.iter_lines(), review.iter_lines()
        assert all(next(lines).startswith("data:") for lines in streams)
        os.kill(worker_of(repo), signal.SIGKILL)
        assert repo.run("stop", "--all").returncode == 0
        for lines in streams:
            list(lines)  # raises if the stream was cut off and not ended
    assert "ERROR" not in (server_folder() / "server.log").read_text()


def test_the_server_inherits_no_key_whose_name_begins_like_a_setting(monkeypatch):
    keys = ["LANGSMITH_API_KEY", "HOMEBREW_GITHUB_API_TOKEN", "USER_TOKEN", "PYTHONANYWHERE_TOKEN"]
    settings = ["LANG", "LC_ALL", "PYTHONUTF8", "https_proxy", "SSL_CERT_FILE"]
    for name in keys + settings:
        monkeypatch.setenv(name, "dummy")
    given = {}
    monkeypatch.setattr(client, "spawn_server", lambda _, environment: given.update(environment))
    server_folder().mkdir(parents=True)
    client._connect().close()
    assert {name for name, value in given.items() if value == "dummy"} == set(settings)


def test_closing_a_review_waits_for_a_sync_that_is_under_way():
    events, has_begun, may_end = [], threading.Event(), threading.Event()

    def sync_if_changed():
        has_begun.set()
        may_end.wait(20)
        events.append("synced")

    async def close_during_sync():
        review = Mock(key="key", closed=asyncio.Future(), sync_if_changed=sync_if_changed)
        review.release = lambda: events.append("released")
        review.settling.quiet_seconds = 0
        review.is_open_after = lambda seconds: asyncio.sleep(0, not review.closed.done())
        all_reviews = reviews.Reviews(Mock(), lambda: None)
        await all_reviews._add(review)
        await asyncio.to_thread(has_begun.wait, 20)
        closing = asyncio.create_task(all_reviews.close("key"))
        await asyncio.wait([closing], timeout=0.2)
        may_end.set()
        await closing

    asyncio.run(close_during_sync())
    assert events == ["synced", "released"]


def test_a_checkout_that_git_has_updated_is_a_newer_build(repo):
    def build():
        code = "from reviewtool.server.record import BUILD; print(BUILD)"
        return int(subprocess.check_output([sys.executable, "-c", code], cwd=repo.root))

    package = Path(record.__file__).parents[1]
    names = "__init__", "base/__init__", "base/user_folder", "server/__init__", "server/record"
    repo.commit({f"reviewtool/{n}.py": (package / f"{n}.py").read_text() for n in names})
    repo.git("switch", "-qc", "upstream")
    repo.commit({"reviewtool/new.py": ""})
    repo.git("switch", "-q", "main")
    before = build()
    assert build() == before
    repo.git("pull", "-q", ".", "upstream")
    assert build() > before
