"""Who may do what, on every route of the real server."""

import json
import re
import socket
from itertools import islice
from unittest.mock import Mock

import httpx
import pytest

from reviewtool.inbox.app import InboxApp
from reviewtool.server import client
from reviewtool.web.routes import all_routes
from tests.support.server import end_server, server_folder
from tests.support.waiting import until

ONLY_WHEN_PAIRED = (
    "ui/finish?verdict=approved",
    "ui/publish",
    "ui/thread/send",
    "ui/thread/reply",
    "ui/thread/resolve",
    "ui/seen?id=-pr:1&seq=1",
    "ui/dismiss-lead",
    "ui/remove-message",
    "ui/feedback/send",
)


def requests_for(routes):
    return [
        (method, re.sub(r"\{.*?\}", "x", route.path).lstrip("/"))
        for route in routes
        for method in sorted(route.methods - {"HEAD"})
    ]


@pytest.fixture
def review_routes():
    routes = requests_for(all_routes())
    assert {("GET", "events"), ("GET", "ui/image"), ("POST", "ui/finish")} <= set(routes)
    return routes


@pytest.fixture
def inbox_routes():
    return requests_for(InboxApp(Mock()).routes)


def statuses(browser, prefix, routes, **options):
    return {
        browser.request(method, f"{browser.origin}{prefix}{path}", **options).status_code
        for method, path in routes
    }


def verdict_of(repo):
    return repo.json("status", "--json")["verdict"]


def test_a_link_opens_its_own_review_and_nothing_else(machine, review_routes, inbox_routes):
    mine, other = machine.serve("mine"), machine.serve("other")
    assert "only in mine" in mine.page.get("").text
    session = mine.page.path.removesuffix(f"r/{mine.key}/")
    for prefix in (f"{session}r/{other.key}/", f"/r/{other.key}/", other.page.path):
        assert statuses(mine.page, prefix, review_routes) == {401}
        bearer = {"Authorization": f"Bearer {mine.token}"}
        assert statuses(mine.page, prefix, review_routes, headers=bearer) == {401}
    for prefix in (session, "/"):
        assert statuses(mine.page, prefix, inbox_routes) == {401}


def test_the_bearer_header_never_reaches_the_inbox(machine, inbox_routes):
    mine, paired = machine.serve("mine"), machine.pair()
    machine.serve("elsewhere")
    bearer = {"Authorization": f"Bearer {mine.token}"}
    for prefix in ("/", paired.path):
        for method, path in set(inbox_routes) - {("GET", "events")}:
            reply = mine.page.request(method, f"{paired.origin}{prefix}{path}", headers=bearer)
            assert reply.status_code == (404 if path else 200)
            assert "data-inbox" not in reply.text and "elsewhere" not in reply.text


def test_an_unpaired_browser_gets_nothing_even_with_the_address(
    machine, review_routes, inbox_routes
):
    repo, paired = machine.serve("shop"), machine.pair()
    with httpx.Client(headers=paired.headers, trust_env=False, verify=False) as stranger:
        stranger.origin = paired.origin
        for prefix in ("/", f"/r/{repo.key}/", f"{paired.path}r/{repo.key}/", repo.page.path):
            assert statuses(stranger, prefix, review_routes) == {401}
        for prefix in ("/", paired.path):
            assert statuses(stranger, prefix, inbox_routes) == {401}


@pytest.mark.slow
def test_a_removed_browser_is_shut_out_at_once_and_for_good(machine, review_routes, inbox_routes):
    repo, phone = machine.serve("shop"), machine.pair()
    removal = re.search(r"browsers/remove/\w+", phone.get("browsers").text)[0]
    desk = machine.pair()
    with phone.stream("GET", f"r/{repo.key}/events") as events:
        lines = events.iter_lines()
        assert next(lines).startswith("data:")
        assert desk.post(removal).status_code == 200
        list(lines)  # would time out if the stream went on
    for _ in ("now", "after a crash"):
        assert statuses(phone, f"{phone.path}r/{repo.key}/", review_routes) == {401}
        assert statuses(phone, phone.path, inbox_routes) == {401}
        assert desk.get(f"r/{repo.key}/").status_code == 200
        end_server()
        repo.run("status")


def test_a_pairing_link_works_once(machine):
    link = machine.link("inbox", "--port", "0")
    first = machine.open(link)
    second = first.get(link)
    assert second.status_code == 401 and "set-cookie" not in second.headers


