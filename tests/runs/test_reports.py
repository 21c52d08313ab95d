"""The reports in fixtures/reports were written by pytest, coverage.py, Jest, Vitest, Go,
gotestsum and JaCoCo, for a function that rejects a negative number, which no test passes it.
Only the project's path was changed in them, to /ci/shop.
"""

import io
import json
import os
import tracemalloc
from pathlib import Path

import pytest

from reviewtool.runs.reports.coverage import missed_lines, read_coverage
from reviewtool.runs.reports.junit import count_cases, read_cases
from reviewtool.runs.reports.paths import ProjectFiles

REPORTS = Path(__file__).parents[1] / "fixtures" / "reports"
SOURCES = [
    *("src/shop/price.py", "web/price.js", "svc/cart/price.go"),
    "java/src/main/java/shop/Price.java",
]
TESTS = ["tests/test_price.py", "web/price.test.js", "svc/cart/price_test.go"]


@pytest.fixture
def project(repo):
    repo.commit({"svc/go.mod": "module example.com/shop\n", "cart/price.go": "other\n" * 20})
    for path in (*SOURCES, *TESTS):
        repo.write(path, "line\n" * 20)
    return repo


def recorded(repo, option, report, *more):
    done = repo.run("run", option, "out.dat", *more, "--", "cp", str(report), "out.dat")
    assert done.returncode == 0
    return repo.json("status", "--json")["runs"][-1]


@pytest.mark.parametrize(
    ("report", "file", "line", "said"),
    [
        ("pytest-junit.xml", TESTS[0], 11, "assert 6 == 5"),
        ("jest-junit.xml", TESTS[1], 5, "Received: 6"),
        ("vitest-junit.xml", TESTS[1], 5, "expected 6 to be 5"),
        ("go-junit.xml", TESTS[2], 12, "not 5"),
    ],
)
def test_junit_gives_counts_and_each_failures_line(project, report, file, line, said):
    run = recorded(project, "--junit", REPORTS / report)
    assert run["tests"] == {"passed": 1, "failed": 1, "skipped": 1}
    [failure] = run["failures"]
    assert (failure["file"], failure["line"]) == (file, line) and said in failure["message"]
    assert run["freshness"] == "current"
    assert "1 failed, 1 passed" in project.run("status").stdout  # although it exited with 0


@pytest.mark.parametrize(
    ("report", "source", "lines"),
    [
        ("pytest-cobertura.xml", 0, (3, 3)),
        ("pytest-coverage.json", 0, (3, 3)),
        ("pytest.lcov", 0, (3, 3)),
        ("jest.lcov", 1, (3, 3)),
        ("jest-cobertura.xml", 1, (3, 3)),
        ("go.out", 2, (5, 5)),
        ("jacoco.xml", 3, (6, 6)),
    ],
)
@pytest.mark.slow
def test_coverage_gives_the_lines_that_never_ran(project, report, source, lines):
    run = recorded(project, "--coverage", REPORTS / report)
    assert run["not_run"] == [{"file": SOURCES[source], "from_line": lines[0], "to_line": lines[1]}]
    assert set(run["not_measured"]) == set(SOURCES) - {SOURCES[source]}


def test_a_test_whose_status_says_that_it_never_ran_is_skipped():
    cases = "".join(f"<testcase status='{each}'/>" for each in ("run", "notrun", "disabled"))
    report = io.BytesIO(f"<testsuite>{cases}</testsuite>".encode())
    assert [case.result for case in read_cases(report)] == ["passed", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("totals", "passed"),
    [
        ('errors="0" failures="1" skipped="1" timestamp="" time="0.3" tests="3"', 1),  # Jest
        ('time="0.3" tests="0" errors="0" skipped="0" failures="0"', 3),  # Surefire's can be low
    ],
)
def test_a_todo_that_jest_writes_as_a_pass_is_skipped(shop, totals, passed):
    cases = "<testcase/>" * 3 + "<testcase><skipped/></testcase><testcase><failure/></testcase>"
    suite = f'<testsuite name="price" {totals}>{cases}</testsuite>'
    report = io.BytesIO(f"<testsuites>{suite * 2}</testsuites>".encode())
    tests = count_cases(read_cases(report), ProjectFiles(shop.root, shop.root, []))
    assert (tests.passed, tests.failed, tests.skipped) == (2 * passed, 2, 2 * (4 - passed))


