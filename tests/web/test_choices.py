import re
from html import unescape

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.review.waiting import waiting
from tests.support.payments import PAYMENT, comment

CHOICES = ["`None`, as it is now", 'An error: <b>"Timeout"</b> & more']
ASKS = "The agent asks you to make 1 choice"


def ask(page, **fields):
    submit_comments(page.review, [comment(**{"body": "What then?", "choices": CHOICES, **fields})])


def buttons(page):
    return list(map(unescape, re.findall(r'name="body" value="([^"]*)"', page.whole_file(PAYMENT))))


def tap(page, choice):
    address = re.search(r'class="options"\s+hx-post="([^"]*)"', page.whole_file(PAYMENT))[1]
    for _ in range(2):  # as after a lost reply
        page.post(unescape(address), body=choice)


def waits(page):
    return [each.text for each in waiting(page.review.state()).for_reviewer]


def test_a_choice_waits_until_it_is_tapped_and_reaches_the_agent_as_one_reply(page):
    ask(page)
    assert buttons(page) == CHOICES and "<b>&#34;" not in page.whole_file(PAYMENT)
    assert ASKS in page.get("/ui/finish").text and waits(page) == ["New review", ASKS]
    tap(page, CHOICES[1])
    (entry,) = page.watch()["queue"]
    assert (entry["need"], entry["body"], entry["comment"]) == ("reply", CHOICES[1], "What then?")
    assert (len(entry["thread"]), buttons(page), waits(page)) == (1, [], [])
    replies.done(page.review, ["a1"], "It raises now.")
    assert page.item("a1").status == "done" and ASKS not in page.get("/ui/finish").text
    assert page.placement().score.total == 0


def test_a_choice_that_is_asked_again_takes_the_same_answer_again(page):
    for _ in range(2):
        ask(page, id="a1")
        tap(page, CHOICES[0])
    assert [each.body for each in page.item("a1").thread] == [CHOICES[0]] * 2


def test_a_choice_waits_out_of_turn_but_not_after_an_approval(page):
    ask(page)
    finish(page.review, "changes-requested")
    assert waits(page) == [ASKS]
    replies.ready(page.review)
    finish(page.review, "approved")
    assert waits(page) == []


@pytest.mark.parametrize(
    "choices", [["Yes"], list("abcdef"), ["Yes", " Yes"], ["a", "b\nc"], ["a", "b" * 201]]
)
def test_bad_choices_are_refused(page, choices):
    with pytest.raises(BadInput, match="choices: "):
        ask(page, choices=choices)
