from dataclasses import replace
from hashlib import sha256

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground, ground_whole_lines
from reviewtool.anchors.paths import path_spellings, resolve_path
from reviewtool.diff.change import UNKNOWN_LINE
from tests.support.changes import ROOT, make_change

TAIL = "".join(f"step_{n}()\n" for n in range(6, 21))
OLD = f"def charge(order):\n    return submit(order)\n\n\n{TAIL}"
NEW = f"def charge(order):\n    for _ in range(3):\n        submit(order, key=key)\n\n\n{TAIL}"
GAP = f"{UNKNOWN_LINE}\n" * 5
AREA = {"x": 0, "y": 0, "w": 0.5, "h": 0.5}
CHANGE = make_change(
    {
        "pay.py": (OLD, NEW),
        "added.py": (None, "x = 1\n"),
        "gone.py": ("y = 2\n", None),
        "after.py": ("one\ntwo\n", "one\nthree\n"),
        "patched.py": (f"{GAP}a\n{GAP}c\n", f"{GAP}b\n{GAP}c\n"),
        "logo.png": (b"old", b"new"),
        "gone.png": (b"old", None),
        "café.py": (None, "z\n"),
    },
    renames={"after.py": "before.py"},
    unchanged={"README.md": "text\n", "docs/a.md": "text\n", "b/pay.py": "text\n"},
)


def stamp(picked=False, **fields):
    return ground(Anchor(**{"file": "pay.py", **fields}), CHANGE, picked=picked).stamp


def lines(found):
    assert found.grounding == "ok", found.reason
    return found.from_line, found.to_line, found.repaired


def test_a_grounded_range_comes_with_the_text_to_save():
    grounded = ground(Anchor(file="pay.py", from_line=2, to_line=3), CHANGE)
    assert lines(grounded.stamp) == (2, 3, False)
    assert grounded.snapshot.encode() == NEW.encode()
    assert grounded.stamp.snapshot == grounded.snapshot.digest


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"from_line": 6, "to_line": 12}, (6, 12, False)),
        ({"from_line": 15, "picked": True}, (15, 15, False)),
        ({"from_line": 15, "quote": "step_15"}, (15, 15, False)),
        ({"from_line": 1, "to_line": 4, "quote": "order,key = key"}, (1, 4, False)),
        ({"from_line": 2, "side": "old", "quote": "return submit"}, (2, 2, False)),
        ({"quote": "range(3): submit("}, (2, 3, False)),
        ({"quote": "key"}, (3, 3, False)),
        ({"from_line": 9, "quote": "key=key"}, (3, 3, True)),
        ({"from_line": 900, "to_line": 905, "quote": "key=key"}, (3, 3, True)),
        ({"from_line": 2, "quote": "range(3):\nsubmit"}, (2, 3, True)),
        ({"quote": "-  return submit(order)\n+  for _ in range(3):"}, (2, 2, False)),
        ({"quote": "-return submit(order)", "side": "old"}, (2, 2, False)),
        ({"file": "patched.py", "from_line": 6}, (6, 6, False)),
        ({"file": "gone.py", "from_line": 1, "side": "old"}, (1, 1, False)),
    ],
)
def test_a_true_claim_is_ok(fields, expected):
    assert lines(stamp(**fields)) == expected


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"from_line": 210, "to_line": 214}, "Cites lines 210–214, but this file has 20 lines."),
        ({"from_line": 2, "to_line": 21}, "this file has 20 lines"),
        ({"from_line": 21, "picked": True}, "this file has 20 lines"),
        ({"from_line": 20, "side": "old"}, "old side of this file has 19 lines"),
        ({"from_line": 7}, "away from every change"),
        ({"from_line": 2, "quote": "made up"}, "not at line 2, nor anywhere else"),
        ({"from_line": 2, "quote": "order"}, "more than once (lines 1 and 3)"),
        ({"quote": "step_"}, "more than once"),
        ({"quote": "return submit"}, "nowhere in the new side"),
        ({"quote": "+ key"}, "nowhere"),
        ({"file": "README.md", "from_line": 1}, "not in this change"),
        ({"file": "nowhere.py", "from_line": 1}, "does not exist"),
        ({"file": "nowhere.py", "kind": "file"}, "does not exist"),
        ({"file": "../pay.py", "kind": "file"}, "outside the project"),
        ({"file": "added.py", "from_line": 1, "side": "old"}, "this file was added"),
        ({"file": "gone.py", "from_line": 1}, "this file was deleted"),
        ({"file": "logo.png", "from_line": 1}, "is binary"),
        ({"file": "patched.py", "from_line": 6, "to_line": 12}, "patch does not show"),
        ({"file": "patched.py", "from_line": 13}, "patch does not show"),
        ({"file": "patched.py", "quote": "b c"}, "nowhere in what the patch shows"),
        ({"kind": "area", "area": AREA}, "not an image"),
        ({"kind": "text", "from_line": 1, "from_col": 4, "to_col": 19}, "has 18 characters"),
    ],
)
def test_a_false_claim_is_ungrounded_with_its_reason(fields, reason):
    found = stamp(**fields)
    assert found.grounding == "ungrounded"
    assert reason in found.reason


def test_lines_of_a_file_that_is_too_large_are_ungrounded():
    huge = replace(CHANGE.by_path["pay.py"], content="too-large", load_hunks=tuple)
    found = ground(Anchor(file="pay.py", from_line=1), replace(CHANGE, files=(huge,))).stamp
    assert found.reason == "Cites lines, but this file is too large to show."


