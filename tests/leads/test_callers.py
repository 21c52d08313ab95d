"""The calls that a changed signature leaves behind."""

import pytest

from reviewtool.leads import find_leads
from tests.sources.changes import change_of
from tests.support.changes import make_change

PAY = {"pay.py": ("def charge(card): ...\n", "def charge(card, key): ...\n")}
CHANGED = "Signature changed: charge gains key"
FAR = "step()\n" * 9


def said(change):
    return [lead.summary for lead in find_leads(change) if lead.rule != "untested"]


def test_only_calls_that_the_change_left_alone_are_named():
    edited = {
        "cart.py": (f"charge(\n  a,\n)\n{FAR}charge(b)\n", f"charge(\n  a, k\n)\n{FAR}charge(b)\n")
    }
    unchanged = {
        "a_test.py": "charge(c)\n",
        "jobs/cron.py": "from pay import charge\n# charge(a)\nlog('charge(a)')\npay.charge(a)\n",
        "notes.md": "charge(a)\n",
        "web.js": "charge(a)\n",
    }
    change = make_change(PAY | edited, unchanged=unchanged)
    assert said(change) == [f"{CHANGED}; untouched callers: cart.py:13, cron.py:4 and 1 more"]


@pytest.mark.parametrize(
    "unchanged",
    [
        {"a.py": "charge(a)\n", "battery.py": "def charge(volts): ...\n"},
        {f"a{number}.py": "charge(a)\n" for number in range(31)},
    ],
    ids=["namesake", "common"],
)
def test_a_name_that_could_mean_something_else_names_no_callers(unchanged):
    assert said(make_change(PAY, unchanged=unchanged)) == [CHANGED]


def test_a_method_with_a_plain_name_is_looked_for_only_where_its_class_is():
    old = "class Cart:\n    def get(self, a): ...\n"
    unchanged = {"a.py": "options.get(a)\n", "b.py": "Cart().get(a)\n"}
    change = make_change({"cart.py": (old, old.replace("a)", "a, b)"))}, unchanged=unchanged)
    assert said(change) == ["Signature changed: get gains b; untouched callers: b.py:1"]


def test_a_renamed_function_is_looked_for_by_its_old_name():
    files = {"pay.go": ("func Pay() {\n\tsend()\n}\n", "func Charge() {\n\tsend()\n}\n")}
    change = make_change(files, unchanged={"cart.go": "func a() { Pay() }\n"})
    assert said(change) == ["Export renamed: Pay → Charge; untouched callers: cart.go:1"]


def test_callers_are_read_as_reviewed_and_do_not_change_the_key(repo):
    repo.commit({"pay.py": PAY["pay.py"][0], "cron.py": "charge(a)\n"})
    commit = repo.commit({"pay.py": PAY["pay.py"][1]})
    repo.write("cron.py", "\n\ncharge(a, key)\n")
    change = change_of(repo, commit=commit)
    assert said(change) == [f"{CHANGED}; untouched callers: cron.py:1"]
    assert find_leads(change)[-1].key == find_leads(make_change(PAY))[-1].key


def test_an_overloaded_method_names_no_callers():
    code = (
        "public class A {{\n  public void charge() {{}}\n  public void charge(int a{}) {{}}\n}}\n"
    )
    files = {"A.java": (code.format(""), code.format(", int key"))}
    unchanged = {"B.java": "class B {\n  void f() { new A().charge(); }\n}\n"}
    assert said(make_change(files, unchanged=unchanged)) == [CHANGED]
