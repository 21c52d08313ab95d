"""What is said of a change that mostly moved code."""

from dataclasses import replace

import pytest

from reviewtool.diff.change import UNKNOWN_LINE
from reviewtool.leads import find_leads, refactor
from reviewtool.leads.refactor import refactor_of
from reviewtool.review.output.diff_text import summary_text
from tests.support.changes import make_change
from tests.support.splits import PYTHON, RUST, split

BODY = "\n".join(f"    NAME_step_{n} = compute(order, {n})" for n in range(6))


def function(name):
    return f"def {name}(order):\n{BODY}\n    return NAME_step_0\n\n".replace("NAME", name)


def method(name):
    return "".join(f"    {line}".rstrip() + "\n" for line in function(name).splitlines())


PAY, VOID, SHIP = map(function, ("pay", "void", "ship"))
REST = "".join(function(f"other_{n}") for n in range(6))


def said(files, **fields):
    found = refactor_of(make_change(files, **fields))
    lists = found and {title: [x.label for x in each] for title, each in found.lists.items()}
    return found and (found.headline, lists)


def moving(old, new, more=()):
    return {"all.py": (REST + old, None), "a.py": (None, REST + new), **dict(more)}


def test_an_intact_split_takes_one_line():
    files = {"all.py": (PAY + VOID + SHIP, SHIP), "a.py": (None, VOID + PAY)}
    assert said(files) == ("All 3 functions are unchanged", {})
    assert refactor_of(make_change(files)).outside == ""


def test_what_changed_went_missing_or_is_new_is_named_with_its_line():
    files = moving(PAY + VOID, PAY.replace("order, 3", "order, 4") + SHIP)
    change = make_change(files)
    rows = summary_text(change, change.files).split("\n\n")[2].splitlines()
    assert rows == [
        "6 of 8 functions are unchanged",
        "  Missing: void  all.py:64 (old)",
        "  Changed: pay  a.py:59",
        "  New: ship  a.py:64",
    ]
    assert "functions" not in summary_text(change, change.files[:1])


@pytest.mark.parametrize("language", [PYTHON, RUST], ids=lambda x: x.suffix)
def test_exactly_the_functions_with_a_slip_are_named(language):
    for seed in range(0, 180, 3):
        change, _, homes, slips = split(seed, language)
        found = refactor_of(change)
        assert (found.total, found.missing, found.new) == (len(homes), [], []), seed
        assert {each.label for each in found.changed} == set(slips), seed
        assert all(
            x.file == homes[x.label][0] and x.line in homes[x.label][1] for x in found.changed
        )


def test_a_method_in_another_class_is_unchanged_and_that_is_said():
    old = "class Shop:\n" + method("pay") + method("void") + method("ship")
    new = "class Base:\n" + method("pay") + method("void") + SHIP
    assert said(moving(old, new)) == (
        "All 9 functions are unchanged",
        {"Changes of class": ["2 moved from Shop to Base", "ship moved from Shop to top level"]},
    )


def test_a_function_that_moves_into_its_wrapper_is_not_missing():
    wrapper = "class Shop:\n    def pay(self, order):\n        return pay(order)\n"
    merged = "class Shop:\n" + method("pay").replace("(order)", "(self, order)")
    files = moving(PAY, "", {"shop.py": (wrapper, merged)})
    assert said(files)[1] == {"Changed": ["pay", "pay (merged)"]}
    assert not find_leads(make_change(files))
    files["shop.py"] = (wrapper, merged.replace("(order, 3)", "(order, 4)"))
    assert [x.summary for x in find_leads(make_change(files))] == ["Edited while it moved: 3 → 4"]


def test_namesakes_that_swap_their_bodies_have_both_changed():
    one, two = (method(name).replace(f"def {name}", "def run") for name in ("pay", "void"))
    classes = "class A:\n{}class B:\n{}".format
    assert said(moving(classes(one, two), classes(two, one)))[1] == {"Changed": ["A.run", "B.run"]}
    one, two = (function(name).replace(f"def {name}", "def run") for name in ("pay", "void"))
    files = moving("", "", {"x.py": (one, two), "y.py": (two, one)})
    assert said(files)[1] == {"Changed": ["run in x.py", "run in y.py"]}


