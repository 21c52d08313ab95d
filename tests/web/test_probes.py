"""A question whose key was printed by a probe."""

import sys

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.lookup import find_review
from reviewtool.review.output.status import results
from tests.support.runs import AFTER, write_change
from tests.web.page import Page
from tests.web.route_tables import SHEETS

SCRIPT = "import shop\nprint('so it costs')\nprint(shop.price(2461))\n"


def record(repo, *options, script=SCRIPT):
    repo.run("run", *options, sys.executable, "-B", "-", stdin=script)


def question(**fields):
    place = {"file": "shop.py", "quote": "n * 3", "probe": "consequence", "why": "It triples."}
    return (
        {"type": "predict", "prompt": "What is paid?", "answer": 7383, "run": "r1"} | place | fields
    )


def send(repo, *questions):
    return repo.run("quiz", "--file", "-", stdin={"questions": list(questions)})


@pytest.fixture
def shop(repo):
    record(write_change(repo), "--probe")
    return repo


def test_a_run_must_be_a_current_probe_that_printed_the_key(shop):
    record(shop)
    written = {"type": "open", "rubric": ["It triples"]}
    faulty = [question(answer=4922), question(run="r2"), question(run="r9"), question(**written)]
    faulty[3].pop("answer")
    refused = send(shop, *faulty)
    assert refused.returncode == 2
    for words in ("1: run: the last line that r1 printed is '7383'", "2: run: r2 is a check"):
        assert words in refused.stderr
    assert "no run r9" in refused.stderr and "4: run: only these types" in refused.stderr
    assert send(shop, question(type="choice", options=["4922", "7383"], answer=1)).returncode == 0
    shop.write("other.py", "LIMIT = 2\n")
    assert "run it again" in send(shop, question()).stderr


def test_any_edit_outdates_the_question_with_its_run_until_it_is_undone(shop):
    def freshness():
        status = shop.json("status", "--json")
        return status["runs"][0]["freshness"], status["quizzes"][0]["questions"][0]["freshness"]

    send(shop, question())
    shop.write("shop.py", AFTER + "price = abs\n")
    assert freshness() == ("outdated", "outdated")
    shop.write("shop.py", AFTER)
    assert freshness() == ("current", "current")


@pytest.mark.slow
def test_the_run_reaches_the_page_with_the_verdict_and_by_no_route_before(shop):
    record(shop, "--probe")  # the same again, as r2
    send(shop, question(prompt="What is paid? run:r1"))
    page = Page(find_review(shop.root, None, create="never"))
    replies.reply(page.review, "z1:q1", "See run:r2")

    def everything():
        sent = [page.client.get(path) for path in [*SHEETS, "/ui/comments"]]
        sent += [page.client.get("/ui/run", params={"id": id}) for id in ("r1", "r2")]
        return "".join(each.text for each in sent) + page.whole_file("shop.py")

    def exported():
        return [run["id"] for run in results(page.review)["runs"]]

    assert "so it costs" not in everything() and "once its question is answered" in everything()
    assert exported() == []
    page.post("/ui/exam", on=1)
    page.answer("z1:q1", "4922")
    assert "so it costs" not in everything()
    page.post("/ui/hand-in")
    assert exported() == ["r1", "r2"]
    assert page.whole_file("shop.py").count('data-run="r1"') == 2
    assert "so it costs\n7383" in page.get("/ui/run", id="r1").text
    page.post("/ui/retake")
    assert "so it costs" not in everything()
