"""Leads over a whole change: order, folding, moves, cost and `untested`."""

import gc
import time
from dataclasses import replace

import pytest

from reviewtool.leads import Lead, find_leads
from reviewtool.syntax.trees import Tree
from tests.support.changes import MemoryContents, make_change

A_TEST = {"tests/test_other.py": ("", "def test_other():\n    assert other()\n")}
SWALLOWS = "try:\n    go()  # noqa: E1\nexcept OSError:\n    pass\n"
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
        Lead("test-deleted", "tests/test_a.py", 10, "old", "Test deleted: test_refund"),
        Lead("check-silenced", "pay.py", 2, "new", "Check silenced: # noqa: E1"),
        Lead("error-swallowed", "pay.py", 3, "new", "Error swallowed: except OSError: pass"),
        Lead("constant", "pay.py", 5, "new", "Constant changed: TRIES 3 → 5"),
    ]
    assert [x for file in change.files for x in find_leads(change, {file.path})] == find_leads(
        change
    )


def test_several_of_a_kind_in_a_file_fold_into_one_lead():
    assert summaries({"requirements.txt": ("", "a\nb==1\nc\nd\ne\n")}) == [
        "Dependency added: a, b ==1, c and 2 more"
    ]
    assert summaries({"a.py": ("", "a  # noqa\nb  # noqa\n"), **A_TEST}) == [
        "Check silenced: # noqa (2 places)"
    ]


def test_a_long_signature_is_summed_up_by_what_differs():
    old = "class Client:\n    def __init__(self, address, timeout, retries, proxies, headers): ..."
    assert summaries({"a.py": (old, old.replace("proxies, ", "")), **A_TEST}) == [
        "Signature changed: Client loses proxies"
    ]


def test_what_moves_to_another_file_is_no_lead_but_a_second_copy_is():
    moves = {
        "a.py": (SWALLOWS, ""),
        "b.py": (None, SWALLOWS),
        "tests/test_a.py": (REFUND, None),
        "tests/test_b.py": (None, REFUND),
    }
    assert summaries(moves) == []
    assert {lead.file for lead in find_leads(make_change(moves | {"c.py": (None, SWALLOWS)}))} == {
        "c.py"
    }


def test_re_indented_code_is_no_lead():
    indented = "".join(f"    {line}\n" for line in SWALLOWS.splitlines())
    assert summaries({"a.py": (SWALLOWS, f"with lock:\n{indented}"), **A_TEST}) == []


def test_a_test_replaced_by_an_unrelated_one_was_deleted():
    other = "def test_charge():\n    assert charge() == 1\n"
    assert summaries({"tests/test_a.py": (REFUND, other)}) == ["Test deleted: test_refund"]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "class _A:\n    def f(self): ...", "class _A:\n    def f(self, a): ..."),
        ("a.py", "@overload\ndef f(a): ...", "@overload\ndef f(a, b): ..."),
        ("a.py", "def f(default: int = 1): ...", "def f(default: int | None = 1): ..."),
        ("a.py", "class _A:\n    a = 1", "class _A:\n    a = 1\n    out: t.BinaryIO"),
        ("a.ts", "function f() {\n  go(a as Map<K, V>)\n}", "function f() {\n  go(a)\n}"),
        ("a.js", "const APP_VERSION = '1.2.3'", "const APP_VERSION = '1.3.0'"),
        ("a.go", "func pay(a int) {", "func pay(a int, b int) {"),
        ("a.go", "\tfmt.Println(a)", "\t_, _ = fmt.Println(a)"),
        ("a.rs", "pub(crate) fn pay(a: u8) {", "pub(crate) fn pay(a: u16) {"),
        ("a.rb", "  private\n  def fee(a)", "  private\n  def fee(a, b)"),
    ],
)
def test_internals_and_bookkeeping_are_no_lead(path, old, new):
    assert summaries({path: (old, new), **A_TEST}) == []


def test_the_result_for_an_empty_list_is_no_default():
    files = {"a.py": ("n = max(found, default=0)", "n = max(found, default=1)"), **A_TEST}
    assert [lead.rule for lead in find_leads(make_change(files))] == ["behaviour"]


