import json

from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.output.brief_json import in_brief
from reviewtool.review.reviewer.prompts import load_library
from reviewtool.review.reviewer.verdicts import finish
from tests.support import payments


def test_a_brief_reply_says_each_thing_once(scene):
    scene.quiz(payments.choice(answer=0), payments.written())
    submit_suggestions(scene.review, [payments.suggestion(proposed="")])
    scene.answer("z1:q2", "It may well pass.")
    scene.say("z1:q1", "Are you sure?")
    scene.decide("s1", "accepted")
    scene.request()
    brief = in_brief(scene.watch())
    printed = json.dumps(brief)
    once = ["It may well pass.", "Are you sure?", "A decline would recur", "None looks like"]
    once += ["    return None", load_library("quiz").get(None).body[:30]]
    assert {text: printed.count(text) for text in once} == dict.fromkeys(once, 1)
    assert "null" not in json.dumps(brief["queue"]) and "questions" not in brief["quizzes"][0]
    # A first option's index, and an edit that deletes, are values like any other.
    assert (brief["queue"][1]["question"]["answer"], brief["queue"][2]["proposed"]) == (0, "")


def test_the_last_reply_has_each_questions_result(scene):
    scene.quiz()
    scene.answer("z1:q1", 0, "certain")
    finish(scene.review, "approved")
    assert in_brief(scene.watch())["quizzes"][0]["questions"][0]["certain_but_wrong"]
