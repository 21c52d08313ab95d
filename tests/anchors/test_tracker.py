from dataclasses import replace

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.anchors.grounding import ground
from reviewtool.anchors.tracker import follow
from tests.support.changes import make_change

CHARGE = "def charge(order):\n    gateway.submit(order)\n    return None\n\n"
REFUND = "def refund(order):\n    gateway.cancel(order)\n    return None\n\n"
AUDIT = (
    "def audit(order):\n    log(order)\n    check(order)\n    notify(order)\n    return None\n\n"
)
BASE = "import gateway\n\n"
CODE = BASE + CHARGE + REFUND + AUDIT
AREA = {"x": 0, "y": 0, "w": 1, "h": 1}


def edited(code=CODE, **more):
    return make_change({"pay.py": (BASE, code)}, **more)


def position(today, first=None, **fields):
    grounded = ground(Anchor(**{"file": "pay.py", **fields}), first or edited(), picked=True)
    found = follow(grounded.stamp, today, lambda _: grounded.snapshot)
    assert found.stamp == grounded.stamp
    return found


def place(today, first=None, **fields):
    found = position(today, first, **fields)
    return found.freshness, found.file, found.from_line


def test_an_edit_below_leaves_a_card_current():
    assert place(edited(CODE + "more\n"), from_line=4) == ("current", "pay.py", 4)


def test_an_insertion_above_moves_the_whole_range():
    found = position(edited("a\nb\n" + CODE), from_line=3, to_line=4)
    assert (found.freshness, found.from_line, found.to_line) == ("moved", 5, 6)
    assert found.code == ("def charge(order):", "    gateway.submit(order)")


@pytest.mark.parametrize("new", ["gateway.submit(order) ", "x\n    gateway.submit(order)"])
def test_any_edit_inside_the_range_outdates_it_until_it_is_undone(new):
    today = edited(CODE.replace("gateway.submit(order)", new))
    found = position(today, from_line=3, to_line=4)
    assert (found.freshness, found.from_line, found.grounding) == ("outdated", 3, "ok")
    assert found.code == ("def charge(order):", "    gateway.submit(order)")
    assert place(edited(), from_line=3, to_line=4) == ("current", "pay.py", 3)


@pytest.mark.parametrize("line", [3, 4, 5])
def test_each_line_of_a_moved_function_goes_with_it(line):
    today = edited(BASE + REFUND + AUDIT + CHARGE)
    assert place(today, from_line=line) == ("moved", "pay.py", line + 10)


def test_a_line_goes_with_its_function_though_a_new_one_took_its_place():
    today = edited(BASE + "def hold():\n    return None\n\n" + REFUND + AUDIT + CHARGE)
    assert place(today, from_line=5) == ("moved", "pay.py", 18)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (CODE.replace("return None", "return 1", 1), 5),
        (CODE.replace("    return None\n", "", 1), 5),
        (BASE + REFUND + AUDIT, 5),
        (BASE + CHARGE + AUDIT, 9),
        (BASE + CHARGE + REFUND, 15),
    ],
)
def test_a_card_does_not_jump_to_a_twin_of_its_line(code, line):
    assert place(edited(code), from_line=line) == ("outdated", "pay.py", line)


def test_an_edit_to_one_of_many_equal_lines_outdates_only_that_one():
    first, today = edited("x\n" * 9), edited("x\n" * 4 + "y\n" + "x\n" * 4)
    assert [n for n in range(1, 10) if place(today, first, from_line=n)[0] != "current"] == [5]


@pytest.mark.parametrize("line", [2, 3])
def test_either_of_two_blank_lines_may_be_the_one_that_stayed(line):
    assert place(edited("a\n\nb\n"), edited("a\n\n\nb\n"), from_line=line)[2] == 2


@pytest.mark.parametrize("old", [None, "import os\n"])
@pytest.mark.parametrize("line", [3, 4, 5])
def test_a_block_is_followed_into_another_file(old, line):
    today = make_change({"pay.py": (BASE, BASE + REFUND + AUDIT), "b.py": (old, "b\n" + CHARGE)})
    assert place(today, from_line=line) == ("moved", "b.py", line - 1)


def test_a_block_is_followed_out_of_a_file_that_so_left_the_change():
    today = make_change({"b.py": (None, CHARGE)}, unchanged={"pay.py": BASE})
    assert place(today, edited(BASE + CHARGE), from_line=4) == ("moved", "b.py", 2)


@pytest.mark.parametrize(
    "files",
    [
        {"pay.py": (BASE, CODE.replace("submit", "send")), "copy.py": (None, CODE)},
        {"pay.py": (BASE, BASE + REFUND), "copy.py": (CHARGE, CHARGE + AUDIT)},
        {"pay.py": (BASE, BASE + REFUND), "b.py": (None, CHARGE), "c.py": (None, CHARGE)},
    ],
)
def test_a_copy_in_another_file_is_not_taken_for_a_move(files):
    assert place(make_change(files), from_line=4) == ("outdated", "pay.py", 4)


