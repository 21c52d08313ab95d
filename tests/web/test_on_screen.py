"""An edit that was never on screen is shown in the next round, and named before an approval."""

import re
from html import unescape

import pytest

from reviewtool.review.agent import replies
from reviewtool.web.dom_ids import file_id
from tests.review.rounds.test_rounds import rebase
from tests.support.payments import choice
from tests.support.scene import Scene
from tests.web.page import LONG, Page, card_ids
from tests.web.test_spans import version_in

TEST = "def test_a():\n    assert total() == 3\n"


@pytest.fixture
def repo(repo):
    repo.commit({"a": LONG, "test": TEST})
    repo.git("switch", "-qc", "feature")
    repo.replace("a", "line 5\n", "five\n")
    repo.replace("a", "line 200\n", "line 200\nguard\n")
    return repo


def opened(repo):
    page = Page(Scene.of(repo).review)
    page.get("/")
    page.post("/ui/looked")
    return page


def look(page, path, lines="0-999", span=""):
    report = f"{file_id(path)} {version_in(page, span, path)} {lines}"
    page.post("/ui/looked", file=report, span=span)


def rows(page, span):
    """The changed rows of a page."""
    html = page.get("/", span=span).text
    found = re.findall(r'class="row (added|removed)[^>]*>.*?<code[^>]*>(.*?)</code>', html)
    return [f"{'+' if kind == 'added' else '-'}{re.sub('<.*?>', '', code)}" for kind, code in found]


def unseen_span(page):
    link = re.search(
        r'id="edits-not-seen"[^>]*href="[^"]*span=([^"]+)"', page.get("/ui/finish").text
    )
    return link and unescape(link[1])


def next_round(page):
    page.post("/ui/finish", verdict="changes-requested")
    return replies.ready(page.review)["changed"]


def test_an_edit_before_the_verdict_is_in_the_next_round_unless_it_was_on_screen(repo):
    look(opened(repo), "a")
    repo.replace("a", "five", "5")
    repo.replace("test", "def", "@skip\ndef")
    page = opened(repo)
    look(page, "a", "1-20")
    assert rows(page, unseen_span(page)) == ["+@skip"]
    assert next_round(page) == ["test"]
    assert rows(page, "") == ["+@skip"]


@pytest.mark.parametrize("is_second_round", [False, True])
def test_a_question_stays_among_the_unseen_edits_once_it_is_answered(repo, is_second_round):
    page = opened(repo)
    look(page, "a")
    if is_second_round:
        next_round(page)
    repo.replace("a", "five", "5")
    page = opened(repo)
    page.quiz(choice(file="a", from_line=5, to_line=5))
    span = unseen_span(page)
    page.answer("z1:q1", 0)
    assert span
    assert card_ids(page.get("/", span=span).text) == ["z1:q1"]
    page.post("/ui/finish", verdict="approved")
    assert card_ids(page.get("/", span=span).text) == ["z1:q1"]


@pytest.mark.slow
def test_it_stays_in_every_round_until_it_is_seen_whatever_verdicts_come_between(repo):
    page = opened(repo)
    page.post("/ui/finish", verdict="changes-requested")
    repo.replace("test", "def", "@skip\ndef")
    page.post("/ui/finish")
    assert next_round(opened(repo)) == next_round(opened(repo)) == ["test"]
    page = opened(repo)
    look(page, "test", span="since-2")
    assert (unseen_span(page), next_round(page)) == (None, [])


def test_a_removal_that_the_whole_change_cannot_show_is_not_seen_there(repo):
    look(opened(repo), "a")
    repo.replace("a", "guard\n", "")
    page = opened(repo)
    look(page, "a")
    span = unseen_span(page)
    assert rows(page, span) == ["-guard"]
    look(page, "a", span=span)
    assert unseen_span(page) is None
    assert rows(page, span) == ["-guard"]  # the page that is being read holds still


def test_reading_an_earlier_round_is_not_seeing_todays_code(repo):
    next_round(opened(repo))
    repo.replace("a", "five", "5")
    page = opened(repo)
    look(page, "a", span="round-1")
    assert rows(page, unseen_span(page)) == ["-five", "+5"]


def test_a_rebase_brings_nothing_unseen_and_hides_nothing(repo):
    look(opened(repo), "a")
    repo.replace("a", "line 100\n", "hundred\n")
    opened(repo)
    rebase(repo, {"a": f"top\n{LONG}", "test": f"# theirs\n{TEST}"})
    page = opened(repo)
    assert rows(page, unseen_span(page)) == ["-line 100", "+hundred"]


def test_lines_that_were_never_reached_are_offered_with_the_next_round(repo):
    page = opened(repo)
    look(page, "a", "1-20")
    next_round(page)
    repo.replace("test", "3", "4")
    page = opened(repo)
    edit = ["-    assert total() == 3", "+    assert total() == 4"]
    assert rows(page, "") == edit
    link = re.search(r'id="unread"[^>]*span=([^"]+)">([^<]+)', page.get("/").text)
    assert link[2].strip().endswith("in 1 file")
    assert sorted(rows(page, link[1])) == sorted(["+guard", *edit])
    assert "Since round 1" in page.get("/", span=link[1]).text


def test_a_renamed_file_that_is_seen_leaves_nothing_behind(repo):
    repo.write("new", "".join(f"new {n}\n" for n in range(9)))
    opened(repo)
    repo.shell("mv new newer")
    page = opened(repo)
    look(page, "newer")
    assert unseen_span(page) is None


def test_with_no_report_from_a_page_a_round_begins_at_what_was_last_sent(repo):
    page = Page(Scene.of(repo).review)
    page.post("/ui/comment", anchor='{"file": "a", "from_line": 5}', body="In figures.")
    repo.replace("test", "def", "@skip\ndef")
    page.post("/ui/finish", verdict="changes-requested")
    page.post("/ui/finish")
    assert next_round(page) == ["test"]


@pytest.mark.parametrize("left", ["", "line 1\n", "line 300\n"])
@pytest.mark.slow
def test_a_long_removal_is_seen_only_once_both_of_its_ends_have_been(repo, left):
    repo.git("checkout", "a")
    opened(repo)
    repo.write("a", left)
    page = opened(repo)
    look(page, "a", "0-1" if left == "line 1\n" else "0-0")
    assert unseen_span(page)
    look(page, "a", "1-999999999")
    assert unseen_span(page) is None
