from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from reviewtool.records.question import ChoiceQuestion
from reviewtool.records.reference import LEAK_CHARS, without_reference
from reviewtool.records.shuffle import option_order
from tests.support.payments import PAYMENT, REFERENCE, choice


def question(count=4, **fields):
    return ChoiceQuestion(**choice(file=PAYMENT, options=list("abcdefgh")[:count], **fields))


@given(st.integers(2, 8), st.integers(1, 5), st.integers(1, 5))
def test_the_order_is_stable_blind_to_the_key_and_new_on_a_retake(count, revision, attempt):
    order = option_order(question(count, answer=0), "z1:q1", revision, attempt)
    assert sorted(order) == list(range(count))
    assert order == option_order(question(count, answer=1), "z1:q1", revision, attempt)
    assert order != option_order(question(count), "z1:q1", revision, attempt + 1)


def test_an_authors_habit_of_putting_the_key_first_does_not_show():
    places = Counter(option_order(question(), f"z1:q{n}", 1, 1).index(0) for n in range(1000))
    assert all(200 < places[place] < 300 for place in range(4))


@given(st.integers(0, len(REFERENCE)), st.integers(0, len(REFERENCE)), st.text(max_size=5))
def test_no_thirty_characters_of_the_reference_are_left_in_feedback(start, end, around):
    cleaned = without_reference(around + REFERENCE[start:end] + around, REFERENCE)
    runs = [cleaned[at : at + LEAK_CHARS] for at in range(len(cleaned) - LEAK_CHARS + 1)]
    assert not any(run in REFERENCE for run in runs)


def test_indenting_the_reference_differently_does_not_let_it_through():
    assert without_reference(REFERENCE.replace("\n", "\n\t").replace(" ", "  "), REFERENCE) == "[…]"


def test_a_short_quote_of_the_reference_is_kept():
    feedback = f"<{REFERENCE[: LEAK_CHARS - 1]}>"
    assert without_reference(feedback, REFERENCE) == feedback
