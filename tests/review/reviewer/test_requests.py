import pytest

from reviewtool.base.errors import BadInput
from reviewtool.leads import Lead, find_leads
from reviewtool.review.agent import replies
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.reviewer import comments, requests
from tests.support.payments import NOTES, PAYMENT, choice, suggestion


def test_a_request_carries_its_prompt_and_its_file(scene):
    scene.request(file=PAYMENT)
    (entry,) = scene.watch()["queue"]
    assert (entry["need"], entry["file"]) == ("quiz", PAYMENT)
    assert "reviewtool quiz" in entry["body"] and entry["prompt"] == entry["body"]


def test_asking_twice_queues_one_request(scene):
    assert scene.request() == scene.request() != scene.request(file=PAYMENT)
    assert len(scene.queued()) == 2


def test_a_quiz_closes_the_request_that_it_names(scene):
    first, second = scene.request(file=PAYMENT), scene.request()
    assert scene.quiz(request=second)["request"] == second
    assert scene.queued() == [(first, "quiz")]


@pytest.mark.parametrize(
    ("asked", "quiz_file", "closed"),
    [
        ([None], PAYMENT, "c1"),
        ([NOTES, PAYMENT], PAYMENT, "c2"),
        ([NOTES, None], PAYMENT, "c2"),
        ([None, PAYMENT], PAYMENT, "c2"),
        ([None, PAYMENT], None, "c1"),
        ([PAYMENT, None], None, "c1"),
        ([NOTES], PAYMENT, None),
        ([NOTES], None, None),
    ],
)
def test_without_one_a_new_quiz_closes_the_oldest_that_it_covers(scene, asked, quiz_file, closed):
    pending = [scene.request(file=file) for file in asked]
    assert scene.quiz(choice(file=PAYMENT), file=quiz_file)["request"] == closed
    assert [id for id, _ in scene.queued()] == [id for id in pending if id != closed]


def test_a_request_for_a_new_quiz_cannot_be_answered_with_an_old_id(scene):
    scene.quiz()
    request = scene.request()
    with pytest.raises(BadInput, match="asks for a new quiz"):
        scene.quiz(id="z1", request=request)
    scene.quiz(choice(id="q1", answer=0), id="z1")
    assert scene.queued() == [(request, "quiz")]


def test_a_revision_may_go_on_naming_the_request_that_it_answered(scene):
    request = scene.request()
    scene.quiz(request=request)
    assert scene.quiz(choice(id="q1"), id="z1", request=request)["stored"]


def test_a_refused_or_checked_quiz_leaves_the_request_pending(scene):
    request = scene.request()
    scene.quiz(check=True)
    with pytest.raises(BadInput):
        scene.quiz(choice(quote="not there"), strict=True)
    assert scene.queued() == [(request, "quiz")]


def test_quizzes_and_suggestions_close_only_their_own_kind_of_request(scene):
    for_suggestions, for_quiz = scene.request("suggest"), scene.request("quiz")
    with pytest.raises(BadInput, match=rf"not a quiz request \(pending: {for_quiz}\)"):
        scene.quiz(request=for_suggestions)
    submit_suggestions(scene.review, [suggestion()])
    assert scene.queued() == [(for_quiz, "quiz")]


@pytest.mark.parametrize("need", ["quiz", "suggest"])
def test_done_or_a_reply_declines_a_request(scene, need):
    replies.done(scene.review, [scene.request(need)])
    replies.reply(scene.review, scene.request(need), "There is nothing to ask.")
    assert scene.queued() == []


def test_the_reviewer_can_cancel_a_request_and_take_that_back(scene):
    request = scene.request()
    cursor = scene.watch()["cursor"]
    comments.set_deleted(scene.review, request, True)
    assert scene.queued() == []
    comments.set_deleted(scene.review, request, False)
    assert scene.watch(cursor)["reason"] == "work"


@pytest.mark.parametrize("how", ["replace", "harder"])
def test_steering_a_question_is_answered_by_merging_it_and_spares_other_answers(scene, how):
    scene.quiz(choice(), choice())
    scene.answer("z1:q1", 1)
    request = requests.rewrite_question(scene.review, scene.locator(), "z1:q2", how)
    (entry,) = scene.watch()["queue"]
    assert (entry["steer"], entry["quiz"], entry["question"]["id"]) == (how, "z1", "z1:q2")

    scene.quiz(choice(id="q1", why="Another question."), id="z1", merge=True)
    assert scene.queued() == [(request, "quiz")]
    scene.quiz(choice(id="q2", prompt="And then?"), id="z1", merge=True)
    assert scene.queued() == []
    assert scene.item("z1:q1").result == "right"


def test_withdrawing_a_question_answers_the_request_to_replace_it(scene):
    scene.quiz()
    requests.rewrite_question(scene.review, scene.locator(), "z1:q1", "replace")
    scene.watch()
    replies.withdraw(scene.review, ["z1:q1"])
    assert scene.queued() == []


