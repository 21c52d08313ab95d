import re
from types import SimpleNamespace

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent.quiz import blind_paper
from reviewtool.sources.source import Commit
from tests.support.payments import choice, locate, multi, predict, quiz, written

TRUE = {
    "type": "true-false",
    "probe": "consequence",
    "from_line": 8,
    "prompt": "Is it?",
    "answer": True,
    "why": "So it is.",
}
DRAFT = [choice(quote="key=uuid4()"), multi(), predict(answer=987), locate(), written(), TRUE]


@pytest.fixture(autouse=True)
def commits(scene):
    scene.review.source = SimpleNamespace(commits=lambda: [Commit("Retry payments")])


def paper_of(scene, *questions):
    return blind_paper(scene.review, quiz(*questions))["paper"]


def letter(paper, option):
    return re.search(rf"^([A-H])\. {option}$", paper, re.M)[1]


def test_the_paper_holds_what_a_skimmer_sees_and_no_code_or_key(scene):
    paper = paper_of(scene, *DRAFT)
    assert "Retry payments" in paper and "## Question 6 (pick one)" in paper
    assert [each["prompt"] for each in DRAFT if each["prompt"] not in paper] == []
    hidden = ["uuid4", "987", "payment.py", *written()["rubric"], *(each["why"] for each in DRAFT)]
    assert [each for each in hidden if each in paper] == []
    assert not scene.review.store.folder.exists()


def test_the_paper_is_the_same_whichever_option_is_right(scene):
    assert len({paper_of(scene, choice(answer=index)) for index in range(3)}) == 1


def test_what_was_guessed_is_left_out_and_what_was_missed_is_marked_as_checked(scene):
    paper = paper_of(scene, *DRAFT)
    guesses = {
        "1": letter(paper, "The card pays twice").lower(),
        "2": [letter(paper, "It sleeps again")],
        "3": 987,
        "4": "line 14",
    }
    report = scene.quiz(*DRAFT, guesses=guesses)
    assert [each["question"] for each in report["dropped"]] == ["z1:q1", "z1:q3"]
    stored = scene.status()["quizzes"][0]["questions"]
    assert {each["id"]: each.get("blind_checked", False) for each in stored} == {
        "z1:q2": True,
        "z1:q4": False,
        "z1:q5": False,
        "z1:q6": False,
    }


@pytest.mark.parametrize(
    ("question", "guess"),
    [
        (choice(), "the card pays twice"),
        (multi(), ["It returns nothing", "It sleeps again"]),
        (TRUE, True),
        (TRUE, "A."),
        (predict(), "7.0"),
    ],
)
def test_a_quiz_with_nothing_left_is_refused(scene, question, guess):
    with pytest.raises(BadInput, match="Every question was guessed"):
        scene.quiz(question, guesses={"1": guess})
    assert not scene.review.store.folder.exists()


def test_a_decision_question_is_kept_but_not_called_checked(scene):
    assert scene.quiz(predict(probe="decision"), guesses={"1": "7"})["dropped"] == []
    assert not scene.item("z1:q1").checked


def test_strict_does_not_mind_a_question_that_is_dropped(scene):
    assert scene.quiz(predict(quote="not there"), multi(), guesses={"1": "7"}, strict=True)[
        "stored"
    ]


def test_bad_guesses_get_every_problem_at_once(scene):
    with pytest.raises(BadInput) as refusal:
        scene.quiz(choice(), choice(), guesses={"1": "F", "2": ["A", "B"], "3": "A"})
    assert [problem[:22] for problem in refusal.value.problems] == [
        "1: 'F' is neither a le",
        "2: give one letter",
        "'3': the paper's quest",
    ]


def test_keep_stores_the_first_that_were_missed_in_the_order_of_the_draft(scene):
    draft = [predict(probe="decision"), predict(), predict(), written(), predict(quote="not there")]
    report = scene.quiz(*draft, guesses={"1": "7", "2": "3", "3": "7"}, keep=2, strict=True)
    assert [each["id"] for each in report["questions"]] == ["z1:q2", "z1:q4"]
    assert [(each["number"], each["reason"][:14]) for each in report["dropped"]] == [
        (1, "It was guessed"),
        (3, "It was guessed"),
        (5, "Only the first"),
    ]


def test_keep_with_no_guesser_takes_the_first_and_calls_none_checked(scene):
    scene.quiz(*DRAFT, keep=2)
    assert [each.checked for each in scene.review.state().quizzes["z1"].questions] == [False] * 2
