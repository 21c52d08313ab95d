"""Counts the work that must not grow with a review's length or a change's size."""

import pytest

from reviewtool.checkpoints import interdiff
from reviewtool.checkpoints.objects import Objects
from reviewtool.review.agent import replies
from reviewtool.review.layout import placement
from reviewtool.review.reviewer import verdicts
from reviewtool.review.state import replay
from reviewtool.review.state.history import History
from reviewtool.sources.contents import RepositoryContents
from reviewtool.store.log import Log
from reviewtool.syntax import lookup
from reviewtool.web.views import bars
from tests.support.long_review import add_history, add_quiz
from tests.support.payments import PAYMENT
from tests.support.scene import Scene
from tests.web.test_costs import code, make_change, opened, path_of


def test_an_answer_in_a_long_review_redoes_only_its_own_quiz(page, calls):
    places = [(PAYMENT, line) for line in (7, 8, 9)]
    add_history(page.review, places, records=900)
    first, second, _ = add_quiz(page.review, places)
    version = page.get("/ui/updates").json()["version"]
    assert page.review.state().seq == 901
    work = {
        "parsed": calls(Log, "parse_line"),
        "indexed": calls(History, "_touch"),
        "quizzes": calls(replay, "load_quiz"),
        "comments": calls(replay, "_remark"),
        "cards": calls(placement, "_card"),
        "badges": calls(bars, "card_link"),
    }
    for id in (first, second):
        page.post("/ui/answer", id=id, revision=1, attempt=1, position=0)
        version = page.get("/ui/updates", since=version).json()["version"]
    counts = {name: len(made) / 2 for name, made in work.items()}
    assert counts == {
        "parsed": 1,
        "indexed": 1,
        "quizzes": 1,
        "comments": 0,
        "cards": 3,
        "badges": 4,  # with the link to the first question
    }


@pytest.mark.parametrize("name, most", [("x", 20), (code(7, 1)[4:15], 1)])
def test_looking_up_a_name_reads_only_the_files_that_it_shows(repo, calls, monkeypatch, name, most):
    monkeypatch.setattr(lookup, "_PARSED_CHARS", 10_000)
    with opened(make_change(repo, 100)) as page:
        read = calls(RepositoryContents, "_load")
        html = page.get("/ui/peek-name", name=name, near=path_of(7)).text
    assert path_of(7) in html
    assert 0 < len(read) <= most


def test_since_a_round_reads_and_compares_only_what_was_edited_and_only_once(repo, calls):
    review = Scene.of(make_change(repo, 100)).review
    verdicts.finish(review, "changes-requested")
    replies.ready(review)
    review.source.close()
    for number in (3, 70):
        repo.replace(path_of(number), "y = x + 9", "y = edited")
    read, compared = calls(Objects, "add"), calls(interdiff, "diff_trees")
    with opened(repo) as page:
        for name in ("whole", "since-1", "whole", "since-1"):
            html = page.get("/", span=name).text
            page.request()
    assert html.count("data-file=") == 2
    assert [(len(old), len(new)) for _, old, new in compared] == [(2, 2)]
    assert len(read) == 2