@pytest.mark.parametrize(("others", "removed"), [("b", 5), ("bc", 2)])
def test_imports_that_other_files_share_are_not_a_moved_block(others, removed):
    imports = [f"import {name}\n" for name in ("platform", "signal", "socket", "sys", "time")]
    files = {name: (None, "".join(imports[:2]) + AUDIT) for name in others}
    today = make_change({"pay.py": (BASE, "".join(imports[removed:]) + CHARGE), **files})
    assert place(today, edited("".join(imports) + "\n" + CHARGE), from_line=1)[0] == "outdated"


@pytest.mark.parametrize("first_name", ["pay.py", "second.py"])
@pytest.mark.parametrize("fields", [{"from_line": 1}, {"from_line": 1, "side": "old"}])
def test_a_file_is_followed_through_renames(first_name, fields):
    first = make_change({first_name: (BASE, CODE)}, renames={"second.py": "pay.py"})
    today = make_change({"third.py": (BASE, CODE)}, renames={"third.py": "pay.py"})
    assert place(today, first, file=first_name, **fields) == ("moved", "third.py", 1)


def test_a_rename_that_is_undone_is_followed_back():
    first = make_change({"second.py": (BASE, CODE)}, renames={"second.py": "pay.py"})
    assert place(edited(), first, file="second.py", from_line=5) == ("moved", "pay.py", 5)


@pytest.mark.parametrize(("fields", "line"), [({"from_line": 2}, 3), ({"kind": "file"}, None)])
def test_a_new_file_is_followed_to_its_new_name_by_content(fields, line):
    first = make_change({"pay.py": (None, CODE)})
    today = make_change({"other.py": (None, BASE), "shop.py": (None, "# Shop\n" + CODE)})
    assert place(today, first, **fields) == ("moved", "shop.py", line)


def test_a_rename_that_git_sees_as_a_deletion_is_followed():
    today = make_change({"pay.py": (BASE, None), "shop.py": (None, CODE)})
    assert place(today, from_line=1) == ("moved", "shop.py", 1)


def test_a_card_stays_when_its_new_file_is_committed():
    first, today = (
        make_change({"pay.py": (None, CODE)}),
        make_change({"pay.py": (CODE, CODE + "x")}),
    )
    assert place(today, first, from_line=4) == ("current", "pay.py", 4)


def test_the_old_side_follows_a_moved_base():
    today = make_change({"pay.py": ("import os\n" + BASE, CODE)})
    assert place(today, from_line=1, side="old") == ("moved", "pay.py", 2)


@pytest.mark.parametrize("fields", [{"from_line": 4}, {"kind": "file"}, {"from_line": 99}])
def test_a_card_whose_file_left_the_change_is_outdated(fields):
    today = make_change({"copy.py": (None, CODE)}, unchanged={"pay.py": CODE})
    assert place(today, **fields)[:2] == ("outdated", "pay.py")


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "file", "file": None},
        {"kind": "file", "file": "README.md"},
        {"kind": "region"},
        {"file": "nowhere.py", "from_line": 1},
        {"from_line": 17},
    ],
)
def test_an_edit_leaves_a_card_without_lines_as_it_was(fields):
    first, today = (edited(code, unchanged={"README.md": ""}) for code in (CODE, CODE * 2))
    found = position(today, first, **fields)
    assert (found.freshness, found.is_inline, found.code) == ("current", False, ())


def test_without_its_snapshot_a_card_holds_only_while_the_file_is_unchanged():
    stamp = ground(Anchor(file="pay.py", from_line=1), edited("lost\n")).stamp
    assert follow(stamp, edited("lost\n"), lambda _: None).code == ("lost",)
    found = follow(stamp, edited("x\nlost\n"), lambda _: None)
    assert (found.freshness, found.code) == ("outdated", ())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.png": (b"base", b"one")}, ("current", "a.png")),
        ({"a.png": (None, b"two")}, ("outdated", "a.png")),
        ({"b.png": (None, b"one")}, ("moved", "b.png")),
        ({}, ("outdated", "a.png")),
    ],
)
def test_an_area_follows_the_bytes_of_its_image(files, expected):
    first = make_change({"a.png": (None, b"one")})
    assert place(make_change(files), first, kind="area", file="a.png", area=AREA)[:2] == expected


def test_nothing_is_read_again_for_a_file_that_did_not_change():
    grounded = ground(Anchor(file="pay.py", from_line=4), edited())
    today = edited("once\n" + CODE)
    found = follow(grounded.stamp, today, lambda _: grounded.snapshot)
    assert follow(grounded.stamp, replace(today, contents=None), None) == found
