"""Code that moves, whole or into a helper."""

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import make_change

A_TEST = {"tests/test_other.py": ("", "def test_other():\n    assert other()\n")}
KEPT = "".join(f"def _kept{number}():\n    return stay({number})\n" for number in range(9))
RISKY = """\
def save(order, folder):
    record = serialise(order, timeout=30)
    target = folder / order.reference
    try:
        target.write_text(record)
    except OSError:
        pass
    notify_everyone(order.customer, target)
    return subprocess.run(["sync", target])
"""


def moved(arrives_as):
    return make_change(
        {"a.py": (RISKY + KEPT, KEPT), "b.py": ("go()\n", f"go()\n{arrives_as}"), **A_TEST}
    )


def test_code_that_only_moved_is_no_lead_even_for_one_file_alone():
    change = moved(RISKY)
    assert [find_leads(change, {file.path}) for file in change.files] == [[], [], []]
    assert find_leads(change) == []


def said(change):
    return [(lead.line, lead.summary) for lead in find_leads(change) if lead.rule == "edited-move"]


def test_each_edit_on_the_way_is_a_lead_that_says_what_differs():
    edited = RISKY.replace("order.reference", "order.customer").replace("everyone", "nobody")
    assert said(moved(edited)) == [
        (4, "Edited while it moved: reference → customer"),
        (9, "Edited while it moved: notify_everyone → notify_nobody"),
    ]


def test_another_edit_in_the_same_place_is_another_lead():
    leads = (find_leads(moved(RISKY.replace("reference", name))) for name in ("owner", "parent"))
    assert len({lead.key for (lead,) in leads}) == 2


def test_white_space_that_has_a_meaning_is_an_edit():
    looped = RISKY.replace("    notify_everyone", "        notify_everyone")
    assert said(moved(looped)) == [(9, "Edited while it moved: the white space differs")]
    assert said(moved(RISKY.replace('"sync"', '"sync "'))) == [
        (10, 'Edited while it moved: "sync" → "sync "')
    ]
    wrapped = RISKY.replace("(order, timeout=30)", "(\n        order,\n        timeout=30,\n    )")
    assert said(moved(wrapped)) == []


def test_a_docstring_or_a_new_function_among_moved_ones_is_no_edit():
    documented = RISKY.replace("    record =", '    """Writes it.\n\n    Slowly."""\n    record =')
    assert said(moved(documented)) == []
    other = RISKY.replace("order", "refund").replace("save", "undo")
    between = f"{RISKY}\ndef nothing():\n    return 0\n\n{other}"
    assert said(make_change({"a.py": (f"{RISKY}\n{other}", None), "b.py": (None, between)})) == []


def test_one_edit_made_many_times_is_one_lead():
    old = "\n".join(RISKY.replace("order", name).replace("save", name) for name in "wxyz")
    change = make_change({"a.py": (old, None), "b.py": (None, old.replace("=30", "=5"))})
    assert said(change) == [(2, "Edited while it moved: 30 → 5 (4 times)")]


@pytest.mark.parametrize(
    "edit", ["(order.reference)", "order.reference[1:]", "self.order.reference"]
)
def test_the_slightest_edit_on_the_way_is_a_lead(edit):
    (lead,) = find_leads(moved(RISKY.replace("order.reference", edit)))
    assert (lead.rule, lead.line) == ("edited-move", 4)


def test_a_line_dropped_on_the_way_is_a_lead_and_a_comment_is_not():
    (lead,) = find_leads(moved(RISKY.replace("    notify_everyone(order.customer, target)\n", "")))
    assert (lead.rule, lead.line) == ("edited-move", 9)
    assert find_leads(moved(RISKY.replace("    try:", "    # It may be full.\n    try:"))) == []


def test_among_other_work_an_edit_on_the_way_is_no_lead():
    block = "".join(f"total_{n} = compute(items[{n}], rate)\n" for n in range(20))
    files = {"a.py": (block, None), "b.py": (None, block.replace("[9]", "[9:]"))}
    work = {"c.py": (None, "".join(f"step({n})\n" for n in range(90)))}
    assert [len(said(make_change(each))) for each in (files, files | work)] == [1, 0]


def test_a_check_that_moved_into_a_helper_is_no_lead():
    check = '    if {0}.total < 0:\n        raise ValueError("a negative total")\n'
    old = f"def pay(cart):\n{check.format('cart')}    send(cart)\n"
    new = f"def pay(cart):\n    _vet(cart)\n    send(cart)\n{KEPT}def _vet(c):\n{check.format('c')}"
    assert find_leads(make_change({"a.py": (old + KEPT, new), **A_TEST})) == []
    gone = find_leads(make_change({"a.py": (old, "def pay(cart):\n    send(cart)\n"), **A_TEST}))
    assert [lead.summary for lead in gone] == ["Guard removed: cart.total < 0"]


def test_an_assertion_that_moved_into_a_helper_is_no_lead():
    old = f"def test_a():\n    reply = get()\n    assert reply.code == 200\n{KEPT}"
    call = old.replace("assert reply.code == 200", "{}(reply)")
    written_here = call.format("_is_fine") + "def _is_fine(r):\n    assert r.code == 200\n"
    for new in (written_here, call.format("check_reply")):
        assert find_leads(make_change({"test_a.py": (old, new)})) == []


def test_a_name_that_changes_with_its_declaration_on_the_way_is_no_lead_unless_it_is_mixed_up():
    renamed = RISKY.replace("record", "text")
    assert find_leads(moved(renamed)) == []
    mixed = renamed.replace("target = ", "path = ").replace("target.write", "text.write")
    assert "edited-move" in [lead.rule for lead in find_leads(moved(mixed))]
