import json
import shlex
import shutil

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.lookup import find_review, open_review
from reviewtool.review.output.review_list import list_json, list_text
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.server.token import ensure_token
from reviewtool.sources.targets.target import TargetOptions
from tests.sources.changes import opened, served
from tests.support import payments
from tests.support.repo import Repo


@pytest.fixture
def linked(repo, tmp_path):
    repo.commit({"a": "1\n"})
    repo.git("worktree", "add", "-qb", "side", str(tmp_path / "my side"))
    return Repo(tmp_path / "my side")


def test_it_says_what_waits_for_whom_in_every_worktree(repo, linked):
    here, there = opened(repo), opened(linked)
    submit_comments(here, [{"kind": "file", "body": "Look at this."}])
    submit_comments(here, [{"kind": "file", "body": "Which?", "choices": ["This", "That"]}])
    finish(there, "changes-requested")
    token = ensure_token(there.store.folder)
    with served(there):
        listed, printed = list_json(linked.root), linked.run("list").stdout
    names = ("id", "worktree", "title", "round", "verdict", "running", "waiting_for")
    assert [[each[name] for name in names] for each in listed["reviews"]] == [
        ["side", str(linked.root), "side", 1, "changes-requested", True, "agent"],
        ["main", str(repo.root), "main", 1, None, False, "reviewer"],
    ]
    assert "side: round 1, changes requested, running, waiting for the agent" in printed
    assert "For you: 1 open choice, 1 unresolved comment" in printed
    assert shlex.split(listed["reviews"][0]["open"])[1:] == [
        "-C",
        str(linked.root),
        "--review",
        "side",
    ]
    assert token not in json.dumps(listed) + printed


def test_a_review_is_replaced_by_fresh_until_it_is_opened_again(repo, linked):
    opened(repo), opened(linked)
    open_review(repo.root, TargetOptions(), fresh=True)
    listed = list_json(repo.root)
    assert [each.get("replaced_by") for each in listed["reviews"]] == [None, "main-2", None]
    assert "  main: round 1, stopped, replaced by main-2\n" in list_text(listed)
    assert list_json(repo.root, "main")["reviews"][0]["replaced_by"] == "main-2"
    open_review(repo.root, TargetOptions(), review_id="main")
    assert "replaced by" not in list_text(list_json(repo.root))


def test_a_replaced_review_waits_again_once_something_is_written_in_it(repo, linked):
    old = opened(repo)
    submit_comments(old, [{"kind": "file", "body": "Before."}])
    open_review(repo.root, TargetOptions(), fresh=True)
    with old.writing() as writer:
        writer.add(old.store.marks, ReviewerMark(mark="seen", item="a1"))
    assert list_json(repo.root, "main")["reviews"][0]["replaced_by"] == "main-2"
    submit_comments(old, [{"kind": "file", "body": "After."}])
    assert "  main: round 1, stopped, waiting for you\n" in list_text(list_json(repo.root))


def test_a_review_that_was_replaced_twice_names_the_newer_one(repo, linked):
    opened(repo)
    for reopened in ("main", "main-2"):
        open_review(repo.root, TargetOptions(), fresh=True)
        open_review(repo.root, TargetOptions(), review_id=reopened)
    assert list_json(repo.root, "main")["reviews"][0]["replaced_by"] == "main-3"


def test_what_cannot_be_read_does_not_fail_the_rest(repo, linked, tmp_path):
    assert "no reviews yet" in list_text(list_json(repo.root))
    damaged, newer, _ = (
        open_review(repo.root, TargetOptions(), fresh=True).review.store.places.data / "review.json"
        for _ in range(3)
    )
    damaged.write_text("{")
    newer.write_text(json.dumps({**json.loads(newer.read_text()), "v": 99}))
    (linked.root / ".reviewtool").symlink_to(repo.root / ".reviewtool")
    repo.git("worktree", "add", "-q", str(tmp_path / "gone"))
    shutil.rmtree(tmp_path / "gone")
    listed = list_json(repo.root)
    problems = {each["id"]: each.get("problem") for each in listed["reviews"]}
    assert "damaged" in problems["main"] and "Upgrade" in problems["main-2"]
    assert problems["main-3"] is None
    assert list_text(listed).count("Problem: ") == 2 and "symbolic link" in list_text(listed)


def test_an_id_from_a_sibling_is_refused_with_the_way_to_it(repo, linked):
    opened(linked)
    with pytest.raises(BadInput) as refusal:
        find_review(repo.root, "side", create="if-none")
    assert f"reviewtool -C '{linked.root}' --review side" in str(refusal.value)


def test_outdated_questions_and_suggestions_do_not_wait(repo):
    review = opened(payments.write_change(repo))
    submit_quiz(review, payments.quiz(payments.choice()), check=False, merge=False)
    submit_suggestions(review, [payments.suggestion()])

    def waiting():
        (entry,) = list_json(repo.root)["reviews"]
        counts = entry["for_reviewer"]
        return counts["questions"], counts["suggestions"], [x["kind"] for x in entry["waits"]]

    assert waiting() == (1, 1, ["review", "quiz", "suggestion"])
    repo.write(payments.PAYMENT, "rewritten = True\n")
    assert waiting() == (0, 0, ["review"])
