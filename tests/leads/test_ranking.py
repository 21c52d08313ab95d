"""Which of the findings that nearly any change has become leads."""

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import make_change

A_TEST = {"tests/test_other.py": ("", "def test_other():\n    assert other()\n")}
GAP = "".join(f"    step{number}()\n" for number in range(12))


def summaries(files):
    return [lead.summary for lead in find_leads(make_change(files | A_TEST))]


def guarded(name, condition):
    return f"def _{name}():\n    if {condition}:\n        raise Late\n{GAP}"


def test_one_choice_made_in_two_places_is_one_lead_and_two_choices_are_two():
    old = f"def _a():\n{GAP}def _b():\n{GAP}"
    first = guarded("a", "work_factor > 30")
    assert summaries({"a.py": (old, first + guarded("b", "maxWorkFactor > 30"))}) == [
        "Now fails if: work_factor > 30"
    ]
    assert summaries({"a.py": (old, first + guarded("b", "size > 30"))}) == [
        "Now fails if: work_factor > 30",
        "Now fails if: size > 30",
    ]


def test_many_branches_are_a_few_leads_and_crowd_out_no_certain_one():
    files = {f"m{n}.py": (f"def _f():\n{GAP}", guarded("f", f"v{n} > {n + 10}")) for n in range(30)}
    files["tests/test_a.py"] = ("def test_a(): ...", "@pytest.mark.skip\ndef test_a(): ...")
    found = summaries(files)
    assert found[-1] == "Test skipped: pytest.mark.skip"
    assert 3 < len(found) < 10


def test_a_changed_operator_stands_out_among_renames():
    body = "def _f{0}(a):\n    {1} = read{0}(a)\n    send({1})\n" + GAP
    old, new = ("".join(body.format(n, name) for n in range(9)) for name in ("x", "reply"))
    new = new.replace("read5(a)", "read5(not a)")
    assert summaries({"a.py": (old, new)}) == ["Step changed: x = read5(a) → reply = read5(not a)"]


def test_opposite_edits_in_two_files_do_not_cancel():
    code = "def _f():\n    if {}:\n        go()\n"
    files = {
        "a.py": (code.format("size < most"), code.format("size <= most")),
        "b.py": (code.format("days <= left"), code.format("days < left")),
    }
    assert summaries(files) == [
        "Condition changed: size < most → size <= most",
        "Condition changed: days <= left → days < left",
    ]


def test_a_handler_that_is_removed_is_a_lead():
    old = "def _f():\n    try:\n        go()\n    except OSError:\n        raise Late\n"
    assert summaries({"a.py": (old, "def _f():\n    go()\n")}) == ["No longer handles: OSError"]


def test_one_literal_put_for_another_keeps_its_place_beside_certain_leads():
    code = "A_A = {0}\nB_B = {0}\n" + f"def _f():\n{GAP}" + "    save('v{0}.jpeg')\n"
    found = summaries({"a.py": (code.format(1), code.format(2))})
    assert found[2:] == ["Step changed: save('v1.jpeg') → save('v2.jpeg')"]


def test_a_huge_change_gets_no_leads_for_statements(monkeypatch):
    files = {"a.py": ("def _f():\n    pay(a - 1)\n", "def _f():\n    pay(a + 1)\n")}
    assert summaries(files) == ["Step changed: pay(a - 1) → pay(a + 1)"]
    monkeypatch.setattr("reviewtool.leads.finder.CHANGED_LINES", 4)
    assert summaries(files | {"a.txt": ("", "a\n")}) == []


def test_nested_branches_that_were_joined_are_no_lead():
    old = "def _f():\n    if is_paid(a):\n        if is_sent(b):\n            go()\n"
    new = "def _f():\n    if is_paid(a) and is_sent(b):\n        go()\n"
    assert summaries({"a.py": (old, new)}) == []


def test_a_call_that_went_to_another_function_is_a_lead():
    old = f"def _send():\n    hook(request)\n{GAP}def _follow():\n{GAP}"
    new = f"def _send():\n{GAP}def _follow():\n{GAP}    hook(request)\n"
    assert summaries({"a.py": (old, new)}) == ["Order changed: hook(request) is now in _follow"]


def test_a_condition_is_read_without_the_comment_that_opens_it():
    new = "function f() {\n  if (\n    // why\n    size > 30\n  ) throw late\n}\n"
    assert summaries({"a.js": ("function f() {\n}\n", new)}) == ["Now fails if: size > 30"]


def test_an_operator_edited_in_a_crowd_of_new_code_keeps_its_place():
    crowd = "".join(guarded(f"f{n}", f"not item{n}") for n in range(40))
    code = "def _pay():\n    send(total {} fee)\n"
    found = summaries({"a.py": (code.format("-"), code.format("+")), "b.py": (None, crowd)})
    assert found == ["Step changed: send(total - fee) → send(total + fee)"]


def test_of_two_like_branches_the_one_that_the_tests_speak_of_comes_first():
    old = f"def _a():\n{GAP}"
    new = f"def _a():\n    if hurried:\n        go()\n    if archived:\n        go()\n{GAP}"
    test = ("", "def test_a():\n    assert a(archived=True)\n")
    assert summaries({"a.py": (old, new), "tests/test_a.py": test}) == ["Now branches on: archived"]


@pytest.mark.parametrize(
    ("old", "new", "is_lead"),
    [
        ("!(paid && size >= most)", "!paid || size < most", False),
        ("!(paid && size >= most)", "paid || size >= most", True),
        ("paid && size >= most", "!paid || size < most", True),
    ],
)
def test_a_condition_turned_inside_out_is_no_lead(old, new, is_lead):
    code = "function f() {{\n  if ({}) go()\n}}\n"
    files = {"a.js": (code.format(old), code.format(new))}
    assert bool(summaries(files)) == is_lead


def test_a_long_statement_is_quoted_from_near_its_edit():
    code = "def _f():\n    send(customer.address, subject_of(order), body_of(order), {})\n"
    (summary,) = summaries({"a.py": (code.format("[]"), code.format("copies(all(staff), 30)"))})
    assert summary.endswith("body_of(order), copies(all(staff), 30))")
