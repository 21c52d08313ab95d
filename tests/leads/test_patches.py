"""A patch shows only hunks, which begin and end anywhere."""

import pytest

from reviewtool.leads import find_leads
from tests.leads.test_manifests import as_a_patch
from tests.support.changes import make_change

# STEPS stands for enough lines to put what is beyond them out of sight.
CASES = [
    (
        "a.py",
        "def f():\n    try:\n        STEPS\n    except OSError:\n        {}\n    STEPS",
        "raise",
        "return 0",
        "error-swallowed",
    ),
    (
        "a.js",
        "function f() {{\n  try {{\n    STEPS\n  }} catch (e) {{\n    {}\n  }}\n  STEPS\n}}",
        "throw e",
        "return null",
        "error-swallowed",
    ),
    (
        "a.test.js",
        "it('a', () => {{\n  STEPS\n  expect(a).toBe({})\n}})\nit('b', () => {{\n  STEPS\n}})",
        "1",
        "2",
        "assertion-changed",
    ),
    (
        "a.go",
        "func f() {{\n\tSTEPS\n\tif err != nil {{\n\t\treturn {}\n\t}}\n\tSTEPS\n}}",
        "err",
        "nil",
        "error-swallowed",
    ),
    (
        "a.rb",
        "class A\n  def f\n    STEPS\n  rescue IOError\n"
        "    {}\n  end\n  def g\n    STEPS\n  end\nend",
        "raise",
        "false",
        "error-swallowed",
    ),
    (
        "A.java",
        "public class A {{\n  void f() {{\n    STEPS\n"
        "  }}\n  static final int MOST = {};\n  void g() {{\n    STEPS\n  }}\n}}",
        "1",
        "2",
        "constant",
    ),
]


def with_steps(text):
    return "".join(
        f"{line.replace('STEPS', f'step{number}_{step}();')}\n"
        for number, line in enumerate(text.split("\n"))
        for step in range(6 if "STEPS" in line else 1)
    )


@pytest.mark.parametrize(("path", "template", "before", "after", "rule"), CASES)
def test_a_patch_gives_the_lead_that_the_whole_file_does(path, template, before, after, rule):
    change = make_change({path: [with_steps(template.format(each)) for each in (before, after)]})
    assert change.files[0].hunks[0].new_start > 1
    leads = find_leads(change)
    assert [lead.rule for lead in leads if lead.line] == [rule]
    (patched,) = find_leads(as_a_patch(change))
    assert (patched.rule, patched.line) == (rule, leads[0].line)
