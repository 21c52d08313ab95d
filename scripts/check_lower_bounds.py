"""Install the oldest releases that pyproject.toml allows, and run the quick tests with them.

It needs the package index, so it is no part of the usual run. Arguments replace the quick tests.
"""

import re
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
TEST_TOOLS = ["hypothesis", "pytest", "pytest-timeout"]
# Between them these use every dependency, and none needs a browser.
QUICK_TESTS = [
    *("tests/base", "tests/diff", "tests/leads", "tests/records", "tests/syntax", "tests/web"),
    *("tests/cli/test_group.py", "tests/cli/test_reference.py", "tests/cli/test_serve.py"),
    *(
        "tests/cli/test_serve_reaching.py",
        "tests/llm/test_backends.py",
        "tests/store/test_version_1.py",
    ),
    *("tests/sources/test_file_events.py", "tests/sources/diffing/test_encodings.py"),
]


def oldest(requirement: str) -> str:
    bound = re.match(r"([\w.-]+)>=([\w.]+)", requirement)
    if bound is None:
        sys.exit(f"{requirement} has no lower bound in pyproject.toml.")
    return f"{bound[1]}=={bound[2]}"


def main(tests: list[str]) -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    rounds = [(project["dependencies"], tests or QUICK_TESTS)]
    if not tests:  # last, since it needs newer releases of some of the others
        rounds.append((project["optional-dependencies"]["mcp"], ["tests/mcp_server"]))
    failed = False
    with tempfile.TemporaryDirectory(prefix="reviewtool-oldest-") as folder:
        venv.create(folder, with_pip=True)
        python = [f"{folder}/bin/python", "-m"]
        for requirements, selected in rounds:
            pins = [oldest(requirement) for requirement in requirements]
            print("With", ", ".join(pins), flush=True)
            install = ["pip", "install", "--quiet", "--editable", ".", *pins, *TEST_TOOLS]
            subprocess.run([*python, *install], cwd=ROOT, check=True)
            failed |= subprocess.call([*python, "pytest", "-q", *selected], cwd=ROOT) != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
