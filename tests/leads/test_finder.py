"""Leads over a whole change: order, folding, moves and cost."""

import gc
from dataclasses import replace

import pytest

from reviewtool.leads import Lead, find_leads
from reviewtool.syntax.trees import Tree
from tests.support.changes import MemoryContents, make_change
from tests.support.growth import in_linear_time

SWALLOWS = "try:\n    go()  # noqa\nexcept Exception:\n    pass\n"
REFUND = "def test_refund():\n    assert refund() == 0\n"


def summaries(files):
    return [lead.summary for lead in find_leads(make_change(files))]


def test_leads_come_in_page_order_each_with_its_place():
    gone = "".join(f"gone{number}()\n" for number in range(9))
    kept = "def test_b():\n    assert b()\n"
    change = make_change(
        {
            "tests/test_a.py": (f"{gone}{REFUND}{kept}", f"{kept}    c()\n"),
            "pay.py": ("go()\nTRIES = 3\n", f"{SWALLOWS}TRIES = 5\n"),
        }
    )
    assert find_leads(change) == [
        Lead(
            "test-deleted", "tests/test_a.py", 10, "old", "Test removed from its file: test_refund"
        ),
        Lead("check-silenced", "pay.py", 2, "new", "Check silenced: # noqa"),
        Lead("error-swallowed", "pay.py", 3, "new", "Error swallowed: except Exception: pass"),
        Lead("constant", "pay.py", 5, "new", "Constant changed: TRIES 3 → 5"),
    ]
    assert [x for file in change.files for x in find_leads(change, {file.path})] == find_leads(
        change
    )


def test_several_of_a_kind_fold_into_one_lead_unless_few_files_are_asked_for():
    assert summaries({"requirements.txt": ("", "a\nb==1\nc\n")}) == [
        "Dependency added: a, and 2 more in this file"
    ]
    change = make_change({f"{name}.py": ("", f"{name}()  # nosec") for name in "abc"})
    (lead,) = find_leads(change)
    assert lead.summary == "Check silenced: # nosec, and 2 more in 3 files"
    assert [part.file for part in lead.parts] == ["a.py", "b.py", "c.py"]
    assert [lead.summary for lead in find_leads(change, {"c.py"})] == ["Check silenced: # nosec"]


@pytest.mark.parametrize(
    ("before", "after", "note"),
    [
        ("3", "5000", "Raised 1,666.7-fold."),
        ("30", "5", "Lowered by 83%."),
        ("2 * 60", "3 * 60", "Raised by 50%."),
        ("1 / 2", "1 / 4", "Whatever reads this behaves differently."),
        ("30", "0", "Whatever reads this behaves differently."),
    ],
)
def test_under_a_changed_constant_stands_how_far_it_moved(before, after, note):
    (lead,) = find_leads(make_change({"a.py": (f"MAX_WAIT = {before}", f"MAX_WAIT = {after}")}))
    assert lead.note == note


def test_a_value_goes_by_its_name_and_not_by_its_type():
    files = {"a.go": ("var DefaultTrust bool = true", "var DefaultTrust bool = false")}
    assert summaries(files) == ["Default changed: DefaultTrust true → false"]


def test_an_access_check_that_a_new_function_has_was_still_removed_from_the_old_one():
    old = "@login_required\ndef pay():\n    go()\n"
    new = "def pay():\n    go()\n"
    other = "@login_required\ndef refund():\n    back()\n"
    said = ["Access check removed: login_required"]
    assert summaries({"a.py": (old, f"{new}\n{other}")}) == said
    assert summaries({"a.py": (old, new), "b.py": (None, other)}) == said


def test_a_deleted_workflow_ran_checks_and_a_withheld_file_is_a_likely_secret():
    assert summaries({".github/workflows/a.yml": ("- run: pytest", None)}) == [
        "Check's command removed: pytest"
    ]
    change = make_change({".env": (None, "")})
    change = replace(change, files=(replace(change.files[0], content="withheld"),))
    assert find_leads(change) == [
        Lead("secret", ".env", None, "new", "Likely secret, not ignored by git")
    ]


