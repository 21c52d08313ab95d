"""kill -9, 200 times. Three in four land inside a write, and the rest wherever a timer falls."""

import random
import signal
import threading
import time
from functools import partial

import httpx
import pytest

from reviewtool.review.state.questions import QuestionItem
from reviewtool.store.durable import read_file
from tests.store.forked import Forked, ForkedServer, die_in_write
from tests.store.writes import (
    AGENT_KINDS,
    PAGE_KINDS,
    agent_write,
    marks_in,
    page_write,
    reread,
    start_review,
)
from tests.support.server import Server
from tests.support.waiting import until

MOMENTS = ("before", "midway", "after")


def begin_round(repo, number):
    repo.write("app.py", f"a = 1\nb = 3\nround = {number}\n")  # so that a snapshot is written too


def assert_intact(repo, acknowledged):
    review = reread(repo)
    marks = marks_in(review)
    assert acknowledged <= set(marks)
    assert len(marks) == len(set(marks))
    snapshots = {item.stamp.snapshot for item in review.state().items.values()}
    assert all(review.store.load_snapshot(digest) for digest in snapshots)
    places = review.store.places
    for log in review.store.logs:  # reading it has brought the two folders into agreement
        assert len({read_file(folder / log.name) or b"" for folder in places.both}) == 1
    return review


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_what_a_command_acknowledged_survives_forty_kills(repo, seed):
    store, tore_a_line = start_review(repo).store, False
    chance, acknowledged = random.Random(seed), set()
    for round in range(40):
        begin_round(repo, round)
        marks = [f"round {round} write {n}" for n in range(300)]
        commands = [agent_write(chance.choice(AGENT_KINDS), mark) for mark in marks]
        if round % 4:
            fault = partial(die_in_write, chance.randint(1, 20), chance.choice(MOMENTS))
            writer = Forked(repo, commands, fault)
        else:
            writer = Forked(repo, commands)
            time.sleep(chance.uniform(0.02, 0.15))
            writer.kill()
        assert writer.wait() == -signal.SIGKILL, writer.stderr
        acknowledged.update(marks[: len(writer.lines)])
        logs = (read_file(f / log.name) for log in store.logs for f in store.places.both)
        tore_a_line |= any(log and not log.endswith(b"\n") for log in logs)
        assert_intact(repo, acknowledged)

    assert len(acknowledged) >= 10
    assert tore_a_line, "no kill tore a line, so the seed tests too little"
    repo.json("reply", "z1:q1", "--body", "after all that")
    assert_intact(repo, {*acknowledged, "after all that"})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_what_the_server_acknowledged_survives_twenty_kills(repo, seed):
    start_review(repo, questions=100)
    chance, acknowledged = random.Random(seed), set()
    for round in range(20):
        begin_round(repo, round)
        unanswered = [q.id for q in reread(repo).state().all(QuestionItem) if not q.attempts]
        fault = partial(die_in_write, chance.randint(1, 50), chance.choice(MOMENTS))
        timer, writes = chance.uniform(0.02, 0.15), random.Random(chance.random())
        with ForkedServer(repo, *([fault] if round % 4 else [])) as server:
            killer = threading.Timer(timer, server.kill if round % 4 == 0 else lambda: None)
            killer.start()
            try:
                acknowledged |= write_until_it_dies(server.client, writes, round, unanswered[:3])
            finally:
                killer.join()
        assert server.status == -signal.SIGKILL, server.stderr
        assert not assert_intact(repo, acknowledged).state().bad_lines

    assert len(acknowledged) >= 10
    with Server(repo) as server:
        assert page_write(server.client, "reply", "after all that").is_success
        until(lambda: not list(server.store.rglob("*.tmp")))  # it tidies after the first page
    assert_intact(repo, {*acknowledged, "after all that"})


def write_until_it_dies(client, chance, round, unanswered):
    acknowledged = set()
    while client:
        mark = f"round {round} write {len(acknowledged)}"
        kind = chance.choice(PAGE_KINDS if unanswered else PAGE_KINDS[:2])
        try:
            reply = page_write(
                client, kind, mark, unanswered.pop() if kind == "answer" else "z1:q1"
            )
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            break
        assert reply.is_success, reply.text
        acknowledged.add(mark)
    return acknowledged
