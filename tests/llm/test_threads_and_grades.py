import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.review.layout.locator import Locator
from reviewtool.review.reviewer import answers, requests
from reviewtool.review.reviewer.explanation import explain
from tests.support import payments
from tests.support.driven import asked, until
from tests.support.models import Held

CODE = payments.written(type="code", reference=payments.REFERENCE)
WHY = payments.choice()["why"]


def last_reply(scene):
    message = scene.item("z1:q1").thread[-1]
    assert message.author == "agent"
    return message.body


def test_a_thread_on_an_answered_question_is_answered_freely(scene, model):
    scene.quiz(), scene.answer("z1:q1", 0), scene.say("z1:q1", "Surely it is ignored?")
    model.script({"reply": "No: the card pays twice.", "questions": []})
    assert scene.settle() == ()
    assert all(part in model.prompts[0] for part in (WHY, "right_option", "Surely it is ignored?"))
    assert last_reply(scene) == "No: the card pays twice."
    assert scene.item("z1:q1").result == "wrong"


@pytest.mark.parametrize("held", [False, True])
def test_a_reply_gives_nothing_away_before_the_verdict(scene, model, held):
    scene.quiz()
    if held:
        answers.set_exam(scene.review, True)
        scene.answer("z1:q1", 0)
    scene.say("z1:q1", "Just tell me.")
    model.script({"reply": f"Well, the card pays twice, not 'the retry is ignored'. {WHY}"})
    scene.settle()
    assert not any(part in model.prompts[0] for part in (WHY, "right_option", '"result"'))
    assert last_reply(scene) == "Well, […], not '[…]'. […]."


def test_the_rubric_waits_for_the_verdict_and_the_reference_never_shows(scene, model):
    scene.quiz(CODE), scene.say("z1:q1")
    leak = {"reply": f"A decline would recur. Write:\n{payments.REFERENCE}"}
    model.script(leak, {"met": [True, False]}, leak)
    scene.settle()
    assert last_reply(scene) == "[…]. Write:\n[…]"
    scene.answer("z1:q1", "pass"), scene.settle(), scene.say("z1:q1"), scene.settle()
    assert last_reply(scene) == "A decline would recur. Write:\n[…]"
    assert ["A decline would recur" in prompt for prompt in model.prompts] == [False, True, True]
    assert ["send(card" in prompt for prompt in model.prompts] == [False, True, False]


def test_the_question_is_revised_when_the_reviewer_is_right(scene, model):
    scene.quiz(asked(), asked(prompt="And then?"))
    scene.answer("z1:q1", 0), scene.answer("z1:q2", 1), scene.say("z1:q1")
    model.script({"reply": "Right: the retry is ignored.", "questions": [asked(answer=0)]})
    assert scene.settle() == ()
    revised = scene.item("z1:q1")
    assert (revised.revision, revised.result, revised.model) == (2, "unanswered", "local")
    assert last_reply(scene) == "Right: […]."
    assert scene.item("z1:q2").result == "right"


def test_a_revision_that_fails_its_checks_is_dropped_and_the_reply_says_so(scene, model):
    scene.quiz(), scene.say("z1:q1")
    model.script(*[{"reply": "Mended.", "questions": [asked(answer=9)]}] * 3)
    assert scene.settle() == ()
    assert "so the question stands" in last_reply(scene)
    assert scene.item("z1:q1").revision == 1


def test_a_message_sent_while_the_model_writes_gets_its_own_reply(scene, model):
    scene.quiz(), scene.say("z1:q1", "First")
    model.script(held := Held({"reply": "One"}), {"reply": "Two"})
    scene.start()
    until(held.arrived.is_set)
    scene.say("z1:q1", "Second"), held.release()
    assert scene.settle() == ()
    assert [each.body for each in scene.item("z1:q1").thread] == ["First", "Second", "One", "Two"]


def test_the_grader_sees_only_the_question_its_code_the_rubric_and_the_answer(scene, model):
    scene.quiz(payments.written(), asked())
    scene.answer("z1:q1", "It may go away.")
    model.script({"met": [True]}, {"met": [True, False], "feedback": "Half.", "verdict": "pass"})
    assert scene.settle() == ()
    prompt = model.prompts[0]
    for part in ("Why catch only", "except Timeout:", "2. A decline would", "It may go away."):
        assert part in prompt
    for part in ("uuid4", "Retry payments", payments.written()["why"], asked()["prompt"]):
        assert part not in prompt
    assert "give 2 flags" in model.prompts[1]
    attempt = scene.item("z1:q1").attempt
    assert (attempt.result, attempt.grade.feedback) == ("partial", "Half.")


def test_a_question_on_a_whole_file_is_graded_with_that_files_diff(scene, model):
    scene.quiz(payments.written(kind="file", from_line=None))
    scene.answer("z1:q1", "It may go away.")
    model.script({"met": [True, True]})
    scene.settle()
    assert "key=uuid4()" in model.prompts[0]
    assert "Payments are retried" not in model.prompts[0]


