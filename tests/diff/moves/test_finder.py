import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from msgspec import structs

from reviewtool.diff.change import Hunk
from reviewtool.diff.moves.finder import find_moves, finding_cost
from reviewtool.diff.moves.move import LineRange, Shift, Tally
from tests.support.moved_code import change_of, function, indented, moved, refactors

PAY = function("pay", 20)


def ends(change):
    return [(move.source, move.target) for move in find_moves(change)]


def with_file(change, index, **fields):
    files = list(change.files)
    files[index] = replace(files[index], version=f"{files[index].version}'", **fields)
    return replace(change, files=tuple(files))


def test_a_block_is_found_in_another_file():
    (move,) = moves = find_moves(moved(PAY, ["LIMIT = 3", *PAY]))
    assert (move.source, move.target) == (LineRange("a.py", 2, 21), LineRange("b.py", 2, 21))
    assert (move.edits, move.shift.words, move.in_place) == ((), "", False)
    assert (moves.tally("a.py"), moves.tally("b.py")) == (Tally(0, 20, 0), Tally(20, 0, 0))
    assert (moves.total, moves.tally()) == (Tally(20, 20, 0), Tally())
    assert [moves.at("b.py", "new", n) for n in (1, 2, 21, 22)] == [None, move, move, None]


def test_a_block_is_found_further_down_its_file():
    rest = function("refund", 30)
    change = change_of({"a.py": ([*PAY, *rest], [*rest, *PAY])})
    assert ends(change) == [(LineRange("a.py", 1, 20), LineRange("a.py", 31, 50))]


def test_edited_added_and_dropped_lines_are_edits_of_one_move():
    new = [*PAY[:4], "    changed = 1", *PAY[5:9], "    added = 2", *PAY[9:14], *PAY[15:]]
    (move,) = find_moves(moved(PAY, new))
    assert move.edited == (5, 10)
    assert [([line.old for line in edit.removed], edit.line) for edit in move.edits] == [
        ([6], 5),
        ([], 10),
        ([16], 16),
    ]


def test_an_edited_first_and_last_line_belong_to_the_move():
    new = ["def pay(order, gateway, key):", *PAY[1:-1], "    return finish_pay(order, key)"]
    (move,) = find_moves(moved(PAY, new))
    assert (move.target, move.edited) == (LineRange("b.py", 1, 20), (1, 20))


def test_a_block_with_every_third_line_edited_is_one_move():
    new = [f"{line} + 1" if number % 3 == 0 else line for number, line in enumerate(PAY, 1)]
    (move,) = find_moves(moved(PAY, new))
    assert move.edited == (3, 6, 9, 12, 15, 18)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("", "    ", "indented by 4 spaces"),
        ("\t", "", "unindented by 1 tab"),
        ("\t", " " * 8, "re-indented from 1 tab to 8 spaces"),
    ],
)
def test_a_new_indentation_is_said(old, new, words):
    (move,) = find_moves(moved(indented(PAY, old), indented(PAY, new)))
    assert (move.shift.words, move.edits) == (words, ())


def test_a_line_that_left_its_nesting_is_an_edit():
    (move,) = find_moves(moved(PAY, [*indented(PAY[:-1]), PAY[-1]]))
    assert (move.shift, move.shifted, move.edited) == (Shift("", "    "), (20,), ())
    assert [edit.line for edit in move.edits] == [20]


def test_a_long_stretch_with_another_shift_is_its_own_move_and_the_seam_stays_open():
    old = function("pay", 40)
    above, below = find_moves(moved(old, [*old[:20], *indented(old[20:])]))
    assert (above.target, above.shifted) == (LineRange("b.py", 1, 21), (21,))
    assert (below.target, below.shift.gained) == (LineRange("b.py", 22, 40), "    ")


def test_a_block_that_was_wrapped_where_it_stood_is_in_place():
    old = [*PAY[:10], "", *PAY[10:]]
    (move,) = find_moves(change_of({"a.py": (old, ["if ready:", *indented(old)])}))
    assert (move.target, move.in_place) == (LineRange("a.py", 2, 22), True)


def test_a_new_line_end_is_not_unchanged():
    change = moved(PAY, PAY)
    (hunk,) = change.files[1].hunks
    lines = [structs.replace(line, ending="\r\n") if line.new == 7 else line for line in hunk.lines]
    change = with_file(change, 1, load_hunks=lambda: [Hunk(0, 0, 1, 20, tuple(lines))])
    assert find_moves(change)[0].edited == (7,)


@pytest.mark.parametrize(
    "lines",
    [
        ["        }", "    }", "}", "", "end", "else", "});"] * 5,
        ["if err != nil {", "    return nil, err", "}"],
        [f"from payments.gateway import name_{n}" for n in range(9)],
        ["from payments import (", *(f"    imported_name_{n}," for n in range(9)), ")"],
        ["import {", *(f"  importedName{n}," for n in range(9)), "} from './gateway';"],
        [f'\t"example.invalid/shop/package{n}"' for n in range(9)],
        [f"use crate::payments::Name{n};" for n in range(9)],
        [f"#include <payments/header{n}.h>" for n in range(9)],
    ],
)
def test_braces_imports_and_short_runs_are_not_moves(lines):
    assert ends(moved(lines, lines)) == []


