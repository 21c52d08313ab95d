"""A small change, and real runs that write a given report."""

import sys

BEFORE = "def price(n):\n    return n * 2\n"
AFTER = """def price(n):
    if n < 0:
        print("negative")
        raise ValueError(n)
    return n * 3
"""
LCOV = "SF:shop.py\nDA:1,1\nDA:2,1\nDA:3,0\nDA:4,0\nDA:5,1\nend_of_record\n"
PASSED = "<testcase name='test_triples'/>"
FAILED = "<testcase name='test_free'><failure message='1 is not 0'>shop.py:5:</failure></testcase>"


def write_change(repo):
    repo.commit({"shop.py": BEFORE, "other.py": "LIMIT = 1\n"})
    repo.git("switch", "-qc", "work")
    repo.write("shop.py", AFTER)
    return repo


def run_tests(repo, *cases, lcov=None, name="pytest"):
    """It is the same command whatever it reports."""
    folder = repo.root.parent
    (folder / "next.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    (folder / "next.info").write_text(lcov or "")
    (folder / name).write_text("#!/bin/sh\ncp ../next.xml ../j.xml; cp ../next.info ../c.info\n")
    (folder / name).chmod(0o755)
    coverage = ("--coverage", "../c.info") if lcov else ()
    assert repo.run("run", "--junit", "../j.xml", *coverage, f"../{name}").returncode == 0


def probe(repo):
    script = "import shop\nprint('<b>', shop.price(1))\n"
    repo.run("run", "--probe", "--on-base", sys.executable, "-B", "-", stdin=script)
