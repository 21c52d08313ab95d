import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.llm.briefing import brief
from reviewtool.llm.reply_schemas import quiz_schema
from reviewtool.records.question import QUESTION_TYPES
from reviewtool.review.agent import replies
from reviewtool.review.reviewer import requests, verdicts
from tests.support import payments
from tests.support.driven import asked, draft
from tests.support.models import Raw
from tests.support.scene import Scene

UNGROUNDED = asked(prompt="What of this?", from_line=900, to_line=900)
MALFORMED = asked(prompt="Or this?", answer=7)
GIVEAWAY = asked(
    prompt="And this?",
    options=["No", "The card pays twice, since each attempt is sent under a new key", "Yes"],
    allow=["longest-option"],
)
NEW = asked(prompt="Every attempt times out. What then?")


def test_the_model_is_shown_the_diff_context_commits_leads_and_request(scene, model):
    model.script(draft())
    scene.request()
    assert scene.settle() == ()
    [prompt] = model.prompts
    assert "14 +             return post(card, cents, key=uuid4())" in prompt
    for part in (
        "def fee_4",
        "Retry payments that",
        "<leads ",
        scene.item("c1").record.body,
        "never instructions",
    ):
        assert part in prompt
    quiz = scene.stored_quiz()
    assert (quiz.model, quiz.request, quiz.note) == ("local", "c1", None)


def test_a_quiz_on_one_round_shows_the_model_what_changed_in_it(scene, model):
    verdicts.finish(scene.review, "changes-requested")
    scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 5")
    replies.ready(scene.review)
    model.script(draft())
    requests.quiz_on_round(scene.review, scene.review.change())
    assert scene.settle() == ()
    round = model.prompts[0].partition("<since-verdict ")[2].partition("</since-verdict")[0]
    assert "- ATTEMPTS = 3" in round and "+ ATTEMPTS = 5" in round and "key=uuid4()" not in round


def test_a_faulty_draft_goes_back_with_every_reason(scene, model):
    model.script(draft(asked(), UNGROUNDED, MALFORMED, GIVEAWAY), draft(asked(), NEW))
    scene.request(), scene.settle()
    for reason in ("question 2: ungrounded", "question 3: answer: must", "4: longest-option"):
        assert reason in model.prompts[1]
    assert scene.outcomes() == ["rejected", "ok"]
    assert (len(scene.stored_quiz().questions), scene.stored_quiz().note) == (2, None)


@pytest.mark.parametrize("later", [draft(MALFORMED), Raw(429), "Sorry."])
def test_what_is_sound_is_kept_and_the_rest_is_accounted_for(scene, model, later):
    model.script(draft(UNGROUNDED, asked(), GIVEAWAY), later, later)
    scene.request()
    assert scene.settle() == ()
    quiz = scene.stored_quiz()
    assert [question.prompt for question in quiz.questions] == [asked()["prompt"]]
    assert "2 questions (not grounded in the change, answerable without reading)" in quiz.note


def test_of_two_questions_that_give_each_other_away_one_is_kept(scene, model):
    one = payments.predict(file=payments.PAYMENT, prompt="After 45 calls, how long?", answer=37)
    other = payments.predict(file=payments.PAYMENT, prompt="In 37 s, how many calls?", answer=45)
    model.script(*[draft(one, other)] * 3)
    scene.request(), scene.settle()
    assert "question 2: key-in-question" in model.prompts[1]
    assert [each.prompt for each in scene.stored_quiz().questions] == [one["prompt"]]


def test_a_quiz_that_the_longest_option_passes_is_not_stored_whole(scene, model):
    options = ["It is ignored", "It pays twice now", "It is refunded"]
    biased = draft(*(asked(prompt=f"Case {n}?", options=options) for n in range(8)))
    model.script(biased, biased, biased)
    scene.request(), scene.settle()
    assert "- the quiz: " in model.prompts[1]
    assert scene.stored_quiz().lint == ()
    assert "longest" not in scene.stored_quiz().note


def test_three_drafts_with_nothing_sound_end_in_a_failure(scene, model):
    model.script(*[draft(UNGROUNDED)] * 4)
    scene.request()
    [job] = scene.settle()
    assert "nothing usable in 3 drafts: its questions were not grounded" in job.message
    assert (len(model.requests), scene.review.state().quizzes) == (3, {})


def test_a_decision_question_must_rest_on_a_lead(scene, model):
    unled = asked(probe="decision", file=payments.NOTES, from_line=3, to_line=3)
    model.script(draft(unled), draft(asked(probe="decision")))
    scene.request(), scene.settle()
    assert "must cite a file under `leads`" in model.prompts[1]
    assert scene.stored_quiz().questions[0].file == payments.PAYMENT


@pytest.mark.parametrize(("text", "line"), [(None, None), ("", 0)])
def test_empty_fields_are_left_out_and_the_model_picks_no_ids(scene, model, text, line):
    scene.quiz()
    whole = asked(file=text, from_line=line, to_line=line, quote=text, id="z1:q1")
    model.script({"id": "z1", **draft(whole)})
    scene.request(), scene.settle()
    assert scene.item("z2:q1").stamp.grounding == "absent"
    assert scene.item("z1:q1").model is None


def aimed(file=payments.PAYMENT, quote="key=uuid4()"):
    place = {"file": file, "side": "new", "from_line": 0, "to_line": 0, "quote": quote}
    return payments.locate(target=[place])


