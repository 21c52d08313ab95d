"""Declarations and constructs, of a whole file and of a hunk."""

from reviewtool.syntax.fragments import without_unwanted_bodies
from reviewtool.syntax.structure import READ_CHARS, structure_of


def everything(_):
    return True


def test_a_declaration_starts_at_its_first_attribute():
    text = "// Pays.\n#[test]\n// Slow.\n#[ignore]\nfn a() {}\n"
    (function,) = structure_of("a.rs", text, everything).declarations
    assert (function.lines, function.modifiers) == (range(2, 6), "#[test] #[ignore] fn")


def test_a_hunk_is_mended_and_keeps_its_line_numbers():
    hunk = "    go();\n  } catch (e) {\n    return null; // fine\n  }\n  if (a) {\n"
    found = structure_of("a.js", hunk, everything, start=40, heading="function pay() {")
    (handler,) = found.constructs["handler"]
    assert (handler.lines, handler.parts["body"]) == (range(41, 44), "{ return null; }")
    assert [each.name for each in found.declarations] == ["pay"]


def test_blocks_that_are_not_wanted_are_emptied_and_so_cost_nothing():
    text = "class A:\n    def b(self):\n        one()\n    def c(self):\n        two()\n"
    assert without_unwanted_bodies(text, lambda lines: 5 in lines) == text.replace(
        "        one()", ""
    )
    long = text.replace("        one()\n", f"        {'x' * READ_CHARS}\n")
    assert structure_of("a.py", long, everything) is None
    calls = structure_of("a.py", long, lambda lines: 5 in lines).constructs["call"]
    assert [(call.text, call.lines[0]) for call in calls] == [("two()", 5)]
