import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewtool.diff.change import Hunk, Line, Text
from reviewtool.diff.compare import compare, ignoring_whitespace, with_context
from reviewtool.diff.linemap import LineMap, edit_distances

texts = st.lists(st.sampled_from(["", "}", " }", "a", " a", "b", "c", "d", "e"]), max_size=30)


def applied(old, hunks):
    new, at = [], 0
    for hunk in hunks:
        start = hunk.old_start - bool(hunk.old_count)
        assert start >= at
        new += old[at:start]
        assert len(new) == hunk.new_start - bool(hunk.new_count)
        at = start
        for line in hunk.lines:
            if line.kind != "added":
                assert (line.old, line.text) == (at + 1, old[at])
                at += 1
            if line.kind != "removed":
                new.append(line.text)
                assert line.new == len(new)
        assert at == start + hunk.old_count
        assert len(new) == hunk.new_start - bool(hunk.new_count) + hunk.new_count
    return new + old[at:]


def changed(hunks):
    return [(ln.kind, ln.text) for hunk in hunks for ln in hunk.lines if ln.kind != "context"]


@given(texts, texts, st.integers(0, 4))
def test_the_hunks_turn_the_old_text_into_the_new(old, new, context):
    hunks = compare(old, new, context=context)
    assert applied(old, hunks) == new
    assert bool(hunks) == (old != new)


def test_changes_share_a_hunk_only_when_their_context_meets():
    old = [str(n) for n in range(30)]
    near = ["x" if n in ("10", "17") else n for n in old]
    far = ["x" if n in ("10", "18") else n for n in old]
    assert [(h.old_start, h.old_count) for h in compare(old, near)] == [(8, 14)]
    assert [(h.old_start, h.old_count) for h in compare(old, far)] == [(8, 7), (16, 7)]


def test_an_added_function_does_not_borrow_the_first_line_of_the_next():
    old = ["import x", "", "@test", "def b():"]
    new = ["import x", "", "@test", "def a():", "", "@test", "def b():"]
    assert [text for _, text in changed(compare(old, new))] == ["@test", "def a():", ""]


@pytest.mark.timeout(20)
@pytest.mark.parametrize("distinct_lines", [1, 2, 50, 1_000_000])
def test_scattered_edits_in_a_long_file_stay_small(distinct_lines):
    chance = random.Random(1)
    old = [str(chance.randrange(distinct_lines)) for _ in range(20_000)]
    new = old.copy()
    for _ in range(100):
        del new[chance.randrange(len(new))]
        new.insert(chance.randrange(len(new)), chance.choice(["new", old[0]]))
    hunks = compare(old, new)
    assert applied(old, hunks) == new
    assert len(changed(hunks)) <= 220


@pytest.mark.timeout(20)
def test_long_unrelated_repetitive_files_are_compared():
    chance = random.Random(1)
    old, new = (chance.choices("abc", k=20_000) for _ in range(2))
    assert applied(old, compare(old, new)) == new


@given(texts, texts)
def test_a_line_map_leads_only_to_equal_lines_in_order(old, new):
    mapping = LineMap(old, new)
    pairs = [(i, j) for i in range(len(old)) if (j := mapping.new_index(i)) is not None]
    assert all(old[i] == new[j] for i, j in pairs)
    assert [j for _, j in pairs] == sorted({j for _, j in pairs})


@given(texts, texts)
def test_edit_distances_agree_with_the_full_table(old, new):
    row = list(range(len(new) + 1))
    for line in old:
        above, row = row, [row[0] + 1]
        for j, other in enumerate(new):
            row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + (line != other)))
    assert edit_distances(old, new) == row


def test_an_indented_block_becomes_context_with_its_new_text():
    (hunk,) = ignoring_whitespace(compare(["a", "b"], ["if x:", "  a", "  b"]))
    assert hunk.lines == (
        Line("added", None, 1, "if x:"),
        Line("context", 1, 2, "  a"),
        Line("context", 2, 3, "  b"),
    )


def test_a_brace_that_was_paired_with_the_wrong_one_is_paired_again():
    old = ["if (a) {", "  x", "}", "y"]
    new = ["try {", "  if (a) {", "    x", "  }", "  y", "}"]
    assert changed(ignoring_whitespace(compare(old, new))) == [("added", "try {"), ("added", "}")]


def test_a_hunk_that_changes_only_line_endings_is_dropped():
    lines = Line("removed", 1, None, "a", "\r\n"), Line("added", None, 1, "a")
    assert ignoring_whitespace([Hunk(1, 1, 1, 1, lines)]) == []


@given(texts, texts)
def test_ignoring_white_space_keeps_every_number_of_a_hunk(old, new):
    for hunk in compare(old, new):
        for calmed in ignoring_whitespace([hunk]):
            for side in ("old", "new"):
                numbers = ([n for ln in h.lines if (n := ln.number(side))] for h in (hunk, calmed))
                assert next(numbers) == next(numbers)
            for line in calmed.lines:
                assert line.text == (new[line.new - 1] if line.new else old[line.old - 1])
                if line.kind == "context":
                    assert old[line.old - 1].strip() == line.text.strip()


@given(*[st.lists(st.sampled_from("aaabcdefg"), max_size=40)] * 2, st.integers(0, 9))
def test_hunks_can_be_given_more_context_or_less(old, new, context):
    expected = compare(old, new, context=context)
    assert with_context(compare(old, new), Text(tuple(new)), context) == expected
    assert with_context(compare(old, new), None, context) == (
        expected if context <= 3 else compare(old, new)
    )
