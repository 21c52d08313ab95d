"""Whether new tests need the change, with a real test runner."""

import shutil
import sys
from tempfile import TemporaryFile

import pytest

from reviewtool.review.lookup import open_review
from reviewtool.runs import on_base
from reviewtool.runs.log import RunLog
from reviewtool.runs.process import Finished
from reviewtool.runs.reports.reading import Reports
from reviewtool.sources.git import Git
from reviewtool.sources.targets.target import TargetOptions

PYTEST = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--junitxml=j.xml"]
NEEDS_IT = "def test_triples():\n    assert price(1) == 3\n"
DOES_NOT = "def test_free():\n    assert price(0) == 0\n"


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def tried(shop, *tests, start="from shop import price\n"):
    shop.write("tests/test_shop.py", start + "\n".join(tests))
    done = shop.run("run", "--on-base", "--junit", "j.xml", "--", *PYTEST)
    return shop.runs()[-1], done.stderr


def files_of(shop):
    paths = (path for path in shop.root.rglob("*") if ".reviewtool" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}


@pytest.mark.slow
def test_a_test_that_needs_the_change_fails_on_the_base(shop):
    run, said = tried(shop, NEEDS_IT)
    assert (run["exit"], run["on_base"], run["freshness"]) == (0, "fails", "current")
    assert "The new test fails without the change" in said


@pytest.mark.slow
def test_one_that_does_not_passes_there_even_once_committed(shop):
    shop.commit()
    run, said = tried(shop, DOES_NOT)
    assert run["on_base"] == "passes" and "The new test passes without the change" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{"paths": ("shop.py",)}, {"paths": ("tests",)}, {"untracked": False}]
)
def test_the_whole_change_counts_although_the_review_leaves_some_out(shop, options):
    shop.write("tests/test_shop.py", "")
    open_review(shop.root, TargetOptions(**options))
    assert "The new test fails without the change" in tried(shop, NEEDS_IT)[1]


def test_it_is_named_among_others_that_fail(shop):
    run, said = tried(shop, NEEDS_IT, DOES_NOT)
    assert (run["on_base"], run["pass_on_base"]) == ("fails", ["test_free"])
    assert "1 of 2 new tests passes without the change" in said


