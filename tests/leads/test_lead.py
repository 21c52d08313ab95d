"""Records name a lead by its key."""

import subprocess
import sys
from dataclasses import replace

from reviewtool.leads import find_leads
from tests.support.changes import make_change

OLD = {
    "requirements.txt": "a==1\n",
    "permissions.py": "TRIES = 3\nWAIT = 1\n@login_required\ndef _v(): ...\n",
}
NEW = {
    "requirements.txt": "a==2\nb\n",
    "permissions.py": "TRIES = 5\nWAIT = 2\nchmod(a)\ndef _v(): ...\n",
}


def keys(new):
    change = make_change({path: (OLD.get(path, ""), text) for path, text in new.items()})
    files = (replace(file, notes=("Mode changed from 644 to 755",)) for file in change.files)
    return [
        lead.key
        for lead in find_leads(replace(change, files=tuple(files)))
        if lead.rule != "untested"
    ]


def test_leads_of_one_rule_in_one_file_have_keys_of_their_own():
    assert len(set(keys(NEW))) == len(keys(NEW)) == 9


def test_a_key_outlasts_shifted_lines_another_value_and_other_leads():
    edited = "import os\n\nos.system(a)\n" + NEW["permissions.py"].replace("= 5", "= 6")
    assert set(keys(NEW)) < set(keys({"a.py": "go()  # noqa\n", **NEW, "permissions.py": edited}))


def test_a_key_does_not_rest_on_the_wording():
    (lead,) = find_leads(make_change({"requirements.txt": ("", "a\n")}))
    assert replace(lead, summary="Other words", line=9).key == lead.key
    assert lead.key == "dependency:requirements.txt:9ede7b91f61b"


def test_naming_a_lead_loads_no_rule():
    code = "import sys, reviewtool.leads; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    parts = [name for name in loaded if name.startswith(("reviewtool.leads.", "reviewtool.syntax"))]
    assert parts == ["reviewtool.leads.lead"]