@pytest.mark.parametrize(("met", "result"), [(True, "right"), (False, "wrong")])
def test_a_typed_value_is_graded_only_once_it_is_sent_on(scene, model, met, result):
    scene.quiz(payments.predict()), scene.answer("z1:q1", "7000 ms")
    assert (scene.settle(), model.requests) == ((), [])
    model.script({"met": [met], "feedback": "Seen."})
    answers.dispute(scene.review, "z1:q1", revision=1, attempt=1)
    assert scene.settle() == ()
    for part in ("they meant the", "the key: 7", "7000 ms", "key=uuid4()"):
        assert part in model.prompts[0]
    assert scene.item("z1:q1").result == result


def test_an_explanation_is_graded_against_the_change_and_the_request(scene, model, monkeypatch):
    monkeypatch.setattr("reviewtool.llm.briefing._task", lambda *_: "Retry, and log each attempt.")
    scene.review.files[".env"] = "", "A=planted\n"
    model.script({"met": [True, False, True], "feedback": "It can pay twice."}, {"met": [True] * 3})
    id = explain(scene.review, "It retries.")
    assert scene.settle() == ()
    for part in ("own account of the whole change", "key=uuid4()", "Payments are retried"):
        assert part in model.prompts[0]
    assert "Retry, and log each attempt." in model.prompts[0]
    assert "planted" not in model.prompts[0]
    assert scene.item(id).result == "partial"
    assert "twice.\n\nThe model was not shown: .env" in scene.item(id).attempt.feedback
    explain(scene.review, "It retries, and may pay twice."), scene.settle()
    assert "may pay twice" in model.prompts[1]
    assert scene.item(id).result == "right"


@pytest.mark.parametrize(
    ("question", "given", "key", "theirs"),
    [
        (payments.predict(answer=7125), "3", "7125", '"3"'),
        (payments.multi(), [1], '["It sleeps again", "It returns nothing"]', '["It raises"]'),
        (payments.locate(), Anchor(file=payments.PAYMENT, from_line=15), '"target"', ": 15}"),
    ],
)
def test_a_thread_is_told_a_key_of_any_type_only_after_the_verdict(
    scene, model, question, given, key, theirs
):
    model.script({"reply": "One"}, {"reply": "Two"})
    scene.quiz(question), scene.say("z1:q1"), scene.settle()
    scene.answer("z1:q1", given), scene.say("z1:q1")
    assert scene.settle() == ()
    before, after = (prompt.split("<question ")[1] for prompt in model.prompts)
    assert (key in before, key in after, theirs in after) == (False, True, True)


def test_a_question_whose_target_is_in_a_secret_file_is_not_sent(scene, model):
    scene.review.files[".env"] = "", "A=planted\n"
    scene.quiz(payments.locate(target={"file": ".env", "quote": "A=planted"})), scene.say("z1:q1")
    [job] = scene.settle()
    assert (".env" in job.message, model.requests) == (False, [])


def test_marking_oneself_stops_the_grader(scene, model):
    scene.quiz(payments.written()), scene.answer("z1:q1", "It may go away.")
    model.script(held := Held({"met": [False, False]}))
    scene.start()
    until(held.arrived.is_set)
    answers.self_grade(scene.review, "z1:q1", revision=1, attempt=1, met=[True, True])
    until(lambda: scene.outcomes() == ["cancelled"])
    assert scene.item("z1:q1").result == "right"


def test_a_question_about_a_secret_file_is_left_to_a_watching_agent(scene, model):
    scene.review.files[".env"] = "", "A=1\n"
    scene.quiz(payments.written(file=".env", from_line=1))
    scene.answer("z1:q1", "One."), scene.say("z1:q1")
    assert ["not sent to the model" in job.message for job in scene.settle()] == [True, True]
    assert model.requests == []


def test_a_rewrite_does_not_send_a_quote_from_a_secret_file_that_is_only_linked(scene, model):
    scene.review.files[".env"] = "", "A=planted\n"
    scene.quiz(asked(see=[{"file": ".env", "quote": "A=planted"}]))
    locator = Locator(scene.review.store, scene.review.change())
    requests.rewrite_question(scene.review, locator, "z1:q1", "replace")
    model.script(*[{"questions": []}] * 3)
    scene.settle()
    assert "<question-to-rewrite" in model.prompts[0] and "planted" not in model.prompts[0]


def test_lines_from_the_middle_of_a_private_key_are_not_sent(scene, model):
    scene.review.files["deploy.txt"] = "", "-----BEGIN " + "PRIVATE KEY-----\n" + "filler\n" * 9
    scene.quiz(payments.written(file="deploy.txt", from_line=4))
    scene.answer("z1:q1", "One."), scene.say("z1:q1")
    assert ["not sent to the model" in job.message for job in scene.settle()] == [True, True]
    assert model.requests == []


def test_a_question_on_a_secret_file_that_left_the_change_is_not_rewritten(scene, model):
    scene.review.files[".env"] = "", "A=planted\n"
    scene.quiz(asked(file=".env", from_line=1, to_line=1, quote="A=planted"))
    del scene.review.files[".env"]
    locator = Locator(scene.review.store, scene.review.change())
    requests.rewrite_question(scene.review, locator, "z1:q1", "replace")
    assert ["not sent to the model" in job.message for job in scene.settle()] == [True]
    assert model.requests == []
