import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewtool.review.state.questions import QuestionItem
from tests.store.forked import Forked
from tests.store.writes import AGENT_KINDS, agent_write, marks_in, page_write, reread, start_review
from tests.support.server import Server


@pytest.mark.slow
def test_eight_commands_and_two_tabs_writing_at_once_lose_and_repeat_nothing(repo):
    before = marks_in(start_review(repo))
    by_agents = [[f"agent {n} write {m}" for m in range(8)] for n in range(8)]
    by_tabs = [[f"tab {n} write {m}" for m in range(20)] for n in range(2)]

    def tab(marks):
        for n, mark in enumerate(marks):
            page_write(server.client, ("comment", "reply")[n % 2], mark).raise_for_status()

    with Server(repo) as server:
        agents = [
            Forked(repo, [agent_write(AGENT_KINDS[n % 4], mark) for n, mark in enumerate(marks)])
            for marks in by_agents
        ]
        with ThreadPoolExecutor(2) as tabs:
            list(tabs.map(tab, by_tabs))
        assert [agent.wait() for agent in agents] == [0] * 8

    review = reread(repo)
    written = [mark for marks in [*by_agents, *by_tabs] for mark in marks]
    assert sorted(marks_in(review)) == sorted([*before, *written])
    numbers = [record.seq for log in review.store.logs for record in log.read().records]
    assert sorted(numbers) == list(range(1, len(numbers) + 1))


def test_eight_commands_that_each_find_no_review_make_one_between_them(repo):
    repo.commit({"app.py": "a = 1\nb = 2\n"})
    repo.write("app.py", "a = 1\nb = 3\n")
    marks = [f"agent {n}" for n in range(8)]
    agents = [Forked(repo, [agent_write("comment", mark)]) for mark in marks]
    assert [agent.wait() for agent in agents] == [0] * 8
    assert sorted(marks_in(reread(repo))) == marks


def test_of_two_tabs_answering_one_question_one_wins_and_the_other_is_told(repo):
    start_review(repo, questions=10)
    with Server(repo) as server, ThreadPoolExecutor(2) as tabs:
        for n in range(1, 11):
            sent = {
                text: tabs.submit(page_write, server.client, "answer", text, f"z1:q{n}")
                for text in ("from one tab", "from the other")
            }
            by_status = {each.result().status_code: text for text, each in sent.items()}
            assert sorted(by_status) == [200, 400]
            attempts = reread(repo).state().get(f"z1:q{n}", QuestionItem).attempts
            assert [attempt.answer.text for attempt in attempts] == [by_status[200]]


@pytest.mark.slow
def test_an_agent_committing_in_a_loop_never_meets_a_lock_or_commits_the_store(repo):
    start_review(repo)
    done = threading.Event()

    def keep_reading():
        while not done.is_set():
            reread(repo).change()
            page_write(server.client, "reply", "still here").raise_for_status()

    with Server(repo) as server, ThreadPoolExecutor(1) as pool:
        reading = pool.submit(keep_reading)
        try:
            for n in range(60):
                repo.commit({"app.py": f"a = 1\nb = {n + 10}\n", f"new{n % 5}.py": f"c = {n}\n"})
        finally:
            done.set()
        reading.result()
    assert ".reviewtool" not in repo.git("log", "--name-only")