def test_only_changed_lines_count_and_only_until_their_file_is_edited(shop, tmp_path):
    report = tmp_path / "report"
    report.write_text(
        "SF:shop.py\nDA:1,0\nDA:2,0\nDA:3,0\nDA:4,0\nend_of_record\n"
        "SF:./shop.py\nFNL:0,1\nDA:4,2\nend_of_record\nSF:other.py\nDA:1,0\nend_of_record\n"
    )
    expected = [{"file": "shop.py", "from_line": 2, "to_line": 3}]
    assert recorded(shop, "--coverage", report)["not_run"] == expected
    shop.write("other.py", "")
    assert shop.runs()[0]["not_run"] == expected
    shop.replace("shop.py", "def", "# Prices.\ndef")
    assert shop.runs()[0]["not_run"] == []


@pytest.mark.parametrize(
    ("option", "text", "problem"),
    [
        ("--junit", "<testsuite><testcase name='a'/>", "is damaged"),
        ("--junit", "", "is empty"),
        ("--coverage", "", "is empty"),
        ("--junit", "<coverage/>", "not JUnit"),
        ("--junit", "<!DOCTYPE a [<!ENTITY b 'c'>]><testsuite/>", "entity"),
        ("--coverage", "SF:shop.py\nDA:3,0\n", "ends in the middle"),
        ("--coverage", "SF:shop.py\nDA:x\nend_of_record\n", "is damaged"),
        ("--coverage", '{"files": {"shop.py": {"executed_lines": [1', "cut short"),
        ("--coverage", '{"files": {"shop.py": 3}}', "is damaged"),
        ("--coverage", "All files 100%", "not LCOV"),
        ("--coverage", "SF:lib/shop.py\nDA:3,0\nend_of_record\n", "names no file"),
    ],
)
@pytest.mark.slow
def test_a_bad_report_is_named_and_the_run_is_kept(shop, tmp_path, option, text, problem):
    (tmp_path / "report").write_text(text)
    run = recorded(shop, option, tmp_path / "report")
    assert "out.dat" in run["problems"][0] and problem in run["problems"][0]
    assert run["exit"] == 0 and not {"tests", "not_run"} & run.keys()


def test_a_report_that_the_run_did_not_write_is_not_believed(shop):
    shop.write("old.xml", (REPORTS / "pytest-junit.xml").read_text())
    done = shop.run("run", "--junit", "old.xml", "--coverage", "none.xml", "true")
    assert "old.xml is older than the run" in done.stderr
    assert "none.xml was not written" in done.stderr
    assert "tests" not in shop.runs()[0]


def test_a_folder_of_reports_is_added_up_without_the_old_ones(shop):
    shop.write("out/old.xml", "<testsuite><testcase><failure/></testcase></testsuite>")
    nested = "<testsuites><testsuite><testsuite><testcase/></testsuite></testsuite></testsuites>"
    shop.run("run", "--junit", "out", "sh", "-c", f"echo '{nested}' | tee out/a.xml > out/b.xml")
    assert shop.runs()[0]["tests"] == {"passed": 2, "failed": 0, "skipped": 0}


def test_a_report_that_is_named_twice_counts_once(shop):
    script = "mkdir out; echo '<testsuite><testcase/></testsuite>' > out/a.xml"
    shop.run("run", "--junit", "out", "--junit", "./out/a.xml", "sh", "-c", script)
    assert shop.runs()[0]["tests"] == {"passed": 1, "failed": 0, "skipped": 0}


def test_it_says_when_no_test_ran(shop):
    done = shop.run(
        "run", "--junit", "j.xml", "sh", "-c", "echo '<testsuite tests=\"9\"/>' > j.xml"
    )
    assert done.returncode == 0 and "no test ran" in done.stderr


def test_a_path_is_never_taken_for_another_file(shop):
    paths = ["shop.py", "a/util.py", "b/util.py", "os.py"]
    files = ProjectFiles(shop.root, shop.root, paths)
    assert [files.find(name) for name in ("util.py", os.__file__, "../shop.py")] == [None] * 3
    assert ProjectFiles(shop.root, shop.root / "b", paths).find("util.py") == "b/util.py"
    assert files.find("util.py", ["a"]) == files.find("/ci/a/util.py") == "a/util.py"


@pytest.mark.slow
def test_large_reports_are_read_in_little_memory(shop):
    files = ProjectFiles(shop.root, shop.root, ["shop.py"])
    entry = json.dumps({"executed_lines": [1], "missing_lines": [3, 10**15], "x": "y" * 100_000})
    entries = ",".join([f'"./shop.py": {entry}'] * 200)
    coverage = io.BytesIO(f'{{"files": {{{entries}}}}}'.encode())
    case = f"<testcase><system-out>{'y' * 10_000_000}</system-out></testcase>"
    junit = io.BytesIO(f"<testsuite>{case * 2}</testsuite>".encode())
    tracemalloc.start()
    try:
        assert missed_lines([read_coverage(coverage, files)]) == {"shop.py": [(3, 3)]}
        assert count_cases(read_cases(junit), files).passed == 2
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()
