from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtool.diff.change import Line
from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.moves.folds import Fold, MovedRow
from reviewtool.diff.moves.move import LineRange
from reviewtool.diff.outline import Gap, outline
from tests.support.moved_code import change_of, function, indented, moved, refactors

PAY = function("pay", 400)
BUGGY = [*PAY[:199], "    pay_step_199 = compute(0)", *PAY[200:]]


def parts_of(change, path, opened=()):
    file = change.by_path[path]
    return outline(file.hunks, change.text(file, "new"), opened, find_moves(change), path)


def sketch(change, path, opened=()):
    def short(each):
        if isinstance(each, Fold):
            return each.first, each.last
        if isinstance(each, MovedRow):
            return f"{'origin' if each.is_origin else each.line.kind} {each.number}"
        return each.text

    return [short(each) for part in parts_of(change, path, opened) for each in part]


def test_one_edit_in_a_long_move_is_open_in_the_first_part():
    change = moved(PAY, BUGGY)
    assert sketch(change, "a.py") == ["stays = True", (2, 401)]
    assert sketch(change, "b.py") == [
        (1, 197),
        *("context 198", "context 199", "origin 201", "added 200", "context 201", "context 202"),
        (203, 400),
    ]
    (part,) = parts_of(change, "b.py")
    assert (part[0].other, part[-1].other) == (
        LineRange("a.py", 2, 198),
        LineRange("a.py", 204, 401),
    )
    assert (part[0].heading, part[3].file) == ("def pay(order, gateway):", "a.py")


def test_a_fold_opens_by_the_numbers_of_its_own_side():
    change = moved(PAY, BUGGY)
    opened = [("old", 200, 201), ("new", 50, 50)]
    assert sketch(change, "a.py", opened)[1:] == [
        (2, 199),
        "context 200",
        "removed 201",
        (202, 401),
    ]
    assert sketch(change, "b.py", opened)[:3] == [(1, 49), "context 50", (51, 197)]
    assert parts_of(change, "a.py", opened)[0][-1].other == LineRange("b.py", 201, 400)


def test_a_new_blank_line_is_shown_without_context():
    change = moved(PAY, [*PAY[:9], "", *PAY[9:]])
    assert sketch(change, "b.py") == [(1, 9), "added 10", (11, 401)]


def test_a_block_wrapped_in_place_is_one_fold_across_the_blank_lines_that_the_diff_kept():
    old = [*PAY[:9], "", *PAY[9:19]]
    assert sketch(change_of({"a.py": (old, ["if ready:", *indented(old)])}), "a.py") == [
        (1, 20),
        "if ready:",
        *("context 2", "context 3", (4, 19), "context 20", "context 21"),
    ]


ranges = st.tuples(st.sampled_from(["old", "new"]), st.integers(-2, 90), st.integers(-2, 90))


@settings(max_examples=150)
@given(refactors(), st.lists(ranges, max_size=3))
def test_every_line_is_there_once_and_whatever_is_folded_is_unchanged(monkeypatch, files, opened):
    monkeypatch.setattr("reviewtool.diff.outline.PART_ROWS", 6)
    change = change_of(files)
    shown_origins, hidden_sources = set(), set()
    for path, (old, new) in files.items():
        parts, texts = parts_of(change, path, opened), {"old": old, "new": new}
        at = {"old": 0, "new": 0}
        for each in (each for part in parts for each in part):
            if isinstance(each, Gap):
                at = {side: number + each.size for side, number in at.items()}
            elif isinstance(each, Fold):
                assert each.first == at[each.side] + 1
                at[each.side] = each.last
                for side, first, last in opened:
                    assert side != each.side or max(first, each.first) > min(last, each.last)
                if each.side == "old":
                    hidden_sources |= {(path, n) for n in range(each.first, each.last + 1)}
                    continue
                source = files[each.other.file][0][each.other.first - 1 : each.other.last]
                for before, after in zip(source, new[each.first - 1 : each.last], strict=True):
                    lost, gained = each.move.shift.lost, each.move.shift.gained
                    assert after == gained + before[len(lost) :] or not (before + after).strip()
                shown_origins |= {
                    (each.other.file, n) for n in range(each.other.first, each.other.last + 1)
                }
            else:
                line = each if isinstance(each, Line) else each.line
                for side in ("old", "new"):
                    if line.number(side):
                        at[side] += 1
                        assert (line.number(side), line.text) == (
                            at[side],
                            texts[side][at[side] - 1],
                        )
                if isinstance(each, MovedRow) and not line.old and line.kind != "added":
                    number = (
                        each.number if each.is_origin else each.move.opposite("new", each.number)
                    )
                    source = files[each.move.source.file][0]
                    assert line.text.strip() == source[number - 1].strip()
                    shown_origins.add((each.move.source.file, number))
        assert at == {"old": len(old), "new": len(new)}
        assert len(parts) == len(parts_of(change, path))
    assert hidden_sources <= shown_origins
