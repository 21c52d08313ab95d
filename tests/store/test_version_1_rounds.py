"""Every later release must pass these on the fixture as it is. Never regenerate it."""

import shutil

import pytest

from reviewtool.review.lookup import find_review
from reviewtool.review.rounds import spans
from tests.review.rounds.test_rounds import rebase
from tests.store.version_1_rounds import FIXTURE, PICTURE, first_round, second_round, third_round
from tests.support.repo import Repo
from tests.web.page import Page, card_ids

SECOND_ROUND = {
    "pay.py": ["-TRIES = 3", "+TRIES = 2"],
    "plan.md": ["-Try three times.", "+Try twice."],
    "run.bat": ["+echo 3"],
    "shot.png": [],
}
THIRD_ROUND = ["-step_19()", "+last_step()"]


@pytest.fixture(autouse=True)
def laid_down(repo, monkeypatch):
    first_round(repo, monkeypatch)
    second_round(repo)
    third_round(repo)
    shutil.copytree(FIXTURE, repo.root / ".reviewtool/reviews")
    repo.write(".reviewtool/.gitignore", "*\n")


def opened(repo, id="retry"):
    return find_review(repo.root, id, create="never")


def rows(change):
    signs = {"added": "+", "removed": "-"}
    return {
        file.path: [
            signs[line.kind] + line.text
            for hunk in file.hunks
            for line in hunk.lines
            if line.kind in signs
        ]
        for file in change.files
    }


def test_every_line_is_read_and_means_what_it_meant(repo):
    review = opened(repo)
    read = {log.name: len(log.read().records) for log in review.store.logs if log.path.exists()}
    assert read == {f.name: f.read_bytes().count(b"\n") for f in FIXTURE.glob("retry/*.jsonl")}
    state = review.state()
    assert (state.round, state.tour.summary, state.items["z1:q1"].result) == (
        3,
        "Three tries.",
        "right",
    )
    assert [each.body for each in state.items["c1"].thread] == ["It is two now."]
    (asked,) = repo.json("watch", "--review", "retry", "--timeout", "0")["queue"]
    assert asked["restore"]["text"] == "# Plan\n\nTry three times.\n"


def test_earlier_rounds_show_what_they_showed(repo):
    review = opened(repo)
    state, today = review.state(), review.change()
    first, second, _ = state.rounds
    assert rows(spans.since_round(review, second, today)) == {"pay.py": THIRD_ROUND}
    assert rows(spans.done_for(review, state.items["c1"], today)) == SECOND_ROUND
    then = spans.as_judged(review, first, today)
    assert {file.path: file.status for file in then.files} == {
        **dict.fromkeys(("data.bin", "plan.md", "shot.png"), "added"),
        **dict.fromkeys(("pay.py", "run.bat"), "modified"),
        "gone.txt": "deleted",
        "new.txt": "renamed",
    }
    assert rows(then)["run.bat"] == ["+echo 2"]
    assert then.contents.data(then.by_path["shot.png"], "new") == PICTURE + b"one"
    viewed = spans.as_viewed(review, state.viewed["pay.py"], today.by_path["pay.py"], today)
    assert viewed.lines[0] == "TRIES = 3"


def test_a_rebase_after_the_upgrade_is_left_out_of_an_earlier_round(repo):
    repo.git("branch", "-m", "feature")
    theirs = repo.git("show", "main:pay.py").replace("step_9()", "theirs()") + "\n"
    rebase(repo, {"pay.py": theirs})
    repo.git("branch", "-m", "retry")
    review = opened(repo)
    assert rows(spans.since_last_verdict(review, review.change())) == {"pay.py": THIRD_ROUND}


def test_a_plans_approval_still_covers_it_and_is_shown_as_imported(repo):
    status = repo.json("status", "--json", "--review", "plan.md")
    assert (status["verdict"], status["verdict_imported"]) == ("approved", True)
    assert "changed_since_verdict" not in status
    page = Page(opened(repo, "plan.md"))
    assert "approved (imported)" in page.get("/").text
    repo.write("plan.md", "# Plan\n\nTry once.")
    assert repo.json("status", "--json", "--review", "plan.md")["changed_since_verdict"] == [
        "plan.md"
    ]
    page.post("/ui/finish", verdict="approved")
    assert "imported" not in page.get("/").text


def test_once_imported_its_rounds_outlive_the_repository(repo, home):
    repo.json("status", "--json")
    shutil.rmtree(repo.root)
    page = Page(opened(Repo(home)))
    assert card_ids(page.get("/", span="whole").text) == ["c1", "c2", "n1", "z1:q1"]
    assert "TRIES" in page.get("/", span="round-1").text
    assert rows(page.review.change())["pay.py"] == ["-TRIES = 1", "+TRIES = 2"]
