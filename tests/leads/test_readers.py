"""The untouched code that reads a changed constant."""

import pytest

from reviewtool.leads import find_leads
from tests.sources.changes import change_of
from tests.support.changes import make_change

PAY = {"pay.py": ("TRIES = 3\n", "TRIES = 6\n")}


def said(change):
    (lead,) = find_leads(change)
    return lead.note.removeprefix("Raised 2-fold.")


def test_only_code_that_the_change_left_alone_is_named():
    edited = {"cart.py": ("go(TRIES)\nwait(TRIES)\n", "go(TRIES, a)\nwait(TRIES)\n")}
    unchanged = {
        "a_test.py": "go(TRIES)\n",
        "jobs/cron.py": "from pay import TRIES\n# TRIES\nlog('TRIES')\ngo(pay.TRIES)\n",
        "notes.md": "TRIES\n",
        "web.js": "go(TRIES)\n",
    }
    change = make_change(PAY | edited, unchanged=unchanged)
    assert said(change) == " Also affects cart.py:2, cron.py:4 and 1 more."


@pytest.mark.parametrize(
    "unchanged",
    [{"a.py": "TRIES = 1\ngo(TRIES)\n"}, {f"a{n}.py": "go(TRIES)\n" for n in range(31)}],
    ids=["namesake", "common"],
)
def test_a_name_that_could_mean_something_else_names_no_readers(unchanged):
    assert said(make_change(PAY, unchanged=unchanged)) == ""


def test_readers_are_read_as_reviewed(repo):
    repo.commit({"pay.py": PAY["pay.py"][0], "cron.py": "go(TRIES)\n"})
    commit = repo.commit({"pay.py": PAY["pay.py"][1]})
    repo.write("cron.py", "\n\ngo(TRIES)\n")
    assert said(change_of(repo, commit=commit)) == " Also affects cron.py:1."