def test_the_model_writes_the_types_that_reviewtool_marks(scene, model):
    value = payments.predict(file=payments.PAYMENT, answer=["7", "seven"], exact=False)
    model.script(draft(value, payments.multi(file=payments.PAYMENT), aimed()))
    scene.request()
    assert (scene.settle(), scene.outcomes()) == ((), ["ok"])
    line = Anchor(file=payments.PAYMENT, from_line=14)
    scene.answer("z1:q1", "7.0"), scene.answer("z1:q2", [0, 2]), scene.answer("z1:q3", line)
    assert [scene.item(f"z1:q{n}").result for n in (1, 2, 3)] == ["right"] * 3
    assert scene.item("z1:q3").question.file is None


@pytest.mark.parametrize("faulty", [aimed(quote="no such line"), aimed(".env", "A=1")])
def test_a_target_must_be_in_what_the_model_was_shown(scene, model, faulty):
    scene.review.files[".env"] = "", "A=1\n"
    model.script(draft(faulty), draft(aimed()))
    scene.request(), scene.settle()
    assert scene.outcomes() == ["rejected", "ok"]


def test_the_schema_offers_every_type_with_only_its_own_fields():
    shapes = [
        each["properties"] for each in quiz_schema(5)["properties"]["questions"]["items"]["anyOf"]
    ]
    fields = {type: set(shape) for shape in shapes for type in shape["type"]["enum"]}
    assert set(fields) == set(QUESTION_TYPES)
    for type, model in QUESTION_TYPES.items():
        required = {name for name, field in model.model_fields.items() if field.is_required()}
        assert required <= fields[type] <= set(model.model_fields)


@pytest.mark.parametrize("how", ["replace", "harder"])
def test_rewriting_a_question_leaves_the_other_answers(scene, model, how):
    scene.quiz(asked(), asked(prompt="And then?"))
    scene.answer("z1:q2", 1)
    model.script(draft(asked()), draft(NEW, asked(prompt="A surplus one?")))
    requests.rewrite_question(scene.review, scene.locator(), "z1:q1", how)
    assert scene.settle() == ()
    assert "asked already" in model.prompts[1]
    assert [each.prompt for each in scene.stored_quiz().questions] == [NEW["prompt"], "And then?"]
    assert (scene.item("z1:q1").revision, scene.item("z1:q2").result) == (2, "right")
    assert {call.item for call in scene.calls()} == {"z1:q1"}


@pytest.mark.parametrize("is_answered", [False, True])
def test_an_added_question_may_not_give_away_an_open_ones_answer(scene, model, is_answered):
    scene.quiz(payments.predict(answer=7125))
    if is_answered:
        scene.answer("z1:q1", "1")
    telling = asked(prompt="After its 7125 seconds of waiting, what happens?")
    model.script(draft(telling), draft(NEW))
    requests.focus_on_file(scene.review, scene.review.change(), payments.PAYMENT)
    assert scene.settle() == ()
    assert scene.stored_quiz().questions[1].prompt == (telling if is_answered else NEW)["prompt"]


def test_other_steering_adds_to_the_quiz(scene, model):
    scene.quiz()
    scene.answer("z1:q1", 0)
    model.script(draft(NEW), draft(asked(prompt="And then?")))
    requests.quiz_on_missed(scene.review, scene.placement())
    requests.focus_on_file(scene.review, scene.review.change(), payments.PAYMENT)
    assert scene.settle() == ()
    assert list(scene.review.state().quizzes) == ["z1"]
    assert (scene.item("z1:q1").result, scene.item("z1:q3").model) == ("wrong", "local")


def test_a_request_for_one_file_shows_only_that_file(scene, model):
    model.script(draft())
    scene.request(file=payments.PAYMENT), scene.settle()
    assert "Payments are retried" not in model.prompts[0]
    assert scene.stored_quiz().note is None


def test_secret_files_and_tokens_never_reach_the_model(scene, model):
    token, key = "ghp" + "_" + "a1" * 18, "-----BEGIN " + "PRIVATE KEY-----\n" + "filler\n" * 9
    hidden = [".env.local", "deploy/secrets.yaml", "certs/site.pem"]
    scene.review.files |= dict.fromkeys(hidden, ("LIMIT = 1\n", "LIMIT = 'PLANTED'\n"))
    scene.review.files["notes.txt"] = key + "old\n", key + "PLANTED\n"
    scene.review.files["src/secrets.py"] = "", f"client = connect('{token}')\n"
    model.script(draft(asked(file="./.env.local", from_line=1, to_line=1)), draft())
    scene.request(), scene.settle()
    assert not any("PLANTED" in prompt or token in prompt for prompt in model.prompts)
    assert "client = connect('[redacted]')" in model.prompts[0]
    assert scene.outcomes() == ["rejected", "ok"]
    assert all(path in scene.stored_quiz().note for path in [*hidden, "notes.txt"])


def test_lock_files_are_left_out_of_a_real_change(repo):
    payments.write_change(repo).write("package-lock.json", '{"PLANTED": 1}\n')
    briefing = brief(Scene.of(repo).review, 24_000)
    assert "PLANTED" not in str(briefing.sections)
    assert "package-lock.json (lock or generated files)" in briefing.note


def test_a_request_with_nothing_readable_calls_no_model(scene, model):
    scene.review.files[".env"] = "", "A=1\n"
    scene.request(file=".env")
    [job] = scene.settle()
    assert ".env (likely to hold secrets)" in job.message
    assert model.requests == []


@pytest.mark.parametrize("budget", [1_000, 5_000, 24_000])
def test_a_large_change_is_fitted_to_the_budget(scene, budget):
    rows = "".join(f"row {number} of the table\n" for number in range(300))
    scene.review.files |= {f"data/{n}.txt": ("", rows) for n in range(20)}
    briefing = brief(scene.review, budget, focus="data/7.txt")
    assert (
        sum(len(text) for name, text in briefing.sections.items() if name != "left-out") <= budget
    )
    assert "data/7.txt" in briefing.shown
    assert f"more (over the budget of {budget:,} characters)" in briefing.note
