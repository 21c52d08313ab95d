import sys

import pytest

BEFORE = "def price(n):\n    return n * 2\n"
AFTER = """def price(n):
    if n < 0:
        raise ValueError(n)
    return n * 3
"""


@pytest.fixture
def shop(repo):
    """A branch with one uncommitted edit."""
    repo.commit({"shop.py": BEFORE, "other.py": "LIMIT = 1\n"})
    repo.git("switch", "-qc", "work")
    repo.write("shop.py", AFTER)
    repo.runs = lambda *args: repo.json("status", "--json", *args)["runs"]
    repo.freshness = lambda *args: [run["freshness"] for run in repo.runs(*args)]
    repo.python = lambda code, *options, **given: repo.run(
        "run", *options, "--", sys.executable, "-c", code, **given
    )
    return repo
