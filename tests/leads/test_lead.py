"""A request names a lead by its key, and a dismissal by its stamp."""

import subprocess
import sys
from dataclasses import replace

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import make_change

OLD = {
    "requirements.txt": "a==1\n",
    "permissions.py": "TRIES = 3\nWAIT = 1\n@login_required\ndef _v(): ...\n",
}
NEW = {
    "requirements.txt": "a==2\nb\n",
    "permissions.py": "TRIES = 5\nWAIT = 2\neval(a)\ndef _v(): ...\n",
}


def keys(new):
    change = make_change({path: (OLD.get(path, ""), text) for path, text in new.items()})
    return [each.key for lead in find_leads(change) for each in lead.findings]


def test_leads_of_one_rule_in_one_file_have_keys_of_their_own():
    assert len(set(keys(NEW))) == len(keys(NEW)) == 4


def test_a_key_outlasts_shifted_lines_another_value_and_other_leads():
    edited = "import os\n\nos.system(a)\n" + NEW["permissions.py"].replace("= 5", "= 6")
    assert set(keys(NEW)) < set(keys({"a.py": "go()  # noqa\n", **NEW, "permissions.py": edited}))


def test_a_key_does_not_rest_on_the_wording():
    (lead,) = find_leads(make_change({"requirements.txt": ("", "a\n")}))
    assert replace(lead, summary="Other words", line=9).key == lead.key
    assert lead.key == "dependency:requirements.txt:9ede7b91f61b"


def stamps(old, new):
    return [lead.digest for lead in find_leads(make_change({"a.py": (old, new)}))]


def test_a_stamp_outlasts_shifted_lines_but_not_another_value():
    seen = stamps("TRIES = 3", "TRIES = 5")
    assert stamps("TRIES = 3", "import os\nTRIES = 5  # more") == seen
    assert stamps("TRIES = 4", "TRIES = 5") == seen  # as in a later round
    assert stamps("TRIES = 3", "TRIES = 5000") != seen


@pytest.mark.parametrize("second", ["get(b, verify=False)", "get(a, verify=False)"])
def test_a_second_finding_has_a_stamp_that_was_not_seen(second):
    (seen,) = stamps("", "get(a, verify=False)")
    above, below = stamps("", f"{second}\nget(a, verify=False)")
    assert seen != above != below


def test_naming_a_lead_loads_no_rule():
    code = "import sys, reviewtool.leads; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    parts = [name for name in loaded if name.startswith(("reviewtool.leads.", "reviewtool.syntax"))]
    assert parts == ["reviewtool.leads.lead"]