def test_a_changed_file_mode_is_a_lead():
    change = make_change({"run.sh": ("a", "a")})
    file = replace(change.files[0], notes=("Mode changed from 644 to 755",))
    assert find_leads(replace(change, files=(file,))) == [
        Lead("permissions", "run.sh", None, "new", "Mode changed from 644 to 755")
    ]


def test_generated_vendored_and_binary_files_are_not_read():
    change = make_change(
        {"a.py": ("", SWALLOWS), "vendor/b.py": ("", SWALLOWS), "c.py": (b"\0", b"\0\0")}
    )
    files = (replace(change.files[0], generated=True), *change.files[1:])
    assert find_leads(replace(change, files=files)) == []


def test_source_changed_with_no_test_is_one_lead_at_the_file_that_changed_most():
    files = {"a.py": ("x = a - b\n", "x = b - a\n"), "b.py": ("go()\n", "stop()\nwait()\n")}
    assert find_leads(make_change(files))[1:] == [
        Lead("untested", "b.py", None, "new", "No test changed, though b.py and 1 other file did")
    ]
    assert summaries(files | A_TEST) == ["Step changed: x = a - b → x = b - a"]


@pytest.mark.parametrize(
    ("old", "new"), [("x = a - b", "x = b - a"), ("x = min(a)", "x = max(a)"), ("check()", "")]
)
def test_a_small_change_of_logic_wants_a_test(old, new):
    assert summaries({"a.py": (old, new)})[0] == "No test changed, though a.py did"


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": ("a", "b"), "docs/conf.py": ("a()", "b()")},
        {"a.py": ("go()  # a\n", "# why\ngo()\n")},
        {"a.py": ('def f():\n    """Old."""\n', 'def f():\n    """New.\n\n    More.\n    """\n')},
        {"a.py": ("go('a', b)\n", 'go(\n    "a",\n    b,\n)\n')},
        {"a.py": ("n = count()\nshow(n)\n", "total = count()\nshow(total)\n")},
        {"a.py": ("def _f():\n  go()\n", "def _g():\n  go()\n"), "b.py": ("_f()\n", "_g()\n")},
        {"a.py": ("def f():\n    go()\n", "from b import f\n"), "b.py": (None, "def f():\n  go()")},
        {"a.rs": ("fn a() { 1 }\n", "fn a() { 2 }\n#[test]\nfn t() {}\n")},
    ],
    ids=["docs", "comment", "docstring", "layout", "local", "function", "move", "inline-test"],
)
def test_an_edit_that_changes_no_logic_or_brings_its_test_is_quiet(files):
    assert summaries(files) == []


def test_only_the_edited_file_is_read_again():
    read = []

    class Watched(MemoryContents):
        def text(self, file, side):
            read.append(file.path)
            return super().text(file, side)

    def leads_with(version):
        files = {"x/requirements.txt": ("x1", "x2"), "y/requirements.txt": ("y", f"y=={version}")}
        read.clear()
        return find_leads(replace(make_change(files), contents=Watched(files, {})))

    leads_with(1)
    assert leads_with(2)[-1].summary == "Dependency changed: y any → ==2"
    assert set(read) == {"y/requirements.txt"}


@pytest.mark.parametrize("suffix", ["py", "ts", "go", "rs", "rb", "java"])
def test_odd_text_is_read_in_bounded_time(suffix):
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
    lines = [(piece * 500)[:499] for piece in pieces for _ in range(10)] + ["x" * 200_000]
    change = make_change({f"a.{suffix}": ("a", "\n".join(lines))})
    start = time.process_time()
    assert all(len(lead.summary) < 100 for lead in find_leads(change))
    assert time.process_time() - start < 2


def test_a_constructor_goes_by_its_own_class_and_not_by_one_nested_above_it():
    nested = "    class Info:\n" + "        a = 1\n" * 9
    old = f"class Pipe:\n{nested}    def __init__(self, size=1): ..."
    assert summaries({"a.py": (old, old.replace("size=1", "size=2, *, b")), **A_TEST}) == [
        "Default changed: size in Pipe() 1 → 2",
        "Signature changed: Pipe gains b",
    ]


