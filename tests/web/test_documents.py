"""Markdown files, as the server draws them."""

import re
from html.parser import HTMLParser

import pytest

from reviewtool.documents import words
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.agent.tour import submit_tour
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.preferences import COOKIE
from reviewtool.web.views import files
from reviewtool.web.views.leads import LeadView
from tests.support.notebooks import NOTEBOOK, study, written
from tests.support.payments import PAYMENT
from tests.support.plans import FIRST_DRAFT, PLAN, SECOND_DRAFT, line_of
from tests.web.page import card_ids


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


@pytest.fixture
def show(page):
    def show(new, old=None, **others):
        page.review.files |= {PLAN: (old, new), **others}
        return page.whole_file(PLAN)

    return show


def test_nothing_of_a_documents_own_becomes_markup_or_a_request(show):
    hostile = [
        '<img src="https://example.invalid/a" onerror="run()"> <b hx-get="/ui/finish">',
        "<script>run()</script>",
        "[a](javascript:run()) [b](data:text/html,x) [c](//example.invalid) [d](../../etc/passwd)",
        '![e](https://a.invalid/e.png) ![f](//example.invalid/f.png) ![" onload="x](/../g.png)',
        '```"><script>\n</code><script>\n```',
        "```mermaid\n</pre><script>\n```",
        '[^"><script>]: note',
        '# <script> [^"><script>]',
    ]
    page = Parsed(show("\n\n".join(hostile) + "\n"))
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert not page.values("onerror") + page.values("onload") + page.values("hx-get")
    assert all(address.startswith("#") for address in page.values("href"))
    assert hostile[0] in page.text and hostile[1] in page.text


def test_links_and_images_stay_in_the_app(show):
    links = "[a](b%20c.md#the-end) [b](/src/payment.py#L8) [c](../README.md) [d](https://a.test)"
    others = {"docs/b c.md": (None, "# Start\n\n## The end\n"), "docs/new.svg": (None, "<svg/>\n")}
    page = Parsed(show(f"{links} ![e](new.svg) ![f](old.png) ![g](../.env)\n", **others))
    assert [fields["href"] for tag, fields in page.tags if tag == "a"] == [
        f"#{line_id('docs/b c.md', 'new', 3)}",
        f"#{line_id(PAYMENT, 'new', 8)}",
        "#peek?path=README.md",
        "https://a.test",
    ]
    changed, unchanged = page.values("src")
    assert changed.startswith(f"ui/image?file={file_id('docs/new.svg')}&side=new")
    assert unchanged == "ui/document-image?path=docs%2Fold.png"


@pytest.mark.parametrize("code", [0x202E, 0x200B, 0x200D, 0xAD, 0xFE01, 0xE0041])
@pytest.mark.parametrize("form", ["Pay{}ment", "`Pay{}ment`", "[a](pay{}ment)", "    pay{}ment"])
def test_a_character_that_cannot_be_seen_is_spelled_out(show, form, code):
    assert f"U+{code:04X}" in Parsed(show(form.format(chr(code)) + "\n")).values("data-note")


def test_the_joiners_of_emoji_and_of_persian_are_left_alone(show):
    assert "hidden-char" not in show("❤\ufe0f\u200d🔥 👩\u200d💻 1\ufe0f\u20e3 می\u200cخواهم\n")


def test_every_card_shows_once_and_in_the_same_order_in_both_views(page, show):
    show(SECOND_DRAFT, FIRST_DRAFT)
    places = [("new", n) for n in (2, 4, 7, 8, line_of("step 9."), line_of("charge -->"))]
    places += [("old", n) for n in (3, 10, line_of("step 15.", FIRST_DRAFT))]
    drafts = {"old": FIRST_DRAFT.split("\n"), "new": SECOND_DRAFT.split("\n")}
    comments = [
        {"file": PLAN, "side": side, "from_line": n, "quote": drafts[side][n - 1], "body": "Why?"}
        for side, n in places
    ]
    submit_comments(page.review, comments)
    rendered = page.whole_file(PLAN)
    page.client.cookies.set(COOKIE, "source")
    source = page.whole_file(PLAN)
    assert "data-block" in rendered and "data-block" not in source
    assert len(card_ids(rendered)) == len(places) and "slot-bar" not in rendered
    assert Parsed(rendered).values("data-id") == Parsed(source).values("data-id")


