import pytest

from reviewtool.base import limits
from reviewtool.records.lint.rules import RULE_NAMES, lint
from reviewtool.records.question import with_ids
from reviewtool.records.quiz import Quiz
from tests.support.growth import in_linear_time

QUESTION = {
    "kind": "file",
    "probe": "consequence",
    "prompt": "The reply times out after the card is charged. What happens next?",
    "options": ["The retry is ignored as a duplicate", "The card is charged a second time"],
    "answer": 1,
    "why": "Each attempt makes a new key.",
}


def warnings_of(*edits):
    quiz = Quiz.model_validate({"questions": [QUESTION | edit for edit in edits]})
    return lint(list(with_ids(quiz.questions).values()))


def options(key, *wrong, **fields):
    return {"options": [key, *wrong], "answer": 0, **fields}


def chain(nodes, kind="flowchart TD"):
    return f"{kind}\n" + " --> ".join(nodes)


def diagrams(*sources):
    return options(*sources, type="diagram")


ECHOED = "Why does each attempt reuse the idempotency token?"
# By rule: questions that break it, and near misses.
CASES = {
    "longest-option": (
        [options("It waits for a retry!", "It gives up soon", "It stops")],
        [
            options("It waits for a retry", "It gives up soon", "It stops"),
            options("Retries with backoff", "Stops", "Waits"),
            options("It gives up soon", "It waits for a retry, and then for another"),
        ],
    ),
    "all-or-none": (
        [
            options("It stops", "All of the above"),
            options("It stops", "None of these."),
            options("It stops", "Both of the above are true"),
            options("It stops", "Neither of the other options"),
        ],
        [
            options("It stops", "All of the retries fail"),
            options("It stops", "None of them"),
            options("`None`", "All above the limit"),
            options("It stops", "None of the options are parsed"),
        ],
    ),
    "near-duplicate": (
        [
            options("It stops", "The retry is ignored", "the retry will be ignored."),
            options("It stops", "It doesn't retry", "It simply does not retry"),
            options("It stops", "It calls `pay()`", "It calls  `pay()`."),
            options("It stops", "It raises `KeyError`", "It raises KeyError"),
            diagrams(chain("AB"), chain("BA"), "flowchart TD; B-->A"),
        ],
        [
            options("When n < limit", "When n <= limit"),
            options("After 3 attempts", "After 4 attempts"),
            options("It is retried", "It is not retried"),
            options("Saves, then sends", "Sends, then saves"),
            options("It returns `True`", "It returns `true`"),
            options("It returns a", "It returns b", "It returns"),
            options("It logs 'a b'", "It logs 'A b'", 'It logs "a  b"', 'It logs "a b"'),
            options("The file is kept", "The files are kept"),
            options("None", "none"),
            options("My age 50", "My age is 50"),
            options("k = 2 + 3j", "k = 2 + 3J", "K = 2 + 3j"),
            options("x ** y", "x * y", "x y"),
        ],
    ),
    "echoed-words": (
        [options("The token gives idempotency", "The bank asks for a header", prompt=ECHOED)],
        [
            options("The token gives idempotency", "Idempotency needs no token", prompt=ECHOED),
            options("The token is expensive", "The bank asks for a header", prompt=ECHOED),
            options("The token gives idempotency", "Each attempt can reuse it", prompt=ECHOED),
        ],
    ),
    "absolutes": (
        [options("It may retry", "It always retries", "It never retries", "It stops")],
        [
            options("It never stops", "It always retries", "It never retries"),
            options("It may retry", "It never retries", "It stops"),
            options("It may retry", "Sets `always`", "Sets `never`"),
        ],
    ),
    "option-position": (
        [
            {"why": "Option B is what happens."},
            {"why": "The first option needs a stable key."},
            {"why": "The answer is **B**, as the key is new."},
            {"why": "Options 1 and 3 need a stable key."},
            {"why": "The second is wrong."},
            {"prompt": "Is it (a) or, as in choice (b), worse?"},
            options("It stops", "It waits", "Both A and B"),
            options("A) It stops", "B) It waits"),
            diagrams(chain("AB"), chain("BA")) | {"why": "The second diagram is backwards."},
        ],
        [
            {"why": "The first attempt makes a key, and the last option wins in the parser."},
            {"why": "It is an option a caller passes; the answer is 3."},
            {"why": "The server answers 404, and `option B` is a flag."},
            {"why": "The first answer is kept. The answer is a new key."},
            options("A and B", "B and C", prompt="Workers A, B and C start. Which finish?"),
            diagrams(chain("AB"), chain("BA")),
        ],
    ),
    "unlike-diagrams": (
        [
            diagrams(chain("AB"), "sequenceDiagram\nA->>B: go"),
            diagrams(chain("ABCDEFG"), chain("ABC"), chain("ACB")),
            diagrams(chain("ABCDE"), chain("ABCDEFGH"), chain("ABCDEFHG")),
        ],
        [
            diagrams(chain("ABC"), chain("ACB", "graph LR")),
            diagrams(chain("ABCD"), chain("AB")),
        ],
    ),
    "unknown-rule": ([{"allow": ["longest"]}], [{"allow": ["Longest_Option"]}]),
}
FAULTS = [(rule, edit) for rule, (faults, _) in CASES.items() for edit in faults]
NEAR_MISSES = [edit for _, near_misses in CASES.values() for edit in near_misses]
LONGEST = options("It retries", "It stops", "It waits", "It fails")
SHORTEST = options("It ends", "It stops", "It retries", "It fails")
NEITHER = options("It stops", "It ends", "It retries", "It waits")


