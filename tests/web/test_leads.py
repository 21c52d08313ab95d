"""Dismissing a lead, and asking for it to be fixed."""

import re
from html import unescape

import pytest

from reviewtool.records.marks import ReviewerMark
from reviewtool.review.reviewer import comments
from reviewtool.review.state.items import Remark
from tests.support.scene import Scene
from tests.web.page import Page

OLD = "MAX_RETRIES = 3\ngo()\n"
FIVE = "MAX_RETRIES = 5\ngo()\n"
# As the first release stored them, for the three leads in ALL.
STORED_KEYS = [
    "constant:net.py:4e0b11a51298",
    "check-silenced:net.py:81e3808d6860",
    "security:net.py:f4c308734ae5",
]
ALL = "MAX_RETRIES = 5\ngo()  # nosec\nget(a, verify=False)\n"


def show(page, files):
    """A page reads the files once, since nothing watches them here."""
    page.review.files = files
    return Page(page.review)


def write(page, text):
    return show(page, {"net.py": (OLD, text)})


def shown(page):
    return re.findall(r'<p title="([^"]*)"', unescape(page.whole_file("net.py")))


def address(page, route, html=None):
    return unescape(re.search(rf'"(ui/{route}\?[^"]*)"', html or page.whole_file("net.py"))[1])


def sent(page):
    return [each for each in page.review.state().all(Remark) if not each.dismissed]


def test_a_dismissal_outlasts_other_edits_but_not_another_value(page):
    page = write(page, FIVE)
    page.post(address(page, "dismiss-lead"))
    page = write(page, f"import os\n{FIVE}")
    assert shown(page) == []
    page = write(page, FIVE.replace("5", "5000"))
    assert shown(page) == ["Constant changed: MAX_RETRIES 3 → 5000"]


def test_what_changed_after_it_was_drawn_is_not_dismissed(page):
    page = write(page, FIVE)
    stale = address(page, "dismiss-lead")
    page = write(page, FIVE.replace("5", "5000"))
    assert "has changed since you saw it" in page.client.post(stale).text
    assert len(shown(page)) == 1


@pytest.mark.parametrize(
    "line", ["get({}, verify=False)", "{}()  # nosec"], ids=["apart", "folded"]
)
def test_a_new_finding_stands_at_its_own_line_after_others_were_dismissed(page, line):
    page = write(page, f"{OLD}{line.format('a')}\n{line.format('b')}\n")
    while shown(page):
        page.post(tapped := address(page, "dismiss-lead"))
    page.post(tapped)  # its reply was lost
    page = write(page, f"{OLD}{line.format('a')}\n{line.format('b')}\n{line.format('c')}\n")
    assert len(shown(page)) == 1
    assert re.findall(r"<small>(net.py:\d)", page.get("/ui/leads").text) == ["net.py:5"]


def test_the_list_links_to_every_place_of_a_folded_lead(page):
    page = show(page, {name: ("", f"{name[0]}()  # nosec\n") for name in ("a.py", "b.py")})
    assert re.findall(r"<small>(.*?)<", page.get("/ui/leads").text) == ["a.py:1", "b.py:1"]


def test_with_all_dismissed_the_brief_still_opens_their_list(page):
    page = write(page, FIVE)
    page.post(address(page, "dismiss-lead"))
    assert re.search(r'id="brief-leads"[^>]*>\s*1 dismissed', page.get("/").text)
    page.post(address(page, "dismiss-lead", page.get("/ui/leads").text))
    assert len(shown(page)) == 1


@pytest.mark.parametrize("then", ["restore", "edit"])
def test_dismissals_that_name_keys_hold_for_what_is_there_when_the_page_opens(page, then):
    page = write(page, ALL)
    with page.review.writing() as writer:
        marks = (ReviewerMark(mark="dismissed", item=key) for key in STORED_KEYS)
        writer.add(page.review.store.marks, *marks)
    assert shown(page) == []
    if then == "restore":
        page.post(address(page, "dismiss-lead", page.get("/ui/leads").text))
    else:
        page.get("/ui/findings")
        page = write(page, ALL.replace("5", "5000"))
    assert [summary.partition(" 3")[0] for summary in shown(page)] == [
        "Constant changed: MAX_RETRIES"
    ]


def test_fix_this_sends_one_comment_even_if_the_lines_shift_before_a_retry(page):
    page = write(page, FIVE)
    page.post(tapped := address(page, "fix-lead"))
    page = write(page, f"import os\n{FIVE}")
    page.post(tapped)
    (comment,) = sent(page)
    assert (comment.record.file, comment.record.from_line) == ("net.py", 1)
    assert comment.record.body == "Put this value back, or tell me why it had to change."
    assert comment.asks and "Fix asked" in page.whole_file("net.py")

    comments.set_deleted(page.review, comment.id, True)
    assert "Fix this" in page.whole_file("net.py")
    page.post(tapped)
    page.post(tapped)
    assert [each.record.from_line for each in sent(page)] == [2]


def test_fix_this_names_every_place_of_a_folded_lead_and_reaches_removed_lines(page):
    page.review.files = {
        "net.py": ("@login_required\ndef a():\n    go()\n", "def a():\n    go()\n")
    }
    page.post(address(page, "fix-lead"))
    assert [(each.record.side, each.record.from_line) for each in sent(page)] == [("old", 1)]
    page = show(page, {name: ("", f"{name[0]}()  # nosec\n") for name in ("net.py", "*b*.py")})
    page.post(address(page, "fix-lead"))
    assert sent(page)[1].record.body.endswith(
        "\n\n    net.py:1: Check silenced: # nosec\n    *b*.py:1: Check silenced: # nosec"
    )


def test_a_withheld_file_has_a_lead_that_can_be_fixed_without_reading_it(repo):
    repo.commit({"a.py": "go()\n"})
    repo.write(".env", "TOKEN=hunter2\n")
    page = Page(Scene.of(repo).review)
    html = page.whole_file(".env")
    assert "Likely secret, not ignored by git. It could be committed" in html
    page.post(address(page, "fix-lead", html))
    (comment,) = sent(page)
    assert comment.record.file == ".env" and "hunter2" not in html + comment.record.body
