"""An edit is no lead if the rest of the change accounts for it."""

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import make_change

KEPT = "def test_total():\n    cart = fill()\n    assert cart.total == 3\n"
COUPON = "def test_coupon():\n    cart = fill(coupon='SPRING')\n    assert cart.discount == 1\n"
SOURCE = "def fill():\n    cart = Cart()\n{}    return cart\n"
LOSES_DISCOUNT = (SOURCE.format("    cart.discount = 1\n"), SOURCE.format(""))
OTHER_WORK = (SOURCE.format(""), SOURCE.format("    cart.open()\n"))


def summaries(files):
    return [lead.summary for lead in find_leads(make_change(files))]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (KEPT + COUPON, KEPT, "Test removed from its file: test_coupon"),
        (f"{KEPT}    assert cart.discount\n", KEPT, "Assertion removed: test_total"),
        (
            f"{KEPT}    assert cart.discount == 1\n",
            f"{KEPT}    assert cart is not None\n",
            "Assertion rewritten: test_total",
        ),
    ],
)
def test_a_test_may_lose_what_the_source_loses(before, after, said):
    tests = {"tests/test_cart.py": (before, after)}
    assert summaries(tests | {"cart.py": LOSES_DISCOUNT}) == []
    assert summaries(tests | {"cart.py": OTHER_WORK}) == [said]


def test_another_result_is_a_lead_only_if_no_source_changed():
    tests = {"tests/test_cart.py": (KEPT, KEPT.replace("3", "4"))}
    assert summaries(tests | {"README.md": ("a", "b")}) == ["Expected result changed: test_total"]
    for path in ("cart.py", "templates/cart.html", "tests/conftest.py"):
        assert summaries(tests | {path: OTHER_WORK}) == []


def test_a_test_that_is_renamed_and_reworded_in_another_file_was_not_removed():
    moved = "def test_spring():\n    got = fill(coupon='SPRING').discount\n    assert got == 1\n"
    tests = {"tests/test_cart.py": (KEPT + COUPON, KEPT)}
    assert summaries(tests | {"tests/test_offers.py": (None, moved)}) == []
    assert summaries(tests | {"tests/test_offers.py": (None, KEPT.replace("total", "tax"))}) == [
        "Test removed from its file: test_coupon"
    ]


def test_nothing_accounts_for_a_test_that_is_commented_out():
    test = "func TestCoupon(t *testing.T) {\n\tassert.Equal(t, 1, fill().discount)\n}\n"
    off = "".join(f"// {line}\n" for line in test.splitlines())
    files = {"cart_test.go": (test, off), "cart.py": LOSES_DISCOUNT}
    assert summaries(files) == ["Test commented out: TestCoupon"]


def test_a_rust_test_is_no_part_of_the_source_that_it_stands_in():
    code, kept = "fn discount() -> u8 { 1 }\n\n", "fn total() {}\n\n#[cfg(test)]\nmod tests {\n"
    test = "#[rstest]\nfn halves() {\n    assert_eq!(discount(), ONE_HALF);\n}\n"
    before = f"{code}{kept}{test}}}\n"
    assert summaries({"src/a.rs": (before, f"{kept}}}\n")}) == []
    assert summaries({"src/a.rs": (before, f"{code}{kept}}}\n")}) == [
        "Test removed from its file: halves"
    ]


def test_a_command_that_another_job_still_runs_was_not_removed():
    job = "  {}:\n    steps:\n    - run: {}\n"
    first, path = job.format("test", "pytest -n auto"), ".github/workflows/test.yml"
    assert summaries({path: (first + job.format("beta", "pytest -n auto"), first)}) == []
    assert summaries({path: (first + job.format("types", "mypy"), first)}) == [
        "Check's command removed: mypy"
    ]


def test_a_guard_that_became_a_match_was_not_removed():
    body = (
        "fn f() {{\nfor path in all {{\n{}" + "    step();\n" * 12 + "{}    push(path);\n}}\n}}\n"
    )
    guard = "    if path.symlink_metadata().is_err() {\n        continue;\n    }\n"
    match = (
        "    match path.symlink_metadata() {\n        Ok(m) => m,\n        _ => continue,\n    };\n"
    )
    before = body.format("", guard)
    assert summaries({"a.rs": (before, body.format(match, ""))}) == []
    assert summaries({"a.rs": (before, body.format("", ""))}) == [
        "Guard removed: path.symlink_metadata().is_err()"
    ]


def test_a_test_may_go_with_a_function_whose_namesake_stays():
    kept, gone = KEPT.replace("cart.total", "cart.tax()"), COUPON.replace("discount", "tax()")
    source = "class Cart:\n    def tax(self):\n        return 1\n"
    files = {"tests/test_cart.py": (kept + gone, kept), "old_cart.py": (source, None)}
    assert summaries(files) == []