def test_a_fair_question_passes_clean():
    assert warnings_of({}) == []


def test_every_rule_has_a_case():
    assert {*CASES, "length-pattern", "key-in-question", "key-in-tour"} == set(RULE_NAMES)


@pytest.mark.parametrize(("rule", "edit"), FAULTS)
def test_a_fault_is_reported_by_question_and_rule_unless_allowed(rule, edit):
    assert [(found.question, found.rule) for found in warnings_of({}, edit)] == [("q2", rule)]
    assert warnings_of(edit | {"allow": [*edit.get("allow", ()), rule]}) == []


@pytest.mark.parametrize("edit", NEAR_MISSES)
def test_a_near_miss_passes(edit):
    assert warnings_of(edit) == []


@pytest.mark.parametrize(("edit", "tactic"), [(LONGEST, "longest"), (SHORTEST, "shortest")])
def test_a_quiz_that_a_length_tactic_wins_is_reported_as_a_whole(edit, tactic):
    (warning,) = warnings_of(edit, edit, NEITHER, edit, edit)
    assert (warning.question, warning.rule) == (None, "length-pattern")
    assert f"{tactic} option wins 4 of 5 questions (q1, q2, q4, q5)" in warning.message


def test_wins_that_luck_explains_pass():
    assert warnings_of(LONGEST, LONGEST) == []
    assert warnings_of(LONGEST, LONGEST, LONGEST, NEITHER, SHORTEST) == []
    assert warnings_of(*[options("It retries", "It stops")] * 4) == []
    assert warnings_of(*[options("3", "4", "5", "6")] * 9) == []


def test_a_question_that_allows_the_quiz_wide_rule_is_left_out_of_its_count():
    assert len(warnings_of(LONGEST, LONGEST, LONGEST)) == 1
    assert warnings_of(LONGEST, LONGEST, LONGEST | {"allow": ["length-pattern"]}) == []


def test_an_unknown_rule_is_answered_with_the_nearest():
    (warning,) = warnings_of({"allow": ["near-duplicates"]})
    assert 'Did you mean "near-duplicate"?' in warning.message


def test_questions_without_shuffled_options_pass():
    base = {name: QUESTION[name] for name in ("kind", "probe", "prompt")}
    base["why"] = "The first option that the agent tried was slower."
    questions = [
        base | {"type": "true-false", "answer": True},
        base | {"type": "open", "rubric": ["A new key"]},
    ]
    assert lint(Quiz.model_validate({"questions": questions}).questions) == []


@pytest.mark.parametrize("piece", ["the option ", "`"])
@pytest.mark.slow
def test_the_largest_quiz_is_linted_in_linear_time(piece):
    def warnings(count):
        text = piece * count
        edit = options(*(f"{text} x{number}" for number in range(8)), prompt=text, why=text)
        return warnings_of(*[edit] * limits.QUESTIONS_PER_QUIZ)

    most = limits.PAYLOAD_BYTES // limits.QUESTIONS_PER_QUIZ // 10 // len(piece) - 2
    assert in_linear_time(warnings, most) == []