@pytest.mark.parametrize(
    ("path", "wide", "narrow"),
    [
        ("a.py", "# type: ignore", "# type: ignore[override]"),
        ("a.py", "# type: ignore[misc, override]", "# type:ignore[override]"),
        ("a.py", "# noqa", "# noqa: E501"),
        ("a.js", "// eslint-disable-line", "// eslint-disable-line no-eval -- trusted"),
        ("a.ts", "// @ts-ignore", "// @ts-expect-error"),
        ("a.go", "//nolint", "//nolint:errcheck"),
        ("a.rs", "#[allow(unused, clippy::all)]", "#[allow(unused)]"),
    ],
)
def test_narrowing_a_silenced_check_is_quiet_and_widening_it_is_not(path, wide, narrow):
    assert summaries({path: (f"go() {wide}", f"go() {narrow}"), **A_TEST}) == []
    assert len(summaries({path: (f"go() {narrow}", f"go() {wide}"), **A_TEST})) == 1


def test_a_check_silenced_in_many_files_is_one_lead_unless_few_are_asked_for():
    files = {f"{name}.py": ("", f"{name}()  # type: ignore[{name}]") for name in "abcd"} | A_TEST
    change = make_change(files | {"e.py": ("", "e()  # nosec")})
    assert find_leads(change) == [
        Lead(
            "check-silenced",
            "a.py",
            1,
            "new",
            "Check silenced in 5 files: type: ignore (4), nosec (1)",
        )
    ]
    assert [lead.summary for lead in find_leads(change, {"e.py"})] == ["Check silenced: # nosec"]


def test_the_same_choice_in_many_files_folds_and_different_choices_do_not():
    same = {f"{name}.py": ("TRIES = 3", "TRIES = 5") for name in "abcde"}
    assert summaries(same | A_TEST) == ["Constant changed: TRIES 3 → 5 (in 5 files)"]
    different = {f"a{n}.py": ("TRIES = 9", f"TRIES = {n}") for n in range(5)}
    assert len(summaries(different | A_TEST)) == 5


MODULE = "def pay(card):\n    check(card)\n    return post(card)\n"


def test_deleted_public_modules_are_one_lead():
    files = {"shop/pay.py": (MODULE, None), **A_TEST}
    assert summaries(files) == ["Module deleted: shop/pay.py"]
    assert summaries(files | {"b.ts": ("export const b = f()", None)}) == [
        "2 modules deleted: shop/pay.py, b.ts"
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"shop/_pay.py": (MODULE, None)},
        {"examples/pay.py": (MODULE, None)},
        {"pay.go": ("func pay() {}", None)},
        {"pay.py": (MODULE, None), "shop.py": ("go()\n", f"go()\n{MODULE}")},
        {"pay.py": (MODULE, None), "pay/__init__.py": (None, "from pay.cards import pay")},
    ],
    ids=["private", "example", "unexported", "merged", "package"],
)
def test_a_module_that_moved_or_was_never_public_is_no_lead(files):
    assert summaries(files | A_TEST) == []


LONG = "x" * 50


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (f'{{"a": "{LONG}", "b": 1}}', f'{{"a": "{LONG}", "b": 2}}', '"b": 1 → 2'),
        (f'["{LONG}", "a"]', f'["{LONG}", "b"]', '"a" → "b"'),
        ('["a"]', f'["a", "{LONG}"]', f'gains "{LONG[:46]}…'),
        (f'"{LONG} in 3 days"', f'"{LONG} in 5 days"', '…xxxx in 3 days" → …xxxx in 5 days"'),
        (f'"{LONG}a"', f'"{LONG}b"', '…xxxxxxxxa" → …xxxxxxxxb"'),
    ],
)
def test_a_long_value_is_summed_up_by_its_first_edit(before, after, said):
    files = {"a.py": (f"KINDS = {before}", f"KINDS = {after}"), **A_TEST}
    assert summaries(files) == [f"Constant changed: KINDS {said}"]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("*, a=None", "*, a", "now requires a"),
        ("a=1", "b=1, a=1", "gains b before others"),
        ("a, b=1", "*, b=1", "loses a and makes b keyword-only"),
        ("a, b", "b, a", "reorders its parameters"),
    ],
)
def test_a_long_signature_says_what_a_caller_must_change(before, after, said):
    files = {"a.py": (f"def f({LONG}, {before}): ...", f"def f({LONG}, {after}): ..."), **A_TEST}
    assert summaries(files) == [f"Signature changed: f {said}"]