def test_what_moves_to_another_file_is_no_lead_but_a_second_copy_is():
    moves = {
        "a.py": (SWALLOWS, ""),
        "b.py": (None, SWALLOWS),
        "tests/test_a.py": (REFUND, None),
        "tests/test_b.py": (None, REFUND),
    }
    assert summaries(moves) == []
    copied = find_leads(make_change(moves | {"c.py": (None, SWALLOWS)}))
    assert {lead.rule for lead in copied} == {"check-silenced", "error-swallowed"}


def test_re_indented_code_is_no_lead():
    indented = "".join(f"    {line}\n" for line in SWALLOWS.splitlines())
    assert summaries({"a.py": (SWALLOWS, f"with lock:\n{indented}")}) == []


def test_a_test_replaced_by_an_unrelated_one_was_deleted():
    other = "def test_charge():\n    assert charge() == 1\n"
    assert summaries({"tests/test_a.py": (REFUND, other)}) == [
        "Test removed from its file: test_refund"
    ]


def test_generated_vendored_and_binary_files_are_not_read():
    change = make_change(
        {"a.py": ("", SWALLOWS), "vendor/b.py": ("", SWALLOWS), "c.py": (b"\0", b"\0\0")}
    )
    files = (replace(change.files[0], generated=True), *change.files[1:])
    assert find_leads(replace(change, files=files)) == []


def test_only_the_edited_file_is_read_again():
    read = []

    class Watched(MemoryContents):
        def text(self, file, side):
            read.append(file.path)
            return super().text(file, side)

    def leads_with(version):
        files = {"x/requirements.txt": ("x1", "x2"), "y/requirements.txt": ("y", f"z{version}")}
        read.clear()
        return find_leads(replace(make_change(files), contents=Watched(files, {})))

    leads_with(1)
    assert leads_with(2)[-1].summary == "Dependency added: x2, and 1 more in 2 files"
    assert set(read) == {"y/requirements.txt"}


@pytest.mark.parametrize("suffix", ["py", "ts", "go", "rs", "rb", "java"])
def test_odd_text_is_read_in_linear_time(suffix):
    pieces = [
        "(",
        " ",
        "a",
        "'",
        "/*",
        "A_B = [",
        "def f(",
        "public a ",
        "catch {",
        "except:",
        "a.",
    ]

    def read(size):
        lines = [(piece * 500)[:499] for piece in pieces for _ in range(size // 16 + 1)]
        text = "\n".join([*lines, "x" * 1_000 * size])
        return find_leads(make_change({f"a.{suffix}": ("a", text)}))

    assert all(len(lead.summary) < 100 for lead in in_linear_time(read, 160))


def test_the_leads_of_one_file_read_no_other_file():
    read = set()

    class Watched(MemoryContents):
        def text(self, file, side):
            read.add(file.path)
            return super().text(file, side)

    files = {f"alone{n}.py": (f"TRIES = {n}", f"TRIES = {n}0") for n in range(1, 4)}
    change = replace(make_change(files), contents=Watched(files, {}))
    (lead,) = find_leads(change, {"alone2.py"})
    assert (lead.summary, read) == ("Constant changed: TRIES 2 → 20", {"alone2.py"})


def test_a_file_that_was_only_formatted_is_not_read():
    files = {"formatted.py": ("go('a', b)\n", 'go(\n    "a",\n    b,\n)\n')}
    assert find_leads(replace(make_change(files), contents=None)) == []


def test_a_few_findings_stand_each_at_its_own_line():
    change = make_change({"a.py": ("A_A = 1\ngo()\nB_B = 1", "A_A = 2\ngo()\nB_B = 3")})
    assert [(lead.line, lead.summary) for lead in find_leads(change)] == [
        (1, "Constant changed: A_A 1 → 2"),
        (3, "Constant changed: B_B 1 → 3"),
    ]


def test_no_parsed_file_waits_for_the_cycle_collector():
    gc.collect()
    gc.disable()
    try:
        assert find_leads(make_change({"kept.py": ("def f(a=1): ...\n", "def f(a=2): ...\n")}))
        assert not [each for each in gc.get_objects() if type(each) is Tree]
    finally:
        gc.enable()
