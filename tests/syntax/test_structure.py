"""Declarations and constructs, of a whole file and of a hunk."""

import pytest

from reviewtool.syntax import structure_of
from reviewtool.syntax.fragments import hollowed
from reviewtool.syntax.structure import READ_CHARS


def everything(_):
    return True


@pytest.mark.parametrize(
    ("path", "text", "public"),
    [
        ("a.py", "def a():\n    def b(): ...\nclass _C:\n    def d(self): ...\n", "a"),
        ("a.js", "function a() {}\nfunction b() {}\nmodule.exports = { a }\n", "a"),
        ("a.ts", "export class A {\n  b() {}\n  private c() {}\n}\nclass D { e() {} }\n", "A b"),
        ("a.go", "func A() {}\nfunc b() {}\nfunc (c c) D() {}\ntype E struct{ F, g int }", "A E F"),
        ("a.rs", "pub fn a() {}\npub(crate) fn b() {}\nmod c { pub fn d() {} }\n", "a"),
        ("a.rb", "class A\n  def b; end\n  private\n  def c; end\nend\n", "A b"),
        ("A.java", "public class A { public void b() {} void c() {} }\n", "A b"),
    ],
)
def test_each_language_says_what_is_public(path, text, public):
    declared = structure_of(path, text, everything).declarations
    assert [each.name for each in declared if each.is_public] == public.split()


def test_parameters_say_how_they_are_passed():
    text = "def f(a, /, b: int = 1,  # why\n      *, c): ...\n"
    (function,) = structure_of("a.py", text, everything).declarations
    assert [(x.name, x.default, x.passed_by, x.lines[0]) for x in function.parameters] == [
        ("a", "", "position", 1),
        ("b", "1", "either", 1),
        ("c", "", "name", 2),
    ]


def test_a_hunk_is_mended_and_keeps_its_line_numbers():
    hunk = "    go();\n  } catch (e) {\n    return null; // fine\n  }\n  if (a) {\n"
    found = structure_of("a.js", hunk, everything, start=40, heading="function pay() {")
    (handler,) = found.constructs["handler"]
    assert (handler.lines, handler.parts["body"]) == (range(41, 44), "{ return null; }")
    assert handler.scope.name == "pay"


def test_blocks_that_are_not_wanted_are_emptied_and_so_cost_nothing():
    text = "class A:\n    def b(self):\n        one()\n    def c(self):\n        two()\n"
    assert hollowed(text, lambda lines: 5 in lines) == text.replace("        one()", "")
    long = text.replace("        one()\n", f"        {'x' * READ_CHARS}\n")
    assert structure_of("a.py", long, everything) is None
    calls = structure_of("a.py", long, lambda lines: 5 in lines).constructs["call"]
    assert [(call.text, call.lines[0]) for call in calls] == [("two()", 5)]
