import json

import pytest

from reviewtool.base.errors import ReviewError
from reviewtool.review.agent import replies
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.lookup import find_review
from reviewtool.review.reviewer import answers
from reviewtool.server.workers.take import ask_for_quiz
from reviewtool.sources.github import finding
from reviewtool.sources.targets.target import Target
from tests.support.models import StandIns
from tests.support.server import Server

QUESTION = {"file": "app.py", "from_line": 1, "probe": "consequence", "type": "true-false"}
QUIZ = {"questions": [{**QUESTION, "prompt": "Is `a` even?", "answer": True, "why": "It is 2."}]}


@pytest.fixture
def review(repo):
    repo.commit({"app.py": "a = 1\n"})
    repo.write("app.py", "a = 2\n")
    return find_review(repo.root, None, create="if-none")


@pytest.fixture
def description(monkeypatch):
    """Sets the pull request's description. Until then, gh is missing."""
    bodies = []

    def description_of(root, target):
        if not bodies:
            raise ReviewError("Pull requests need GitHub's `gh` command.")
        return bodies[0]

    monkeypatch.setattr(finding, "description_of", description_of)
    return bodies.append


def take(review):
    return ask_for_quiz(review, review.change(), has_agent=False)


@pytest.mark.slow
def test_take_asks_once_and_resumes_whether_or_not_it_is_the_server(repo, review):
    with Server(repo, "take") as server:
        assert repo.run("take", "--no-open").stdout.split()[1] == server.url
        assert [item["need"] for item in repo.json("watch")["queue"]] == ["quiz"]
        submit_quiz(review, QUIZ)
        assert "Resuming quiz z1" in repo.run("take", "--no-open").stderr
        assert not review.state().requests
        replies.withdraw(review, ["z1"])
        assert "A quiz was requested" in repo.run("take", "--no-open").stderr
        assert len(review.state().requests) == 1


def test_a_quiz_that_was_put_away_is_not_resumed(review, description):
    submit_quiz(review, QUIZ)
    answers.put_away(review, "z1", True)
    assert "reviewtool watch" in take(review)
    assert review.state().requests


@pytest.mark.parametrize(
    ("body", "skipped"),
    [
        ("quiz: skip", True),
        ("Fixes a typo.\r\n\r\nQuiz: Skip\r\n", True),
        ("<!-- quiz: skip -->", True),
        ("`quiz: skip`", True),
        ("Write `quiz: skip` here to do without one.", False),
        ("quiz: skipped the hard part", False),
    ],
)
def test_the_pull_request_can_do_without_a_quiz(review, description, body, skipped):
    description(body)
    assert ("`quiz: skip`" in take(review)) == skipped
    assert bool(review.state().requests) != skipped


def test_take_reads_quiz_skip_through_gh(repo, review, tmp_path, monkeypatch):
    programs = StandIns(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(programs.folder))
    view = {"number": 1, "url": "https://example.invalid/o/r/pull/1", "body": "Typo.\r\nquiz: skip"}
    programs.add("gh", {"stdout": json.dumps(view)})
    assert "The pull request says `quiz: skip`" in take(review)
    assert [call["args"][:3] for call in programs.calls("gh")] == [["pr", "view", "--json"]]
    assert not review.state().requests


def test_a_missing_gh_is_an_error_only_for_a_pull_request(review, description):
    change = review.change()
    assert "A quiz was requested" in take(review)
    review.target = Target("pr")
    with pytest.raises(ReviewError, match="gh"):
        ask_for_quiz(review, change, has_agent=False)


def test_with_no_change_nothing_is_asked(repo):
    assert "no change" in take(find_review(repo.root, None, create="if-none"))
