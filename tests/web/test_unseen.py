"""What Finish says has not been seen."""

import re
from html import unescape

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.web.dom_ids import file_id
from tests.support.payments import PAYMENT, choice, locate
from tests.web.page import Page

BLOCK = "".join(f"total_{n} = compute(items[{n}], rate)\n" for n in range(40))
PARTS = [f"src/part_{n}.py" for n in range(5)]


def told(page):
    """The names under each line."""
    groups = re.findall(
        r'<details id="unseen-(\w+)"(.*?)</details>', page.get("/ui/finish").text, re.S
    )
    names = re.compile(r"<span>(.*?) <small>")
    return {id: sorted(map(unescape, names.findall(html))) for id, html in groups}


def look_at(page, *paths, lines="0-999"):
    page.post("/ui/looked", file=[f"{file_id(p)} {page.version(p)} {lines}" for p in paths])


def look_at_leads(page):
    stamps = re.findall(r'data-lead-stamp="([^"]+)"', page.get("/ui/leads").text)
    page.post("/ui/looked", lead=stamps)
    return stamps


@pytest.fixture
def wide(page):
    page.review.files |= dict.fromkeys(PARTS, ("a = 1\n", "a = 2\n"))
    return page


def test_only_source_with_something_to_read_is_listed(page):
    others = ("tests/test_a.py", "README.md", "setup.cfg", "vendor/b.py")
    page.review.files = dict.fromkeys((*others, "c.py"), ("a\n", "b\n"))
    page.review.files |= {"from.py": (f"x = 1\n{BLOCK}", "x = 1\n"), "to.py": (None, BLOCK)}
    assert told(page) == {"files": ["c.py"]}
    assert "1 source file not seen" in page.get("/ui/finish").text


def test_a_file_is_seen_until_it_changes_and_a_restart_forgets_nothing(wide):
    look_at(wide, PAYMENT, *PARTS[:2])
    wide.post("/ui/viewed", file=file_id(PARTS[2]), on=1, version=wide.version(PARTS[2]))
    assert told(Page(wide.review))["files"] == PARTS[3:]

    stale = f"{file_id(PARTS[2])} {wide.version(PARTS[2])} 0-999"
    for path in PARTS[0], PARTS[2]:
        wide.review.edit("a = 2", "a = 3", path)
    page = Page(wide.review)
    assert told(page)["files"] == [PARTS[0], *PARTS[2:]]
    look_at(page, PARTS[0])
    page.post("/ui/looked", file=[stale, "", "none 1 1-2", "x y 9-1"], lead="none")
    assert told(page)["files"] == PARTS[2:]


def test_a_lead_is_looked_at_until_it_says_something_else(page):
    page.review.files = {"a.py": ("TIMEOUT = 1\n", "TIMEOUT = 2\n")}
    page.review.files["tests/test_a.py"] = ("a = 1\n", "a = 2\n")
    (summary,) = told(page)["leads"]
    stale = look_at_leads(page)
    assert "leads" not in told(page)
    page.review.edit("2", "90", "a.py")
    page = Page(page.review)
    page.post("/ui/looked", lead=stale)
    assert told(page)["leads"] == [summary.replace("2", "90")]
    key = re.search(r"dismiss-lead\?key=[^&]*", page.get("/ui/leads").text)[0]
    page.post(f"/ui/{key}", on=1)
    assert "leads" not in told(page)


def test_a_report_wakes_nobody(wide):
    wide.quiz(choice())
    before = wide.review.store.fingerprint(), wide.live.current().version, wide.status()
    look_at(wide, PAYMENT)
    assert look_at_leads(wide)
    assert (wide.review.store.fingerprint(), wide.live.current().version, wide.status()) == before


def test_files_with_no_question_are_told_even_when_all_were_seen(wide):
    look_at(wide, PAYMENT, *PARTS)
    look_at_leads(wide)
    assert told(wide) == {}
    wide.quiz(choice())
    wide.answer("z1:q1", 0)
    assert told(wide) == {"unasked": PARTS}
    wide.post("/ui/put-away", id="z1", on=1)
    assert told(wide) == {"unasked": PARTS}


def test_the_file_of_a_target_is_not_given_away_before_the_verdict(wide):
    wide.quiz(locate(), choice(file=PARTS[0], from_line=1, to_line=1))
    wide.answer("z1:q2", 0)
    assert PAYMENT in told(wide)["unasked"]
    wide.answer("z1:q1", Anchor(file=PAYMENT, from_line=14))
    assert told(wide)["unasked"] == PARTS[1:]


def test_a_small_fix_that_was_read_shows_nothing(page):
    page.review.files[PARTS[0]] = "a = 1\n", "a = 2\n"
    page.quiz(choice())
    page.answer("z1:q1", 0)
    assert set(told(page)) == {"files", "leads", "unasked"}
    look_at(page, PAYMENT, PARTS[0])
    look_at_leads(page)
    assert told(page) == {}


@pytest.mark.parametrize(
    "damage", [b"", b"\xff{", b"[]", b'{"shown": "0", "seen": "x", "read": ""}']
)
def test_a_damaged_file_is_begun_again(wide, damage):
    look_at(wide, PAYMENT)
    (wide.review.store.places.data / "looked.json").write_bytes(damage)
    look_at(wide, *PARTS)
    assert told(wide)["files"] == [PAYMENT]