def test_the_leads_of_one_file_read_no_other_file():
    read = set()

    class Watched(MemoryContents):
        def text(self, file, side):
            read.add(file.path)
            return super().text(file, side)

    files = {f"alone{n}.py": (f"TRIES = {n}", f"TRIES = {n}0") for n in range(1, 4)}
    change = replace(make_change(files), contents=Watched(files, {}))
    _, lead = find_leads(change, {"alone2.py"})
    assert (lead.summary, read) == ("Constant changed: TRIES 2 → 20", {"alone2.py"})


def test_a_file_that_was_only_formatted_is_not_read():
    files = {"formatted.py": ("go('a', b)\n", 'go(\n    "a",\n    b,\n)\n')}
    assert find_leads(replace(make_change(files), contents=None)) == []


def test_a_few_findings_stand_each_at_its_own_line():
    change = make_change({"a.py": ("A_A = 1\ngo()\nB_B = 1", "A_A = 2\ngo()\nB_B = 3"), **A_TEST})
    assert [(lead.line, lead.summary) for lead in find_leads(change)] == [
        (1, "Constant changed: A_A 1 → 2"),
        (3, "Constant changed: B_B 1 → 3"),
    ]


def test_help_text_is_no_lead_and_wants_no_test():
    text = "func a() {{\n\tcmd.Long = `\n\t\t{}\n\t`\n}}\n"
    assert (
        summaries({"a.go": (text.format("default=1"), text.format("default=2, os.Remove(a)"))})
        == []
    )


def test_new_code_is_a_lead_only_for_its_weightiest_choice():
    new = "def _pay(a):\n    if a < 0:\n        raise E\n    if a.b:\n        return\n    go()\n"
    assert summaries({"a.py": ("x = 1\n", f"x = 1\n{new}"), **A_TEST}) == ["Now fails if: a < 0"]


def test_one_option_or_new_exports_in_two_files_are_one_lead():
    reading = {f"{name}.py": ("", f"{name} = getenv('PAY_URL')") for name in "ab"}
    assert summaries(reading | A_TEST) == ["Option added: PAY_URL (in 2 files)"]
    offering = {f"{name}.py": ("", f"def {name}(): ...") for name in "ab"}
    assert summaries(offering | A_TEST) == ["Export added: a; more in 1 other file"]


def test_a_signature_that_changed_as_it_moved_down_its_file_is_a_lead():
    rest = "".join(f"step{number}()\n" for number in range(20))
    files = {"a.py": (f"def pay(a): ...\n{rest}", f"{rest}def pay(a, b): ...\n"), **A_TEST}
    assert summaries(files) == ["Signature changed: pay gains b"]


def test_no_parsed_file_waits_for_the_cycle_collector():
    gc.collect()
    gc.disable()
    try:
        assert find_leads(make_change({"kept.py": ("def f(a): ...\n", "def f(a, b): ...\n")}))
        assert not [each for each in gc.get_objects() if type(each) is Tree]
    finally:
        gc.enable()


def test_an_edit_to_a_test_beside_rust_code_is_a_changed_test():
    code = 'fn f() {{\n    go({0});\n}}\n#[test]\nfn t() {{\n    check("{0}");\n}}\n'
    leads = find_leads(make_change({"a.rs": (code.format(1), code.format(2))}))
    assert [lead.rule for lead in leads] == ["behaviour"]
