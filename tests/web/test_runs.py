"""Runs in the brief, in Finish, on lines and in prose."""

import re
from html import unescape

import pytest
from markupsafe import Markup

from reviewtool.llm.briefing import brief
from reviewtool.review.agent.replies import done
from reviewtool.review.lookup import find_review
from reviewtool.web.dom_ids import file_id
from reviewtool.web.views.finish import finish_view
from tests.support.runs import FAILED, LCOV, PASSED, probe, run_tests, write_change
from tests.web.page import Page


@pytest.fixture
def shop(repo):
    return write_change(repo)


def opened(shop):
    return Page(find_review(shop.root, None, create="if-none"))


def brief_of(shop):
    return opened(shop).get("/ui/findings").json()["brief"]


def words(html):
    return Markup(re.sub(r"(?s)<style>.*?</style>", "", html)).striptags()


def finish_line(shop):
    view = finish_view(opened(shop).live.current())
    return next((x.icon, x.text) for x in [*view.lines, *view.rest] if x.runs)


def test_without_a_run_the_brief_says_so_and_sends_no_styles(shop):
    html = brief_of(shop)
    assert "No run is recorded" in html and "<style>" not in html


def test_the_latest_run_is_shown_and_an_earlier_failure_stays_in_its_history(shop):
    run_tests(shop, PASSED, FAILED)
    assert finish_line(shop) == ("wrong", "1 test failed")
    assert finish_view(opened(shop).live.current()).advice is None
    run_tests(shop, PASSED, PASSED)
    assert re.findall(r'data-run="(\w+)" data-freshness="(\w+)"', brief_of(shop)) == [
        ("r2", "current")
    ]
    assert finish_line(shop) == ("right", "2 tests passed")
    page = opened(shop)
    assert "r1 · 1 failed, 1 passed" in words(page.get("/ui/run", id="r2").text)
    failure = page.get("/ui/run", id="r1").text
    assert "1 is not 0" in failure and ">shop.py:5</a>" in failure
    assert "No run" not in brief_of(shop)
    shop.write("other.py", "")
    assert finish_line(shop) == ("warning", "No run on this code")
    assert "Outdated: other.py changed since" in brief_of(shop) and "No run" not in brief_of(shop)


def test_a_command_that_is_tried_again_with_a_python_path_keeps_one_row(shop):
    shop.run("run", "false")
    shop.run("run", "env", "PYTHONPATH=src", "false")
    shop.run("run", "env", "DATABASE=other", "false")
    assert re.findall(r'data-run="(\w+)"', brief_of(shop)) == ["r3", "r2"]
    assert "PYTHONPATH=src" in opened(shop).get("/ui/run", id="r2").text


def test_a_label_never_hides_the_command(shop):
    shop.run("run", "--label", "All 412 Go tests", "true")
    assert "true All 412 Go tests: passed" in words(brief_of(shop))


def test_only_what_passed_or_is_outdated_is_folded(shop):
    for number in range(5):
        shop.run("run", "true", str(number))
        shop.run("run", "false", str(number))
    shown, _, folded = brief_of(shop).partition('<details id="runs-more">')
    assert (shown.count("failed, exit 1"), folded.count("data-run=")) == (5, 4)
    assert "Also 4 passed" in folded


def test_run_again_asks_once_and_anew_after_an_answer(shop):
    run_tests(shop, PASSED)
    page = opened(shop)
    page.post("/ui/run-again", id="r1"), page.post("/ui/run-again", id="r1")
    [entry] = page.watch()["queue"]
    assert (
        entry["need"] == "run" and "reviewtool run --junit=../j.xml -- ../pytest" in entry["body"]
    )
    assert "still open" not in page.get("/ui/finish").text
    assert len(shop.json("status", "--json")["runs"]) == 1
    done(page.review, ["c1"], None)
    page.post("/ui/run-again", id="r1")
    page.say("c1", "Now mend it.")
    assert page.queued() == [("c2", "run"), ("c1", "comment")]
    assert page.client.post("/ui/run-again", data={"id": "r9"}).status_code == 400


def test_lines_that_no_current_run_reached_are_marked(shop):
    def marked():
        return re.findall(r'data-new="(\d+)" data-not-run', opened(shop).whole_file("shop.py"))

    shop.write("other.py", "LIMIT = 2\n")
    run_tests(shop, PASSED, lcov=LCOV)
    assert marked() == ["3", "4"]
    assert "2 changed lines never ran · 1 file not measured" in brief_of(shop)
    assert "Not measured" in opened(shop).whole_file("other.py")
    assert finish_line(shop) == ("warning", "1 test passed, but 2 changed lines never ran")
    run_tests(shop, PASSED, lcov=LCOV.replace("3,0", "3,1"), name="slow-tests")
    assert marked() == ["4"]
    shop.write("other.py", "LIMIT = 3\n")
    assert marked() == []


def test_asking_for_a_test_comments_on_the_lines_that_were_seen(shop):
    run_tests(shop, PASSED, lcov=LCOV)
    page = opened(shop)
    fields = {"file": file_id("shop.py"), "version": page.version("shop.py"), "line": 3}
    assert page.client.post("/ui/ask-for-test", data=fields | {"version": "x"}).status_code == 400
    page.post("/ui/ask-for-test", **fields), page.post("/ui/ask-for-test", **fields)
    [entry] = page.status()["queue"]
    assert (entry["need"], entry["from_line"], entry["to_line"]) == ("comment", 3, 4)
    assert "Test asked" in page.whole_file("shop.py")


def test_prose_shows_the_run_that_it_names_as_text(shop):
    probe(shop)
    body = "See `run:r1`, not run:r7 or npm-run:r1.\n\n    run:r1"
    shop.json("comment", "--file", "-", stdin={"file": "shop.py", "from_line": 5, "body": body})
    html = opened(shop).whole_file("shop.py")
    assert html.count('data-run="r1"') == 1 and "&lt;b&gt; 3" in html
    said = " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())
    assert "print('<b>', shop.price(1)) Before the change <b> 2 With the change <b> 3" in said
    assert "No run r7 is recorded" in said and "npm-run:r1" in said
    assert "No run is recorded" in brief_of(shop)  # a probe checks nothing


def test_a_model_is_given_the_results_and_no_output(shop):
    shop.run("run", "sh", "-c", "cat other.py; exit 2")
    given = brief(opened(shop).review, 20_000).sections["recorded-runs"]
    assert "failed, exit 2" in given and "LIMIT" not in given
