import pytest

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.strict import StrictRefusal
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from tests.support.payments import NOTES, PAYMENT, choice, comment, quiz, suggestion, written

GIVEAWAY = ["No", "Maybe", "The card is charged a second time under a new key"]


def ids(report):
    return [question["id"] for question in report["questions"]]


def test_an_omitted_id_is_always_a_fresh_one(scene):
    assert ids(scene.quiz(choice(), choice(id="q1"), choice())) == ["z1:q2", "z1:q1", "z1:q3"]
    replies.withdraw(scene.review, ["z1", "z1:q3"])
    assert ids(scene.quiz()) == ["z2:q1"]
    assert ids(scene.quiz(id="z1", merge=True)) == ["z1:q4"]


def test_fresh_ids_step_around_those_of_other_kinds(scene):
    submit_comments(scene.review, [comment(id="z1"), comment(id="c1"), comment(id="s1")])
    assert scene.quiz()["id"] == "z2"
    assert scene.comment() == "c2"
    assert submit_suggestions(scene.review, [suggestion()])["suggestions"][0]["id"] == "s2"


@pytest.mark.parametrize("kind", ["quiz", "comment", "suggestion"])
def test_an_id_that_the_reviewer_or_another_kind_holds_is_refused(scene, kind):
    submit = {
        "quiz": lambda id: scene.quiz(id=id),
        "comment": lambda id: submit_comments(scene.review, [comment(id=id)]),
        "suggestion": lambda id: submit_suggestions(scene.review, [suggestion(id=id)]),
    }
    for name, each in submit.items():
        each(name)
    taken = [scene.comment(), *(name for name in submit if name != kind), "with:colon"]
    before = scene.files_on_disk()
    for id in taken:
        with pytest.raises(BadInput, match="id: "):
            submit[kind](id)
    assert scene.files_on_disk() == before


def test_every_problem_is_reported_at_once_by_its_question_and_nothing_is_written(scene):
    with pytest.raises(BadInput) as refusal:
        scene.quiz(
            choice(id="a", answer=3, probe="trivia"),
            choice(id="a", form_line=2),
            written(rubric=[]),
            request="c9",
        )
    assert refusal.value.problems == [
        "request: c9 is not a quiz request (pending: none)",
        "2 questions have the id a; give each its own",
        "question 1 (a): probe: must be 'change-type', 'localization', 'consequence', "
        "'rationale' or 'decision', not 'trivia'",
        "question 1 (a): answer: must be an index from 0 to 2, or one option's exact text",
        "question 2 (a): form_line: is not a field; did you mean from_line?",
        "question 3: rubric: give 1 to 20 points, not 0",
    ]
    assert not scene.review.store.folder.exists()


def test_the_report_says_how_each_question_was_grounded(scene):
    report = scene.quiz(
        choice(),
        choice(quote="return None"),
        choice(from_line=12, to_line=900),
        choice(kind="file", file=None, from_line=None, to_line=None),
    )
    found = [(each["grounding"], each["repaired"], each["file"]) for each in report["questions"]]
    assert found == [
        ("ok", False, PAYMENT),
        ("ok", True, PAYMENT),
        ("ungrounded", False, PAYMENT),
        ("absent", False, None),
    ]
    assert report["questions"][1]["from_line"] == 17
    assert "900" in report["questions"][2]["reason"]
    assert report["stored"] and len(scene.placement().questions) == 4


def test_check_stores_nothing(scene):
    report = scene.quiz(choice(options=GIVEAWAY, answer=2), check=True)
    assert not report["stored"]
    assert (report["warnings"][0]["question"], report["warnings"][0]["rule"]) == (
        "z1:q1",
        "longest-option",
    )
    assert not scene.review.store.folder.exists()


@pytest.mark.parametrize("flaw", [{"options": GIVEAWAY, "answer": 2}, {"quote": "not there"}])
def test_strict_refuses_a_warning_or_an_ungrounded_anchor(scene, flaw):
    with pytest.raises(StrictRefusal, match="z1:q1") as refusal:
        scene.quiz(choice(**flaw), strict=True)
    assert refusal.value.report["stored"] is False
    assert not scene.review.store.folder.exists()


def test_a_question_can_waive_a_rule(scene):
    waived = choice(options=GIVEAWAY, answer=2, allow=["longest-option"])
    assert scene.quiz(waived, strict=True)["stored"]


