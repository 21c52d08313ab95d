from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtool.diff.change import UNKNOWN_LINE, Line, Text
from reviewtool.diff.compare import compare, ignoring_whitespace
from reviewtool.diff.outline import PART_ROWS, Gap, outline


def numbered(count):
    return [f"line {number}" for number in range(1, count + 1)]


def edited(lines, *numbers):
    return [f"{line}!" if number in numbers else line for number, line in enumerate(lines, 1)]


def lay_out(old, new, opened=()):
    return outline(compare(old, new), Text(tuple(new)), opened)


def gaps(parts):
    return [each for part in parts for each in part if isinstance(each, Gap)]


def spans(parts):
    return [(gap.first, gap.last) for gap in gaps(parts)]


def test_unchanged_lines_are_folded_above_between_and_below_the_hunks():
    parts = lay_out(numbered(60), edited(numbered(60), 20, 40))
    assert gaps(parts) == [
        Gap(1, 16, can_open=True, is_top=True, is_end=False),
        Gap(24, 36, can_open=True, is_top=False, is_end=False),
        Gap(44, 60, can_open=True, is_top=False, is_end=True),
    ]


def test_two_lines_are_not_worth_folding_but_three_are():
    assert spans(lay_out(numbered(12), edited(numbered(12), 6))) == [(10, 12)]


def test_lines_opened_by_their_old_numbers_are_found_below_an_insertion():
    old = numbered(60)
    parts = lay_out(old, ["new", "newer", *old], [("old", 30, 31)])
    assert spans(parts) == [(6, 31), (34, 62)]
    assert Line("context", 30, 32, "line 30") in parts[0]


def test_what_a_patch_does_not_show_cannot_be_opened():
    old, new = numbered(30), edited(numbered(30), 20)
    known = Text((*[UNKNOWN_LINE] * 16, *new[16:23]), complete=False)
    parts = outline(compare(old, new), known, [("new", 1, 30)])
    assert gaps(parts) == [Gap(1, 16, can_open=False, is_top=True, is_end=False)]


def test_a_deleted_file_has_no_gap_and_an_empty_one_no_part():
    (part,) = outline(compare(["a"], []), None, [("old", 1, 5)])
    assert part == [Line("removed", 1, None, "a")]
    assert lay_out([], []) == outline([], None, []) == []


def test_a_long_hunk_is_cut_into_parts():
    sizes = [len(part) for part in lay_out([], numbered(5 * PART_ROWS))]
    assert sizes == [2 * PART_ROWS, 2 * PART_ROWS, PART_ROWS]


@st.composite
def versions(draw):
    old = numbered(draw(st.integers(0, 60)))
    new = list(old)
    for _ in range(draw(st.integers(0, 5))):
        at = draw(st.integers(0, len(new)))
        cut = new[at : at + draw(st.integers(0, 4))]
        added = st.lists(st.sampled_from(["", "added", "line 1"]), max_size=4)
        new[at : at + len(cut)] = draw(st.just([f" {line}" for line in cut]) | added)
    return old, new


ranges = st.tuples(st.sampled_from(["old", "new"]), st.integers(-2, 70), st.integers(-2, 70))


@settings(max_examples=200)
@given(versions(), st.lists(ranges, max_size=3), st.integers(0, 3), st.booleans())
def test_every_line_is_shown_or_folded_once_and_opening_moves_none(
    monkeypatch, pair, opened, context, calm
):
    monkeypatch.setattr("reviewtool.diff.outline.PART_ROWS", 6)
    old, new = pair
    hunks = compare(old, new, context=context)
    hunks = ignoring_whitespace(hunks) if calm else hunks
    parts, closed = (outline(hunks, Text(tuple(new)), each) for each in (opened, []))

    # Walks down both files, which is what the numbers in the gutter promise.
    at = {"old": 0, "new": 0}
    for each in (each for part in parts for each in part):
        if isinstance(each, Gap):
            assert (each.first, each.can_open) == (at["new"] + 1, True)
            for side, first, last in opened:
                assert max(first, at[side] + 1) > min(last, at[side] + each.size)
            at = {side: number + each.size for side, number in at.items()}
            continue
        for side, lines in (("old", old), ("new", new)):
            if each.number(side):
                at[side] += 1
                assert each.number(side) == at[side]
                assert each.text.split() == lines[at[side] - 1].split()
    assert at == {"old": len(old), "new": len(new)}

    assert len(parts) == len(closed)
    for part, before in zip(parts, closed, strict=True):
        assert {each for each in before if isinstance(each, Line)} <= set(part)