def test_namesakes_are_counted_one_by_one():
    other = PAY.replace("compute", "guess")
    assert said(moving(PAY, PAY, {"b.py": (PAY, None)}))[0] == "7 of 8 functions are unchanged"
    merged = said(moving(PAY, PAY + other, {"b.py": (other, None)}))
    assert merged == ("All 8 functions are unchanged", {"Defined twice": ["pay in a.py"]})
    accessors = f"class A:\n    @property\n{method('size')}    @size.setter\n{method('size')}"
    assert said(moving(accessors, accessors)) == ("All 8 functions are unchanged", {})


def test_a_new_name_or_new_spacing_is_a_change_of_its_own_kind():
    assert said(moving(PAY, PAY.replace("def pay", "def charge")))[1] == {
        "Changed": ["pay → charge"]
    }
    reworked = PAY.replace("def pay", "def charge").replace("order, 3", "order, 4")
    assert said(moving(PAY, reworked))[1] == {"Changed": ["pay → charge"]}
    assert said(moving(PAY, PAY.replace("order, 3", "order,3"))) == (
        "6 of 7 functions are unchanged",
        {"Only reformatted": ["pay"]},
    )
    quoting = PAY.replace("order, 3", "'a b'")
    assert said(moving(quoting, quoting.replace("a b", "a  b")))[1] == {"Changed": ["pay"]}


def test_code_outside_functions_is_counted():
    change = make_change(moving("LIMIT = 3\nSTRICT = True\nSAME = 1\n", "SAME = 1\nLIMIT = 30\n"))
    assert refactor_of(change).outside == "Outside functions: 1 line new, 2 lines gone"


def test_it_names_its_languages_if_the_change_has_code_that_it_cannot_read():
    files = moving("", "", {"fast.c": ("int f() { return 1; }\n", "int f() { return 2; }\n")})
    assert said(files)[0] == "All 6 Python functions are unchanged"


@pytest.mark.parametrize(
    "more",
    [
        {"broken.py": (PAY, PAY.replace("(order):", "(order:"))},
        {"partly.py": (f"{UNKNOWN_LINE}\nx = 1\n", f"{UNKNOWN_LINE}\nx = 2\n")},
        {"binary.py": (b"\0", b"\1")},
        {"page.vue": ("<script>f()</script>\n", "<script>g()</script>\n")},
        {"tool.py": (PAY, None), "bin/tool": (None, PAY)},
        {"feature.py": (None, "".join(function(f"fresh_{n}") for n in range(13)))},
    ],
    ids=["syntax error", "patch", "unloaded", "component", "into a script", "mostly new"],
)
def test_nothing_is_said_unless_it_is_exact_and_about_most_of_the_change(more):
    assert said(moving("", ""))
    assert said(moving("", "", more)) is None


def test_nothing_is_said_of_part_of_a_change_of_data_or_past_the_limits(monkeypatch):
    assert said(moving("", ""), unread=1) is None
    table = "".join(f"SETTING_NUMBER_{n} = lookup({n})\n" for n in range(80))
    assert said(moving(table, table)) is None
    for limit in ("MOST_FILES", "MOST_LINES"):
        with monkeypatch.context() as patch:
            patch.setattr(refactor, limit, 1)
            assert said(moving("", "")) is None


def test_the_original_of_a_copy_is_not_missing():
    change = make_change(moving("", "", {"copy.py": (PAY + VOID, PAY)}))
    files = (*change.files[:2], replace(change.files[2], status="copied", old_path="kept.py"))
    found = refactor_of(replace(change, files=files))
    assert (found.total, found.missing, [x.label for x in found.new]) == (6, [], ["pay"])