def test_the_line_of_a_submodule_can_be_picked():
    module = replace(CHANGE.by_path["added.py"], content="submodule")
    anchor = Anchor(file="added.py", from_line=1)
    assert lines(ground(anchor, replace(CHANGE, files=(module,)), picked=True).stamp)[0] == 1


@pytest.mark.parametrize("path", [None, "pay.py", "gone.py", "README.md", "docs"])
def test_a_claim_about_no_lines_is_absent(path):
    found = stamp(kind="file", file=path)
    assert (found.grounding, found.file, found.reason) == ("absent", path, None)


def test_a_region_is_absent_and_belongs_to_no_file():
    found = stamp(kind="region", area=AREA, url="/checkout")
    assert (found.grounding, found.file, found.url) == ("absent", None, "/checkout")


def test_a_region_keeps_its_element_and_no_other_kind_takes_text():
    found = stamp(kind="region", selector="#pay", text="Pay", viewport={"width": 390, "height": 7})
    assert (found.selector, found.text, found.viewport.width) == ("#pay", "Pay", 390)
    with pytest.raises(ValueError, match="did you mean body"):
        Anchor(kind="file", text="Why?")


@pytest.mark.parametrize(("path", "side"), [("logo.png", "new"), ("gone.png", "old")])
def test_an_area_remembers_the_bytes_of_its_image(path, side):
    grounded = ground(Anchor(kind="area", file=path, area=AREA), CHANGE)
    assert (grounded.stamp.grounding, grounded.stamp.side) == ("ok", side)
    assert grounded.snapshot == side.encode()
    assert grounded.stamp.snapshot == sha256(side.encode()).hexdigest()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"from_line": 1, "from_col": 4, "to_col": 10}, (1, 4, 1, 10, False)),
        ({"from_line": 1}, (1, 0, 1, 18, False)),
        ({"quote": "order,key"}, (3, 15, 3, 25, False)),
        ({"quote": "(3): submit"}, (2, 18, 3, 14, False)),
        ({"from_line": 3, "from_col": 26, "to_col": 29, "quote": "key"}, (3, 26, 3, 29, False)),
        ({"from_line": 1, "from_col": 0, "to_col": 3, "quote": "charge"}, (1, 4, 1, 10, True)),
        ({"from_line": 9, "from_col": 0, "to_col": 3, "quote": "charge"}, (1, 4, 1, 10, True)),
    ],
)
def test_a_text_anchor_gets_columns_that_agree_with_its_quote(fields, expected):
    found = stamp(kind="text", **fields)
    assert found.grounding == "ok"
    assert (found.from_line, found.from_col, found.to_line, found.to_col) == expected[:4]
    assert found.repaired == expected[4]


def test_a_renamed_file_answers_to_its_old_name():
    found = stamp(file="before.py", side="old", quote="two")
    assert (found.grounding, found.file, found.base_file) == ("ok", "after.py", "before.py")


def suggested(original, from_line=None, to_line=None):
    anchor = Anchor(file="pay.py", quote="-", from_line=from_line, to_line=to_line)
    return ground_whole_lines(anchor, original, CHANGE).stamp


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["step_15()\nstep_16()\n", 15], (15, 16, False)),
        (["step_15()\r\nstep_16()\r\n"], (15, 16, False)),
        (["step_15()\nstep_16()", 15, 18], (15, 16, True)),
        (["step_15()", 3], (15, 15, True)),
        (["\n\nstep_6()", 4], (4, 6, False)),
        (["\n", 5], (5, 5, False)),
    ],
)
def test_an_original_grounds_on_the_whole_lines_that_it_repeats(arguments, expected):
    assert lines(suggested(*arguments)) == expected


@pytest.mark.parametrize(
    ("original", "reason"),
    [
        ("range(3)", "only part of line 2"),
        ("for _ in range(3):", "indentation"),
        ("+    for _ in range(3):", "diff signs"),
        ("\n", "more than once"),
        ("made up", "nor anywhere else"),
    ],
)
def test_an_original_that_would_damage_the_file_is_ungrounded(original, reason):
    found = suggested(original, 2)
    assert found.grounding == "ungrounded"
    assert reason in found.reason


@pytest.mark.parametrize(
    ("cited", "path"),
    [
        ("./pay.py", "pay.py"),
        (f"{ROOT}/docs/../pay.py", "pay.py"),
        ("a/pay.py", "pay.py"),
        ("b/pay.py", "b/pay.py"),
        (".\\docs\\a.md", "docs/a.md"),
        ("docs/", "docs"),
        ("cafe\u0301.py", "café.py"),
        ("nowhere.py", "nowhere.py"),
    ],
)
def test_a_path_resolves_however_it_is_spelled(cited, path):
    assert resolve_path(cited, CHANGE) == path


@pytest.mark.parametrize(
    "cited",
    ["..", "../x", "..\\x", "a/../../x", "/x", "/project2/x", "/project/../x", "C:\\x", "a\0b"],
)
def test_nothing_outside_the_root_has_a_spelling(cited):
    assert path_spellings(cited, [ROOT]) == []


def test_the_literal_spelling_comes_first():
    assert path_spellings("b/x\\y", [ROOT]) == ["b/x\\y", "b/x/y", "x\\y", "x/y"]