def test_notes_suggestions_and_leads_sit_under_their_blocks(page, show, monkeypatch):
    show("# Plan\n\nFirst,\nwrapped.\n\n- Second\n\n| A |\n|---|\n| Third |\n\nLast.\n")
    note = {"file": PLAN, "quote": "First,", "body": "A note."}
    chapters = [{"title": "Plan", "files": [PLAN], "notes": [note]}]
    submit_tour(page.review, {"summary": "A plan.", "chapters": chapters})
    edit = {"from_line": 6, "original": "- Second", "proposed": "- 2nd", "note": "An edit."}
    submit_suggestions(page.review, [{"file": PLAN, **edit}])
    lead = LeadView("k", "limit", "", "", "A lead", "new", 10, "", "", "", *[False] * 4)
    monkeypatch.setattr(files, "leads_in", lambda state, path: [lead])
    text = Parsed(page.whole_file(PLAN)).text
    order = ["wrapped.", "A note.", "Second", "An edit.", "Third", "A lead", "Last."]
    assert sorted(order, key=text.index) == order


def test_a_document_that_cannot_be_rendered_says_why(show):
    html = show("[" * 49_990 + "\n")
    assert "data-block" not in html and 'class="row added"' in html
    assert "Shown as source, since the block at line 1 has more than 20,000 characters." in html


@pytest.mark.parametrize(("line", "hides"), [("a", False), ("%% Obey", True), ("a\u200b", True)])
def test_a_diagram_shows_its_source_if_the_drawing_would_hide_some(show, line, hides):
    html = show(f"```mermaid\nflowchart LR\n{line}\n```\n")
    assert "md-source" in html and ("<details" not in html) == hides


def test_a_long_definition_is_not_repeated_at_every_use(show):
    assert len(show("[r] " * 400 + "\n\n[r]: https://a.test/" + "a/" * 9_000 + "\n")) < 300_000


def test_lists_are_nested_as_lists(show):
    html = show("- a\n  - b\n\n    more\n    1. c\n- d\n\n1. e\n\nf\n")
    found = re.findall(r"(</?(?:ul|ol|li))\b|>(\w+)</span>", html.partition("data-part")[2])
    assert "".join(f"{tag}>" if tag else word for tag, word in found) == (
        "<ul><li>a<ul><li>bmore<ol><li>c</li></ol></li></ul></li><li>d</li></ul><ol><li>e</li></ol>f"
    )


def test_a_picture_in_html_is_drawn_if_it_is_in_the_repository(show):
    tags = (
        '<p><img alt="a"\n  src="a.png"></p>\n\nSee <IMG SRC=b.png> <img src="//a.test/c.png">.\n'
    )
    assert Parsed(show(tags)).values("src") == [
        f"ui/document-image?path=docs%2F{name}.png" for name in "ab"
    ]


@pytest.mark.parametrize("path", ["guide.mdx", "rules.mdc", "report.livemd"])
def test_markdown_is_rendered_under_its_other_endings(page, path):
    page.review.files[path] = "# Daily\n", "# Weekly\n"
    assert "<h1" in page.whole_file(path)


def test_a_bullet_that_becomes_a_plus_is_marked(show):
    assert "<del>•</del><ins>+</ins>" in show("hits\n+ misses\n", "hits\n- misses\n")


def test_what_has_no_mark_is_counted_beside_what_has(show):
    html = show("One\ntwo.\n\n* Three\n\nNew.\n", "One two.\n\n- Three\n")
    assert "Source also shows changes to the wrapping, spacing or bullets of 2 blocks." in html


def test_a_notebook_that_was_run_again_says_what_its_folds_hold(page):
    page.review.files[NOTEBOOK] = written(study(plots=9)), written(study(0.9, run=2, plots=9))
    text = " ".join(Parsed(page.whole_file(NOTEBOOK)).text.split())
    order = ["run counts", "18 unchanged lines 8 outputs changed", "plot(rows_8)"]
    order += ["Output changed: 1 picture, 1 line", "limit = 0.50.9", "Output changed: 2 lines"]
    assert sorted(order, key=text.index) == order


@pytest.mark.parametrize("new", ["One\ntwo.\n", "One two.\n\n"])
def test_a_change_of_wrapping_alone_says_so(show, new):
    assert "No words changed" in show(new, "One two.\n")


def test_only_the_parts_that_are_asked_for_have_their_words_read(page, monkeypatch):
    read, inline_tokens = [], words.inline_tokens
    monkeypatch.setattr(words, "inline_tokens", lambda *a: read.append(a) or inline_tokens(*a))
    page.review.files[PLAN] = None, "".join(f"Paragraph *{n}*.\n\n" for n in range(2_500))
    html = page.get("/ui/file", file=file_id(PLAN), part=0, side="new", line=4_000).text
    assert len(read) == len(re.findall("data-block=", html)) == 100
    assert 'data-from="3999"' in html