@pytest.mark.parametrize("steer", ["focus", "missed", "lead"])
def test_a_request_for_more_questions_implies_the_quiz_to_merge_into(scene, steer):
    scene.quiz()
    scene.answer("z1:q1", 0)
    scene.review.edit("time.sleep(2**attempt)", "pass")
    review, change = scene.review, scene.review.change()
    request = {
        "focus": lambda: requests.focus_on_file(review, change, NOTES),
        "missed": lambda: requests.quiz_on_missed(review, scene.placement()),
        "lead": lambda: requests.ask_about_lead(review, change, find_leads(change)[0]),
    }[steer]()
    assert scene.watch()["queue"][0]["steer"] == steer
    report = submit_quiz(review, {"request": request, "questions": [choice()]}, merge=True)
    assert [question["id"] for question in report["questions"]] == ["z1:q2"]
    assert scene.queued() == []


def test_there_is_no_quiz_on_what_was_missed_until_something_was(scene):
    scene.quiz()
    scene.answer("z1:q1", 1)
    with pytest.raises(BadInput, match="missed nothing"):
        requests.quiz_on_missed(scene.review, scene.placement())


def rewrite(scene, id):
    return requests.rewrite_question(scene.review, scene.locator(), id, "replace")


@pytest.mark.parametrize("named", [{}, {"request": "c2"}])
def test_one_merge_answers_the_request_of_every_question_that_it_rewrites(scene, named):
    scene.quiz(choice(), choice(), choice())
    asked = [rewrite(scene, f"z1:q{number}") for number in (1, 2, 3)]
    rewritten = [choice(id=id, prompt="And then?") for id in ("q1", "q2")]
    scene.quiz(*rewritten, id="z1", merge=True, **named)
    assert scene.queued() == [("c3", "quiz")]
    assert [id for id in asked if id in scene.placement().cards] == ["c3"]


def test_a_question_that_is_merely_sent_again_has_not_been_replaced(scene):
    scene.quiz(choice(), choice())
    request = rewrite(scene, "z1:q1")
    scene.quiz(choice(id="q1"), choice(id="q2", answer=0), id="z1")
    assert scene.queued() == [(request, "quiz")]


def test_a_new_question_answers_the_request_for_its_file_and_not_an_older_one(scene):
    scene.quiz()
    older = [
        rewrite(scene, "z1:q1"),
        requests.focus_on_file(scene.review, scene.review.change(), PAYMENT),
    ]
    requests.focus_on_file(scene.review, scene.review.change(), NOTES)
    scene.quiz(choice(file=NOTES, from_line=3, to_line=3), id="z1", merge=True)
    assert [id for id, _ in scene.queued()] == older


def test_a_further_miss_joins_the_pending_request(scene):
    scene.quiz(choice(), choice(prompt="And the second?"))
    scene.answer("z1:q1", 0)
    id = requests.quiz_on_missed(scene.review, scene.placement())
    cursor = scene.watch()["cursor"]
    scene.answer("z1:q2", 0)
    assert requests.quiz_on_missed(scene.review, scene.placement()) == id
    scene.quiz(choice(prompt="On the first miss?"), id="z1", merge=True, request=id)
    (entry,) = scene.watch(cursor)["queue"]
    assert "And the second?" in entry["body"]


def test_a_harder_question_is_refused_while_a_replacement_is_pending(scene):
    scene.quiz()
    id = rewrite(scene, "z1:q1")
    with pytest.raises(BadInput, match="Replacement requested"):
        requests.rewrite_question(scene.review, scene.locator(), "z1:q1", "harder")
    assert rewrite(scene, "z1:q1") == id


def test_more_questions_go_to_a_quiz_whose_scope_takes_them(scene):
    scene.quiz(choice(file=PAYMENT), file=None)
    scene.quiz(choice(from_line=3, to_line=3), file=NOTES)
    scene.answer("z1:q1", 0)
    requests.quiz_on_missed(scene.review, scene.placement())
    requests.ask_about_lead(scene.review, scene.review.change(), lead_at(8))
    requests.focus_on_file(scene.review, scene.review.change(), NOTES)
    assert [entry["quiz"] for entry in scene.watch()["queue"]] == ["z1", "z1", "z2"]


def lead_at(line, summary="A choice"):
    return Lead(f"rule-{line}", PAYMENT, line, "new", summary)


@pytest.mark.parametrize(("lines", "left"), [([17], ["c1"]), ([8], ["c2"]), ([8, 17], [])])
@pytest.mark.parametrize("into", [{}, {"id": "z1", "merge": True}], ids=["new", "merged"])
def test_a_question_closes_the_request_for_the_lead_that_it_is_on(scene, lines, left, into):
    scene.quiz()
    for line in (8, 17):
        requests.ask_about_lead(scene.review, scene.review.change(), lead_at(line))
    scene.quiz(*(choice(from_line=line, to_line=line) for line in lines), **into)
    assert [id for id, _ in scene.queued()] == left


def test_a_request_outlasts_a_rewording_of_its_lead(scene):
    id = requests.ask_about_lead(scene.review, scene.review.change(), lead_at(8))
    reworded = lead_at(8, "In other words")
    assert scene.item(id).is_about(reworded) and not scene.item(id).is_about(lead_at(17))
    assert requests.ask_about_lead(scene.review, scene.review.change(), reworded) == id


def test_a_withdrawal_does_not_answer_a_request_that_the_agent_has_not_seen(scene):
    scene.quiz()
    id = rewrite(scene, "z1:q1")
    replies.withdraw(scene.review, ["z1:q1"])
    assert scene.queued() == [(id, "quiz")]
