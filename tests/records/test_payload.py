import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.records.answer import Grade
from reviewtool.records.comment import Comment
from reviewtool.records.payload import read_payload, validate, validate_each
from reviewtool.records.quiz import Quiz
from reviewtool.records.suggestion import Suggestion
from tests.support.growth import in_linear_time
from tests.support.payments import choice, comment, quiz, suggestion, written

values = st.recursive(
    st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(["```", "\r\n"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=6,
)
objects = st.lists(st.dictionaries(st.text(max_size=4), values, max_size=3), min_size=1, max_size=3)


@settings(max_examples=60)
@given(
    objects,
    st.sampled_from(["array", "indented", "lines"]),
    st.sampled_from(["{}", "\n{}\n\n", "```json\n{}\n```", "Here:\n~~~\n{}\n~~~\nDone."]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]),
)
@pytest.mark.slow
def test_a_payload_reads_the_same_however_it_was_sent(items, layout, wrapping, ending, encoding):
    if layout == "lines":
        text = "\n".join(json.dumps(item, ensure_ascii=False) for item in items)
    else:
        text = json.dumps(items, ensure_ascii=False, indent=2 if layout == "indented" else None)
    assert read_payload(wrapping.format(text).replace("\n", ending).encode(encoding)) == items


@settings(max_examples=200)
@given(st.integers(0, 400), st.integers(0, 6), st.binary(max_size=4))
def test_damaged_bytes_are_read_or_refused_and_never_crash(at, dropped, inserted):
    clean = json.dumps(quiz()).encode()
    damaged = clean[:at] + inserted + clean[at + dropped :]
    try:
        items = read_payload(damaged)
        quizzes, problems = validate_each(Quiz, items, "quiz")
    except BadInput as refusal:
        assert "payload" in refusal.summary.lower() or "object" in refusal.summary
    else:
        refused = {int(problem.split()[1].rstrip(":")) - 1 for problem in problems}
        assert refused == set(range(len(items))) - set(quizzes)
        for index, read in quizzes.items():
            assert read.questions[0].why == items[index]["questions"][0]["why"].strip("\n").rstrip()
            assert read.questions[0].why.encode() in damaged or b"\\" in inserted


SAMPLES = [
    (Quiz, choice()),
    (Quiz, choice(type="diagram")),
    (Quiz, written(type="code", hints=["A key"], kind="text", from_col=0, to_col=4)),
    (Comment, comment(kind="area", area={"x": 0, "y": 0, "w": 1, "h": 1}, id="a")),
    (Suggestion, suggestion(request="c1")),
    (Grade, {"met": [True], "feedback": ""}),
]


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.data(), st.none() | st.floats() | values)
@pytest.mark.slow
def test_any_value_in_any_field_is_refused_or_survives_being_stored(sample, data, value):
    model, fields = sample
    fields = {**fields, data.draw(st.sampled_from(sorted(fields))): value}
    try:
        valid = validate(model, quiz(fields) if model is Quiz else fields, "payload")
    except BadInput as refusal:
        assert refusal.problems
    else:
        assert model.model_validate(json.loads(valid.model_dump_json(exclude_unset=True))) == valid


@pytest.mark.parametrize(
    "spelling",
    [
        {"from_line": "12", "to_line": 14.0},
        {"answer": "1"},
        {"answer": "The card pays twice"},
        {"probe": "Consequence", "kind": "LINE", "side": "New", "type": "Choice"},
        {"kind": None, "type": None, "allow": None, "rubric": None, "id": None},
    ],
)
def test_a_question_means_the_same_however_it_is_spelt(spelling):
    (sent,) = read_payload(json.dumps(quiz(choice(**spelling))).encode())
    assert validate(Quiz, sent, "quiz") == validate(Quiz, quiz(), "quiz")


def test_a_null_file_means_the_whole_change():
    (sent,) = read_payload(json.dumps(quiz(choice(kind="file", file=None))).encode())
    assert validate(Quiz, sent, "quiz").questions[0].file is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b'{"a": 1,}', "stray comma"),
        (b'{"a": [1', "cut off"),
        (b"{'a': 1}", "straight double quotes"),
        (b'{\n// note\n"a": 1}', "line 2, column 1. JSON has no comments"),
        (b'{"a": "x\ny"}', "write a line break as"),
        (b'{"a": 1, "a": 2}', "'a' twice"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": "\\ud800"}', "surrogate"),
        (b'{"a": "caf\xe9"}', "Save it as UTF-8"),
        (b"```\n{}\n```\n```\n{}\n```", "one code fence"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_payload(data)


@pytest.mark.parametrize(
    ("question", "problem"),
    [
        (choice(explanation="x"), "explanation: is not a field; did you mean why"),
        (choice(qoute="x"), "did you mean quote"),
        (choice(rubric=["x"]), 'set "type": "open"'),
        (choice(type="essay"), "type must be one of choice, true-false"),
        (choice(options=["a"]), "2 to 8 options"),
        (choice(options=list("abcdefghi")), "2 to 8 options"),
        (choice(options=["a", " a"]), "are the same"),
        (choice(answer="B"), "index from 0 to 2"),
        (choice(answer=True), "index from 0 to 2"),
        (choice(options=[1, 2, 3], answer=2), "could be an index or the option 2"),
        (written(type="true-false", answer=0), "must be true or false"),
        (choice(from_line=None, to_line=None), "give from_line or a quote"),
        (choice(from_line=0), "from_line: must be greater"),
        (choice(to_line=3), "3 comes before from_line 12"),
        (choice(kind="area"), "kind area needs"),
        (choice(file=None), "name the file"),
        (choice(prompt="x" * (limits.PROSE_CHARS + 1)), "prompt: .*at most 50000 characters"),
    ],
)
def test_a_bad_question_is_refused_with_its_way_out(question, problem):
    with pytest.raises(BadInput, match=f"question 1: .*{problem}"):
        validate(Quiz, quiz(question), "quiz")


@pytest.mark.parametrize(
    ("make", "size", "cause"),
    [
        (lambda n: " " * n, limits.PAYLOAD_BYTES + 1, "over 2,000,000 bytes"),
        (lambda n: "[" * n, 1_000_000, "nests more than 20"),
        (lambda n: "[" * n + "]" * n, 30, "nests more than 20"),
        (lambda n: "9" * n, 1_000_000, "number too long"),
        (lambda n: "```" + " " * n + "!", 1_000_000, "not JSON"),
        (lambda n: "{}\n" * n, 100_000, "Send 1 to 1,000"),
        (lambda n: json.dumps({"questions": [{}] * n}), 100_000, "1 to 100 questions"),
        (lambda n: json.dumps({f"field{i}": 0 for i in range(n)}), 100_000, "and 99,001 more"),
    ],
)
@pytest.mark.slow
def test_input_past_a_limit_is_refused_quickly(make, size, cause):
    def problems(size):
        try:
            return validate_each(Quiz, read_payload(make(size).encode()), "quiz")[1]
        except BadInput as refusal:
            return [str(refusal)]

    assert cause in "\n".join(in_linear_time(problems, size))