@pytest.mark.parametrize(
    ("edit", "revised"),
    [
        ({"prompt": "What then?"}, True),
        ({"options": ["Once", "Twice"]}, True),
        ({"answer": 0}, True),
        ({"answer": "The card pays twice"}, False),
        ({"why": "See line 14."}, False),
        ({"probe": "decision", "from_line": 14}, False),
    ],
)
def test_a_revision_changes_only_with_what_the_answer_rests_on(scene, edit, revised):
    scene.quiz(choice(), choice())
    scene.answer("z1:q1", 1)
    scene.answer("z1:q2", 1)
    scene.quiz(choice(id="q1", **edit), choice(id="q2"), id="z1")
    item = scene.item("z1:q1")
    expected = (2, "unanswered", True) if revised else (1, "right", False)
    assert (item.revision, item.result, item.answered_before) == expected
    assert scene.item("z1:q2").result == "right"


def test_a_new_rubric_is_a_revision(scene):
    scene.quiz(written())
    scene.quiz(written(id="q1", rubric=["One point"]), id="z1")
    assert scene.item("z1:q1").revision == 2


def test_going_back_to_earlier_wording_does_not_revive_its_answer(scene):
    scene.quiz()
    scene.answer("z1:q1", 1)
    scene.quiz(choice(id="q1", prompt="What then?"), id="z1")
    scene.quiz(choice(id="q1"), id="z1")
    assert (scene.item("z1:q1").revision, scene.item("z1:q1").result) == (3, "unanswered")


def test_a_revision_drops_the_questions_that_it_leaves_out_and_a_merge_keeps_them(scene):
    scene.quiz(choice(), choice())
    report = submit_quiz(
        scene.review, {"questions": [choice(id="z1:q2", answer=0), written()]}, merge=True
    )
    assert ids(report) == ["z1:q2", "z1:q3"]
    assert [card.item.id for card in scene.placement().questions] == ["z1:q1", "z1:q2", "z1:q3"]
    scene.quiz(choice(id="q1"), id="z1")
    assert list(scene.placement().cards) == ["z1:q1"]


def test_a_merge_does_not_bring_back_a_withdrawn_question_unless_it_gives_it(scene):
    scene.quiz(choice(), choice())
    replies.withdraw(scene.review, ["z1:q1"])
    scene.quiz(choice(id="q2"), id="z1", merge=True)
    assert scene.item("z1:q1").withdrawn
    scene.quiz(choice(id="q1"), id="z1", merge=True)
    assert not scene.item("z1:q1").withdrawn


def test_a_merge_needs_a_quiz_to_merge_into(scene):
    with pytest.raises(BadInput, match="--merge needs the id"):
        scene.quiz(id="z7", merge=True)


def test_merging_cannot_grow_a_quiz_past_the_limit(scene):
    scene.quiz(*[written()] * limits.QUESTIONS_PER_QUIZ)
    with pytest.raises(BadInput, match="at most 100"):
        scene.quiz(id="z1", merge=True)


def test_an_edit_never_changes_grounding_even_when_the_quiz_is_sent_again(scene):
    question = choice(id="q1", quote="key=uuid4()")
    scene.quiz(question)
    scene.review.edit("key=uuid4()", "key=key")
    scene.quiz(question, id="z1", strict=True)
    position = scene.placement().cards["z1:q1"].position
    assert (position.grounding, position.freshness) == ("ok", "outdated")
    assert "key=uuid4()" in position.code[-1]


def test_a_question_inherits_the_file_of_its_quiz_unless_it_names_its_own(scene):
    report = scene.quiz(choice(), choice(file=NOTES, from_line=3, to_line=3))
    assert [each["file"] for each in report["questions"]] == [PAYMENT, NOTES]


@pytest.mark.parametrize("path", ["./src/payment.py", "src\\payment.py", "/project/src/payment.py"])
def test_any_spelling_of_a_path_gives_the_same_quiz(scene, path):
    clean = submit_quiz(scene.review, quiz(), check=True)
    assert scene.quiz(file=path, check=True) == clean
    scene.quiz(file=path)
    assert scene.status()["quizzes"][0]["file"] == PAYMENT


def test_the_log_of_quizzes_is_only_ever_appended_to(scene):
    scene.quiz()
    first = scene.review.store.quizzes.path.read_bytes()
    scene.quiz(choice(id="q1", answer=0), id="z1")
    assert scene.review.store.quizzes.path.read_bytes().startswith(first)
