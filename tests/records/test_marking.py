import pytest

from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Answer
from reviewtool.records.lint.rules import lint
from reviewtool.records.marking import mark
from reviewtool.records.payload import validate
from reviewtool.records.question import with_ids
from reviewtool.records.quiz import Quiz
from tests.support.payments import choice, locate, multi, predict, quiz


def read(*questions):
    return list(with_ids(validate(Quiz, quiz(*questions), "quiz").questions).values())


def result(question, **given):
    return mark(Answer(quiz_id="z1", question_id="q1", **given), read(question)[0])


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (7, ["7", " 7.0 ", "+7", "07", "'7'", "７", "0.7e1"], ["7s", "70", "seven", "-7", "7,0"]),
        ("0.5", [".5", "0.50"], ["5", "0,5"]),
        (0.1, ["0.10"], ["0.11"]),
        (-1, ["−1", "- 1"], ["1"]),
        (1500, ["1,500", "1_500", "1 500"], ["1,50", "1.500"]),
        ("1,500", ["1,500", "1500", "1500.0"], ["1.500", "150"]),
        ("100, 200", ["100,200"], ["100200"]),
        (2**64, ["18446744073709551616"], ["18446744073709551617"]),
        ("None", ["none", "`None`", "“None”"], ["null", "No"]),
        (True, ["True"], ["1"]),
        ("[1, 2]", ["[1,2]"], ["[2, 1]", "1, 2"]),
        ("''", ['""'], ["None"]),
        ("it's", ["it’s"], ["its"]),
        ("--force", ["—force"], ["force"]),
        ("Straße", ["STRASSE"], ["Strase"]),
        (["7", "7 s"], ["7S", "7.0"], ["8 s"]),
    ],
)
def test_a_typed_value_matches_however_it_is_spelt(key, right, wrong):
    results = {text: result(predict(answer=key), text=text) for text in [*right, *wrong]}
    assert results == dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong")


@pytest.mark.parametrize("key", [1, "1 second"])
def test_a_number_may_come_with_the_unit_that_was_asked_for(key):
    question = predict(answer=key, prompt="After 2 minutes, for how many seconds does it wait?")
    right = ["1", "1 second", "1 Seconds. ", "1.0seconds"]
    wrong = ["1 minute", "11 seconds", "seconds"]
    results = {text: result(question, text=text) for text in [*right, *wrong]}
    assert results == dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong")


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [("a B", "a B ", ["a b", "aB", "'a B'"]), ("1.10", "1.10", ["1.1"]), (2, "2.0", ["3"])],
)
def test_an_exact_text_must_be_typed_as_it_is(key, right, wrong):
    results = [result(predict(answer=key, exact=True), text=text) for text in [right, *wrong]]
    assert results == ["right", *["wrong"] * len(wrong)]


@pytest.mark.parametrize(
    ("ticked", "expected"),
    [([0, 2], "right"), ([0], "partial"), ([0, 1, 2, 3], "partial"), ([1, 3], "wrong")],
)
def test_only_the_very_set_is_right(ticked, expected):
    assert result(multi(answer=["It returns nothing", 0]), choices=ticked) == expected


@pytest.mark.parametrize(
    ("question", "problem"),
    [
        (predict(answer=""), "answer: must be one line"),
        (predict(answer="a\nb"), "answer: must be one line"),
        (predict(answer=[]), "answer: must be a short text"),
        (predict(answer={"a": 1}), "answer: must be a short text"),
        (multi(options=["a", "b"], answer=[0]), "give 3 to 8 options"),
        (multi(answer=0), "answer: must be a list"),
        (multi(answer=[]), "at least one"),
        (multi(answer=[0, "It sings"]), "or one option's exact text"),
        (multi(options=[1, 2, 3], answer=[1]), "could be an index or the option 1"),
        (locate(target={"from_line": 14}), "target.0.quote: is required"),
        (locate(target={"quote": "x", "line": 14}), "did you mean from_line?"),
        (locate(target=[]), "give 1 to 10 places"),
        (locate(target="line 14"), "target.0: must be an object"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(question, problem):
    with pytest.raises(BadInput) as refusal:
        read(question)
    assert problem in str(refusal.value)


PHRASE = "The card is charged twice"
LEAKY = choice(options=["The bank refuses the payment", PHRASE, "The shop cancels the order"])


@pytest.mark.parametrize(
    ("question", "text", "leaks"),
    [
        (LEAKY, "When the card is *charged twice*, who is told?", True),
        (LEAKY, f"{PHRASE}, or the bank refuses the payment. Who is told?", False),
        (LEAKY, "When the card is charged, who is told?", False),
        (predict(answer=503), "After a 503, who is told?", True),
        (predict(answer=503), "After 5030 calls, who is told?", False),
        (predict(answer="GatewayTimeout"), "Who catches `GatewayTimeout`?", True),
        (predict(answer=3), "After 3 days, who is told?", False),
        (predict(answer="None"), "If it is None, who is told?", False),
        (predict(answer=45, prompt="The limit is 45. What is sent?"), "Is 45 enough?", False),
    ],
)
def test_a_key_that_stands_in_another_question_or_the_tour_is_warned_of(question, text, leaks):
    mine, other = read(question, predict(prompt=text))
    for rule, warnings in [
        ("key-in-question", lint([mine, other])),
        ("key-in-question", lint([mine], beside=[other])),
        ("key-in-question", lint([other], beside=[mine])),
        ("key-in-tour", lint([mine], tour=text)),
    ]:
        assert [(each.question, each.rule) for each in warnings] == [("q1", rule)] * leaks
    waived = mine.model_copy(update={"allow": ("key-in-question", "key-in-tour")})
    assert lint([waived, other], tour=text) == []
