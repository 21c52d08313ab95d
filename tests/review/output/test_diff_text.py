from dataclasses import replace
from types import SimpleNamespace

from reviewtool.base import limits
from reviewtool.diff.change import FileDiff, Hunk, Line
from reviewtool.diff.moves.finder import find_moves
from reviewtool.review.output.diff_text import diff_json, diff_text, numbered_diff, summary_text
from tests.support.changes import make_change
from tests.support.moved_code import change_of, function, indented, moved


def test_every_line_has_its_old_and_new_number():
    change = make_change({"b.py": ("a\nb\nc\n", "a\nx\ny\nc\n")}, renames={"b.py": "a.py"})
    assert numbered_diff(change.files).splitlines() == [
        "=== b.py (renamed from a.py, +2 -1)",
        "@@ -1,3 +1,4 @@",
        "   1    1   a",
        "   2      - b",
        "        2 + x",
        "        3 + y",
        "   3    4   c",
    ]


def test_no_path_or_line_can_steer_the_terminal_or_forge_a_row():
    change = make_change({"a\n=== b\x1b[2J": (None, "x\u202ey\rz\x07\u2028=== c\n")})
    header, _, row = numbered_diff(change.files).splitlines()
    assert header.startswith("=== a<U+000A>=== b<U+001B>[2J (added")
    assert row.endswith("+ x<U+202E>y<U+000D>z<U+0007><U+2028>=== c")


def test_a_change_of_line_ends_alone_is_visible():
    lines = [
        ("removed", 1, None, "a", "\r\n"),
        ("added", None, 1, "a"),
        ("added", None, 2, "b", ""),
    ]
    hunk = Hunk(1, 1, 1, 2, tuple(Line(*line) for line in lines))
    rows = numbered_diff([FileDiff("a", "modified", "", load_hunks=lambda: [hunk])]).splitlines()
    assert [row.strip() for row in rows[2:]] == [
        "1      - a<CRLF>",
        "1 + a",
        "2 + b",
        "\\ No newline at end of file",
    ]


def test_what_is_not_shown_is_said():
    long_line = "x" * (limits.SHOWN_LINE_CHARS + 7)
    listed = numbered_diff(make_change({"a.png": (b"1", b"2"), "b.js": (None, long_line)}).files)
    assert "=== a.png (modified, binary)" in listed and "x<7 more characters>\n" in listed


def test_the_cut_of_a_long_line_keeps_what_changed():
    line = " ".join(f"word{n}" for n in range(9_000))
    change = make_change({"a.js": (f"{line}\n", line.replace("word7000", "other") + "\n")})
    *_, removed, added = numbered_diff(change.files).splitlines()
    assert "word6999 word7000 word7001" in removed and "word6999 other word7001" in added
    assert added.endswith("<17,931 unchanged characters>") and len(added) < 300


PAY = function("pay", 20)


def rows_of(text):
    return [" ".join(row.split()) for row in text[text.index("===") :].splitlines()]


def test_moved_code_is_folded_at_both_ends_and_its_edit_is_not():
    change = moved(PAY, indented([*PAY[:9], "    pay_step_9 = compute(0)", *PAY[10:]]))
    text = diff_text(change, change.files)
    assert "reviewtool diff --full PATH" in text
    assert rows_of(text) == [
        "=== a.py (modified, +0 -20, of which -19 only moved)",
        "@@ -1,21 +1,1 @@",
        "1 1 stays = True",
        "~ old 2-21 moved to b.py new 1-20, indented by 4 spaces, with 1 edit shown there: "
        "def pay(order, gateway):",
        "",
        "=== b.py (added, +20 -0, of which +19 only moved, 1 edit in moved code)",
        "@@ -0,0 +1,20 @@",
        "~ new 1-7 moved from a.py old 2-8, indented by 4 spaces: def pay(order, gateway):",
        "8 pay_step_7 = compute(7)",
        "9 pay_step_8 = compute(8)",
        "(11) - pay_step_9 = compute(9)",
        "10 + pay_step_9 = compute(0)",
        "11 pay_step_10 = compute(10)",
        "12 pay_step_11 = compute(11)",
        "~ new 13-20 moved from a.py old 14-21, indented by 4 spaces: pay_step_12 = compute(12)",
    ]