@pytest.mark.slow
@pytest.mark.parametrize("old_file", ["tests/test_shop.py", "tests/test_old.py"])
def test_a_new_test_is_told_from_an_old_one_of_the_same_name(shop, old_file):
    old = "class TestOld:\n    def test_triples(self): pass\n    def test_free(self): pass\n"
    shop.git("stash")
    shop.git("switch", "main")
    shop.commit({old_file: old})
    shop.git("stash", "pop")
    shop.write("tests/test_more.py", "from shop import price\n" + NEEDS_IT)
    kept = old * (old_file == "tests/test_shop.py")
    shop.write("tests/test_shop.py", f"from shop import price\n{kept}{DOES_NOT}")
    files = sorted({old_file, "tests/test_more.py", "tests/test_shop.py"})
    done = shop.run("run", "--on-base", "--junit", "j.xml", "--", *PYTEST, *files)
    assert "1 of 2 new tests passes without the change" in done.stderr
    assert shop.runs()[0]["pass_on_base"] == ["test_free"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_nodes_own_runner_with_repeated_and_generated_titles_and_a_todo(repo):
    old = """const { describe, it } = require("node:test"), { ok } = require("assert");
        const { rate } = require("./tax.js");
        it.each = (rows) => (title, test) => rows.map((row) => it(title.replace("%i", row), test));
        describe("old", () => it("works", () => {}));"""
    new = """describe("new", () => {
        it("works", () => ok(rate === 2));
        for (const n of [1]) it(`is over ${n - 1}`, () => ok(rate));
        it.each([
          7,
        ])("is not %i", () => ok(rate));
        it("is exact", { todo: true }, () => ok(false));
        });"""
    repo.commit({"tax.js": "exports.rate = 1;", "tax.test.js": old})
    repo.write("tax.js", "exports.rate = 2;")
    repo.write("tax.test.js", old + new)
    node = ("node", "--test", "--test-reporter=junit", "--test-reporter-destination=j.xml")
    done = repo.run("run", "--on-base", "--junit", "j.xml", "--", *node)
    [run] = repo.json("status", "--json")["runs"]
    assert run["tests"] == {"passed": 4, "failed": 0, "skipped": 1}
    assert run["pass_on_base"] == ["is not 7", "is over 0"] and "2 of 3 new tests" in done.stderr


def test_a_todo_that_jest_writes_as_a_pass_is_no_new_test(shop):
    shop.write("shop.test.js", 'it.todo("rounds"); it("triples", () => ok(price(1) === 3));')
    triples = "<testcase name='triples'>$(grep -q Error shop.py || echo '<failure/>')</testcase>"
    script = f"echo \"<testsuite><testcase name='rounds'/>{triples}</testsuite>\" > j.xml"
    done = shop.run("run", "--on-base", "--junit", "j.xml", "sh", "-c", script)
    assert "The new test fails without the change" in done.stderr


def test_a_todo_that_gets_a_body_is_new_and_so_is_a_title_with_an_escaped_quote(repo):
    repo.commit({"rate.txt": "1", "rate.test.js": 'it.todo("is two");'})
    repo.write("rate.txt", "2")
    repo.write("rate.test.js", r"it('is two', two); it('isn\'t three', three);")
    script = """echo "<testsuite><testcase name='is two'>
        $(grep -q todo rate.test.js || grep -q 2 rate.txt || echo '<failure/>')</testcase>
        $(grep -q three rate.test.js && echo "<testcase name='isn&apos;t three'/>")
        </testsuite>" > j.xml"""
    done = repo.run("run", "--on-base", "--junit", "j.xml", "sh", "-c", script)
    assert "1 of 2 new tests passes without the change" in done.stderr
    assert "Passes on the base: isn't three" in done.stderr


def test_one_that_never_loads_the_code_passes(shop):
    assert tried(shop, "def test_nothing():\n    assert True\n", start="")[0]["on_base"] == "passes"


def test_one_that_imports_a_new_module_fails(shop):
    shop.write("tax.py", "RATE = 1\n")
    run, _ = tried(shop, "def test_rate():\n    assert RATE\n", start="from tax import RATE\n")
    assert run["on_base"] == "fails"


def test_tests_that_a_collection_error_kept_from_running_are_not_said_to_fail(shop):
    shop.write("tax.py", "RATE = 1\n")
    shop.write("tests/test_tax.py", "import tax\nclass TestTax:\n    def test_rate(self): pass\n")
    _, said = tried(shop, NEEDS_IT, DOES_NOT)
    assert "1 of 3 new tests fails without the change, and 2 did not run" in said
    assert shop.runs()[0]["not_run_on_base"] == 2


def test_a_failure_in_the_report_counts_although_the_command_exits_0(shop):
    case = "<testsuite><testcase name='a'>$(grep -q Error shop.py || echo '<failure/>')</testcase>"
    shop.run("run", "--on-base", "--junit", "j.xml", "sh", "-c", f'echo "{case}</testsuite>">j.xml')
    assert shop.runs()[0]["on_base"] == "fails"


def test_a_snapshot_that_the_run_wrote_is_laid_over_the_base(shop):
    snapshot = "__snapshots__/shop.snap"
    script = (
        f"mkdir -p __snapshots__; [ -f {snapshot} ] || cp shop.py {snapshot}; cmp shop.py __*/*"
    )
    shop.run("run", "--on-base", "sh", "-c", script)
    assert shop.runs()[0]["on_base"] == "fails"


@pytest.mark.parametrize(("is_editable", "outcome"), [(True, "unknown"), (False, "passes")])
def test_a_change_of_data_alone_is_checked_for_an_editable_install(
    repo, monkeypatch, is_editable, outcome
):
    repo.commit({"src/store/__init__.py": "", "src/store/page.html": "old"})
    repo.write("src/store/page.html", "new")
    monkeypatch.setenv("PYTHONPATH", str(repo.root / "src") if is_editable else "src")
    repo.write("test_page.py", "import store\n")
    repo.run("run", "--on-base", "--", sys.executable, "-B", "test_page.py")
    assert repo.json("status", "--json")["runs"][0]["on_base"] == outcome


@pytest.mark.slow
@pytest.mark.parametrize("module", ["old", "new"])
def test_an_editable_install_makes_it_unknown(shop, monkeypatch, module):
    shop.git("stash")
    shop.git("switch", "main")
    shop.commit({"src/store/__init__.py": "", "src/store/old.py": "RATE = 1\n"})
    shop.write(f"src/store/{module}.py", "RATE = 2\n")
    monkeypatch.setenv("PYTHONPATH", str(shop.root / "src"))
    test = "def test_rate():\n    assert RATE == 2\n"
    run, _ = tried(shop, test, start=f"from store.{module} import RATE\n")
    assert run["on_base"] == "unknown" and "editable" in run["on_base_reason"]
    monkeypatch.setenv("PYTHONPATH", "src")
    assert tried(shop, test, start=f"from store.{module} import RATE\n")[0]["on_base"] == "fails"


@pytest.mark.slow
def test_so_does_a_new_module_that_is_found_elsewhere(shop, monkeypatch):
    shop.write("tax.py", "RATE = 1\n")
    monkeypatch.setenv("PYTHONPATH", str(shop.root))
    run, _ = tried(shop, DOES_NOT, start="import tax\nfrom shop import price\n")
    assert run["on_base"] == "unknown" and "imports tax" in run["on_base_reason"]


@pytest.mark.slow
def test_a_run_that_never_ends_on_the_base_is_stopped_with_its_children(shop, monkeypatch):
    monkeypatch.setattr(on_base, "_LEAST_SECONDS", 2)
    command = ["sh", "-c", "grep -q ValueError shop.py || sleep 900 | cat"]
    with TemporaryFile() as stdin:
        reports = Reports(shop.root, (), ())
        trial = on_base.BaseTrial(command, ".", stdin, False, Finished(0, ""), 0, reports)
        result = on_base.try_on_base(Git(shop.root), "main", ["shop.py"], trial)
    assert result.outcome == "fails" and "stopped after 2 s" in result.output


@pytest.mark.slow
def test_a_dependency_that_the_copy_lacks_makes_it_unknown(shop):
    shop.write(".git/info/exclude", "built.py\n")
    shop.write("built.py", "")
    run, _ = tried(shop, DOES_NOT, start="import built\nfrom shop import price\n")
    assert run["on_base"] == "unknown" and "does not track" in run["on_base_reason"]


def test_the_version_file_that_an_install_wrote_is_in_the_copy(shop):
    shop.write(".git/info/exclude", "_version.py\n")
    shop.write("_version.py", "")
    run, _ = tried(shop, NEEDS_IT, start="import _version\nfrom shop import price\n")
    assert run["on_base"] == "fails"


@pytest.mark.parametrize("folder", ["..", "build"])
def test_a_report_with_an_absolute_path_is_left_as_the_real_run_wrote_it(shop, folder):
    report = (shop.root / folder / "j.xml").resolve()
    report.parent.mkdir(exist_ok=True)
    script = f"echo \"<testsuite n='$(grep -c Error shop.py)'/>\" > {report}"
    shop.run("run", "--on-base", "--junit", str(report), "sh", "-c", script)
    assert report.read_text() == "<testsuite n='1'/>\n"


@pytest.mark.slow
def test_a_dependency_that_only_the_base_needs_makes_it_unknown(repo):
    repo.commit({"shop.py": "import long_gone\nprice = abs\n"})
    repo.write("shop.py", "price = abs\n")
    repo.runs = lambda: repo.json("status", "--json")["runs"]
    run, _ = tried(repo, DOES_NOT)
    assert run["on_base"] == "unknown" and "long_gone" in run["on_base_reason"]


def test_a_test_that_fails_either_way_says_nothing(shop):
    run, _ = tried(shop, "def test_wrong():\n    assert price(1) == 9\n")
    assert (run["exit"], run["on_base"]) == (1, "unknown")


def test_a_probe_shows_before_and_after_and_touches_nothing(shop):
    script, before = "import shop\nprint(shop.price(1))\n", files_of(shop)
    done = shop.run("run", "--probe", "--on-base", sys.executable, "-B", "-", stdin=script)
    assert done.stdout == "3\n" and "ending with: 2" in done.stderr
    [run] = RunLog(shop.root).read()
    assert (run.input, run.last_line, run.on_base.output) == (script, "3", "2\n")
    assert files_of(shop) == before


def test_an_absolute_path_leads_into_the_copy(shop):
    shop.run("run", "--on-base", "sh", "-c", f"cd {shop.root} && grep -q ValueError shop.py")
    assert shop.runs()[0]["on_base"] == "fails"


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_installed_packages_are_there_and_a_workspaces_own_are_the_bases(repo):
    repo.commit({".gitignore": "node_modules\n", "packages/tax/index.js": "exports.rate = 1;\n"})
    repo.write("node_modules/two/index.js", "module.exports = 2;\n")
    repo.shell("mkdir node_modules/@shop; ln -s ../../packages/tax node_modules/@shop/tax")
    repo.write("packages/tax/index.js", "exports.rate = 2;\n")
    repo.write("tax.test.js", "process.exit(require('@shop/tax').rate === require('two') ? 0 : 1);")
    assert (
        "The tests fail without the change"
        in repo.run("run", "--on-base", "node", "tax.test.js").stderr
    )


def test_it_works_where_only_the_worktree_can_be_written(shop, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "/dev/null/nothing")
    monkeypatch.setenv("TMPDIR", str(shop.root))
    shop.run("run", "--on-base", "grep", "-q", "ValueError", "shop.py")
    [run] = shop.runs()
    assert (run["on_base"], run["freshness"]) == ("fails", "current")


RUST = "pub fn price() -> u8 {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    {}\n}}\n"
# Stands in for `cargo test`: the tests may name no price but the one in the code.
CARGO = r"import re; assert len(set(re.findall(r'\d\d', open('lib.rs').read()))) == 1"


@pytest.mark.parametrize(
    ("path", "test", "outcome"),
    [
        ("lib.rs", "fn new() { assert_eq!(price(), 30) }", "fails"),
        ("lib.rs", "fn new() { price(); }", "passes"),
        ("added.rs", "fn new() { assert_eq!(price(), 30) }", "unknown"),
    ],
)
def test_rusts_inline_tests_are_laid_over_the_base(repo, path, test, outcome):
    repo.commit({"lib.rs": RUST.format(20, "fn old() { assert_eq!(price(), 20) }")})
    repo.write(path, RUST.format(30, test))
    repo.run("run", "--on-base", "--", sys.executable, "-c", CARGO)
    assert repo.json("status", "--json")["runs"][0]["on_base"] == outcome