def test_a_paired_browser_opens_every_review_and_only_a_hash_of_its_secret_is_kept(machine, home):
    paired = machine.pair()
    repos = [machine.serve("one"), machine.serve("two")]
    repos[0].run("stop")
    for repo in repos:
        assert f"only in {repo.root.name}" in paired.get(f"r/{repo.key}/").text
    secrets = [paired.path.split("/")[2], *paired.cookies.values()]
    files = [path for path in (*home.rglob("*"), *machine.folder.rglob("*")) if path.is_file()]
    assert [path for path in files if any(s.encode() in path.read_bytes() for s in secrets)] == []


def test_a_link_gives_a_verdict_only_until_a_browser_is_paired(machine):
    repo = machine.serve("shop")
    assert repo.page.post("ui/finish?verdict=changes-requested").status_code == 200
    paired = machine.pair()
    for headers in ({}, {"Authorization": f"Bearer {repo.token}"}):
        for path in ONLY_WHEN_PAIRED:
            refused = repo.page.post(path, headers=headers)
            assert refused.status_code == 403 and "reviewtool inbox" in refused.text
    comment = {"anchor": '{"kind": "file"}', "body": "Why three?"}
    assert repo.page.post("ui/comment", data=comment).status_code == 200
    assert verdict_of(repo) == "changes-requested"
    assert paired.post(f"r/{repo.key}/ui/finish?verdict=approved").status_code == 200
    assert verdict_of(repo) == "approved"


def test_a_damaged_list_of_browsers_does_not_give_links_their_verdict_back(machine):
    repo = machine.serve("shop")
    machine.pair()
    end_server()
    (server_folder() / "browsers.json").write_text("{")
    repo.run("status")
    assert repo.page.post("ui/finish?verdict=approved").status_code == 403


def test_deleting_the_token_withdraws_the_link_and_leaves_paired_browsers(machine):
    repo, paired = machine.serve("shop"), machine.pair()
    (repo.root / ".reviewtool/reviews/retry/token").unlink()
    assert repo.page.get("").status_code == repo.page.get(repo.link).status_code == 401
    assert paired.get(f"r/{repo.key}/").status_code == 200
    assert machine.link("serve", repo=repo) != repo.link
    assert repo.page.get(repo.link).status_code == 401


def test_a_token_copied_from_another_review_does_not_open_this_one(machine):
    mine, other = machine.serve("mine"), machine.serve("other")
    other.run("stop")
    (other.root / ".reviewtool/reviews/retry/token").write_text(mine.token)
    assert mine.token not in machine.link("serve", repo=other)
    assert "only in mine" in machine.open(mine.link).get("").text


def test_a_browser_sends_another_port_no_cookie(machine):
    browsers = machine.serve("shop").page, machine.pair()
    for browser in browsers:
        assert browser.build_request("GET", "").headers["cookie"]
        for path in ("/", "/s/", "/r/", "/static/x.js"):
            elsewhere = browser.build_request("GET", f"http://127.0.0.1:3000{path}")
            assert "cookie" not in elsewhere.headers


def test_a_program_that_reaches_the_socket_but_cannot_write_the_folder_is_refused(machine):
    machine.serve("shop")
    listening = {"host": None, "port": None, "phone": False, "proxies": []}
    call = {"proof": "x", "action": "inbox", "arguments": {"listening": listening, "hold": False}}
    with client._inside(server_folder()), socket.socket(socket.AF_UNIX) as connection:
        connection.connect("control.sock")
        connection.sendall(json.dumps(call).encode() + b"\n")
        with connection.makefile() as replies:
            assert set(json.loads(replies.readline())) == {"error", "is_bad_input"}


def test_the_browser_is_started_with_a_code_that_works_once(machine, tmp_path, monkeypatch):
    repo, program, given = machine.serve("shop"), tmp_path / "browser", tmp_path / "given"
    program.write_text(f'#!/bin/sh\necho "$1" > {given}.part && mv {given}.part {given}\n')
    program.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(program))
    repo.run("serve", "--background")
    link = until(lambda: given.exists() and given.read_text().strip())
    assert repo.token not in link
    assert "only in shop" in machine.open(link).get("").text
    assert repo.page.get(link).status_code == 401


def test_signing_out_ends_the_streams_of_that_browsers_other_tabs(machine):
    phone = machine.pair()
    with phone.stream("GET", "events") as events:
        lines = events.iter_lines()
        assert next(lines).startswith("data:")
        assert phone.post("sign-out").status_code == 204
        assert len(list(islice(lines, 4))) < 4  # an open stream would go on with heartbeats