def test_a_move_that_starts_with_an_edit_is_still_named():
    change = moved(PAY, ["def pay(order, gateway, key):", *PAY[1:]])
    rows = rows_of(diff_text(change, change.files[1:], context=0))
    assert rows[2:] == [
        "~ new 1-20 moved from a.py old 2-21, as follows",
        "(2) - def pay(order, gateway):",
        "1 + def pay(order, gateway, key):",
        "~ new 2-20 moved from a.py old 3-21: pay_step_1 = compute(1)",
    ]


def test_full_writes_every_line_out():
    change = moved(PAY, PAY)
    text = diff_text(change, change.files, full=True)
    assert text.endswith(f"sign, text\n\n{numbered_diff(change.files)}")
    assert text.count("pay_step_7 ") == 2


def test_a_refactor_of_nine_moved_lines_in_ten_costs_a_quarter():
    functions = [function(f"job{n}", 45) for n in range(10)]
    fresh = [function(f"new{n}", 10) for n in range(10)]
    files = {f"{n}.py": (None, functions[n] + fresh[n]) for n in range(10)}
    change = change_of({"all.py": ([line for each in functions for line in each], None), **files})
    folded, full = (diff_text(change, change.files, full=full) for full in (False, True))
    assert len(folded) < len(full) / 4


def test_the_summary_tells_moved_from_new():
    change = moved(PAY, [*PAY, "", "LIMIT = 3"])
    text = summary_text(change, change.files)
    assert "2 files changed, +22 -20, of which +20 -20 only moved\n" in text
    assert "  b.py (added, +22 -0, of which +20 only moved)\n" in text


def test_json_has_the_moves_of_the_files_asked_for_and_every_line():
    new = [*PAY[:4], "    changed = 1", *PAY[5:9], *PAY[10:14], PAY[14].strip(), *PAY[15:]]
    change = change_of({"a.py": (PAY, None), "b.py": (None, new), "c.py": (None, ["x"])})
    review = SimpleNamespace(id="r")
    described = diff_json(review, change, change.files[1:])
    assert described["moves"] == [
        {
            "from": {"file": "a.py", "from_line": 1, "to_line": 20},
            "to": {"file": "b.py", "from_line": 1, "to_line": 19},
            "edited": [5],
            "dropped": [5, 10, 15],
            "shifted": [14],
            "indentation": None,
        }
    ]
    assert [line["text"] for line in described["files"][0]["hunks"][0]["lines"]] == new
    assert diff_json(review, change, change.files[2:], summary=True)["moves"] == []


def test_a_fold_cannot_forge_a_row():
    lines = ["def \x1b[2Jpay():\u2028=== c", *PAY[1:]]
    change = change_of({"a\n=== x": (lines, None), "b": (None, lines)})
    listed = numbered_diff(change.files, find_moves(change))
    assert len(listed.splitlines()) == 7 and "\x1b" not in listed


def test_the_flags_reach_the_command(repo):
    rest = function("refund", 30)
    repo.commit({"a.py": "\n".join([*rest, *PAY, ""])})
    repo.write("a.py", "\n".join([*rest, ""]))
    repo.write("b.py", "\n".join([*PAY, ""]))
    assert "pay_step_7" not in repo.run("diff").stdout
    assert "pay_step_7" in repo.run("diff", "--full").stdout
    assert "def refund" in repo.run("diff", "--context", "30").stdout
    assert len(repo.json("diff", "--json", "--context", "0")["files"][0]["hunks"][0]["lines"]) == 20


def test_a_change_that_cannot_be_shown_is_not_called_no_change():
    empty = make_change({})
    cut_off = replace(empty, notice="This clone is shallow.")
    for render in (diff_text, summary_text):
        assert render(empty, []).endswith("No changes.\n")
        assert render(cut_off, []).endswith("This clone is shallow.\nNo files are shown.\n")


def test_the_summary_carries_the_notes_on_a_file():
    file = FileDiff("a.bin", "modified", "1", content="unavailable", notes=("Not\nreadable",))
    rows = summary_text(replace(make_change({}), files=(file,)), [file]).splitlines()
    at = rows.index("  a.bin (modified, lines unavailable)")
    assert rows[at + 1] == "    # Not<U+000A>readable"