def test_code_below_an_import_list_is_code():
    lines = ["from payments import (", "    charge,", "    refund)", *PAY]
    assert len(ends(moved(lines, lines))) == 1


def test_a_copy_is_not_a_move():
    kept = change_of({"a.py": ([*PAY, "x = 1"], [*PAY, "x = 2"]), "b.py": (None, PAY)})
    assert ends(kept) == []
    assert ends(with_file(moved(PAY, PAY), 0, status="copied")) == []
    assert len(ends(moved(PAY, [*PAY, *PAY]))) == 1


def test_a_short_copy_does_not_break_up_the_block_that_it_came_from():
    assert ends(moved(PAY, [*PAY[5:10], "other = 1", *PAY])) == [
        (LineRange("a.py", 2, 21), LineRange("b.py", 7, 26))
    ]


def test_a_small_block_from_between_two_others_is_followed_too():
    first, small, last = PAY, function("void", 4), function("refund", 20)
    files = {"a.py": ([*first, *small, *last], None), "b.py": (None, [*first, *last])}
    moves = find_moves(change_of({**files, "c.py": (None, small)}))
    assert moves.total == Tally(44, 44, 0)


def test_dropped_lines_are_an_edit_though_they_also_stand_elsewhere():
    guard = ["    if not order:", "        log(order)", "        raise Refused"]
    elsewhere = [line for each in guard for line in (each, *function("other", 20))]
    files = {"a.py": ([*PAY[:9], *guard, *PAY[9:]], None), "b.py": (None, PAY)}
    (move,) = find_moves(change_of({**files, "c.py": (None, elsewhere)}))
    assert move.dropped == {10, 11, 12}


def test_files_are_read_only_when_they_could_hold_a_move_and_only_once():
    def unreadable():
        raise AssertionError("parsed")

    only_added = with_file(change_of({"new.py": (None, PAY)}), 0, load_hunks=unreadable)
    generated = with_file(moved(PAY, PAY), 0, generated=True, load_hunks=unreadable)
    assert (finding_cost(only_added), ends(only_added), ends(generated)) == (0, [], [])

    change = moved(function("once", 100), function("once", 100))
    assert finding_cost(change) == 200
    assert find_moves(change) is find_moves(change)
    assert finding_cost(change) == 0
    saved = with_file(change, 1)
    assert 100 < finding_cost(saved) < 200
    assert ends(saved) == ends(change)


REPETITIVE = {
    "same line": lambda n: (["total = total + compute(1)"] * n,) * 2,
    "edited": lambda n: (
        ["total = total + compute(1)"] * n,
        [f"other_{i}" if i % 5 == 0 else "total = total + compute(1)" for i in range(n)],
    ),
    "shuffled": lambda n: (
        [f"value = compute({i * i % 7})" for i in range(n)],
        [f"value = compute({i * i * i % 11})" for i in range(n)],
    ),
    "never enough": lambda n: ([f"x{i % 2}" for i in range(n)], ["x0", *["?"] * 15] * (n // 16)),
    "braces": lambda n: (["x", *["}"] * n], ["x", *["}"] * 9] * (n // 10)),
}


@pytest.mark.parametrize("kind", REPETITIVE)
def test_the_work_grows_no_faster_than_a_repetitive_file(kind):
    def steps(size):
        change, count = moved(*REPETITIVE[kind](size)), 0

        def trace(frame, event, argument):
            nonlocal count
            count += 1
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            find_moves(change)
        finally:
            sys.settrace(before)
        return count

    assert steps(1600) < 5 * steps(400)


@settings(max_examples=200)
@given(refactors())
def test_no_line_is_called_unchanged_when_it_is_not(files):
    taken = []
    for move in find_moves(change_of(files)):
        old, new = files[move.source.file][0], files[move.target.file][1]
        kept_old, kept_new = [], []
        for run in move.runs:
            for a, b in zip(range(run.old, run.old_end), range(run.new, run.new_end), strict=True):
                before, after = old[a - 1], new[b - 1]
                if before.strip() or after.strip():
                    assert before.startswith(move.shift.lost)
                    assert after == move.shift.gained + before.removeprefix(move.shift.lost)
                kept_old.append(a)
                kept_new.append(b)
        assert kept_old == sorted(kept_old) and kept_new == sorted(kept_new)
        dropped = [line.old for edit in move.edits for line in edit.removed]
        assert sorted(kept_old + dropped) == list(range(move.source.first, move.source.last + 1))
        rest = [*move.edited, *move.shifted]
        assert sorted(kept_new + rest) == list(range(move.target.first, move.target.last + 1))
        assert {new[n - 1].lstrip() for n in move.shifted} <= {old[n - 1].lstrip() for n in dropped}
        taken += [("old", move.source.file, n) for n in kept_old + dropped]
        taken += [("new", move.target.file, n) for n in kept_new + rest]
    assert len(taken) == len(set(taken))
