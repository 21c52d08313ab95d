import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewtool.diff.change import Line
from reviewtool.diff.words import changed_words

KINDS = {"-": "removed", "+": "added", " ": "context"}


def lines_of(rows):
    return [Line(KINDS[row[0]], None, None, row[1:]) for row in rows]


def marked(*rows):
    lines = lines_of(rows)
    return {i: [lines[i].text[a:b] for a, b in spans] for i, spans in changed_words(lines).items()}


def test_a_removed_line_is_paired_with_the_added_line_most_like_it():
    assert marked(
        "-    return gateway.submit(order)",
        "+    for attempt in range(RETRIES):",
        "+        with suppress(Timeout):",
        "+            return gateway.submit(order, key=uuid4())",
        "+    raise PaymentFailed(order.id)",
    ) == {3: [", key=uuid4()"]}


def test_whole_words_are_marked_on_both_sides():
    assert marked("-timeout = 30", "+timeout = 300") == {0: ["30"], 1: ["300"]}


def test_neighbouring_changed_words_make_one_mark():
    assert marked("-# retry the failed call once more", "+# retry the failed call three times") == {
        0: ["once more"],
        1: ["three times"],
    }


def test_indentation_is_marked_when_nothing_else_changed():
    assert marked("-run()", "+    run()") == {1: ["    "]}


def test_unlike_lines_are_not_marked():
    assert marked("-return gateway.submit(order)", "+for attempt in range(RETRIES):") == {}


def test_lines_are_not_paired_across_context():
    assert marked("-timeout = 30", " x", "+timeout = 60") == {}


def test_very_long_lines_are_not_marked():
    assert marked("-" + "a " * 1000 + "b", "+" + "a " * 1000 + "c") == {}


@pytest.mark.timeout(20)
def test_a_run_of_thousands_of_lines_is_paired_in_order():
    rows = [f"{sign}value_{n} = {v}" for sign, v in ("-1", "+2") for n in range(3000)]
    assert marked(*rows) == {n: ["1" if n < 3000 else "2"] for n in range(6000)}


@given(st.lists(st.tuples(st.sampled_from("-+ "), st.text("ab (é😀\t", max_size=12)).map("".join)))
def test_marks_lie_in_order_inside_changed_lines(rows):
    lines = lines_of(rows)
    for index, spans in changed_words(lines).items():
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(set(edges))
        assert edges[-1] <= len(lines[index].text)
        assert lines[index].kind != "context"
