import re

import pytest

from reviewtool.pages.markup import with_script, with_source_lines
from reviewtool.pages.preview import preview
from tests.support.scene import Scene

PAGE = '<!doctype html>\n<link rel="stylesheet" href="/style.css">\n<p>{}</p>\n'


def lines_of(html):
    return re.findall(r'<(\w+) data-reviewtool-lines="(\d+) (\d+)"', with_source_lines(html))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<div\n  id=a>\n<b>x</b>\n</div>", "div 1 4, b 3 3"),
        ("<ul>\n<li>a\n<li>b<br/>\n</ul>", "ul 1 4, li 2 2, li 3 3, br 3 3"),
        ("<svg><title/></svg>\n<p>", "svg 1 1, title 1 1, p 2 2"),
        ("<main>" + "\n" * 30 + "</main>", "main 1 1"),
        (
            "<!-- <p> -->\n<script>'<p>'</script><textarea><p></textarea>",
            "script 2 2, textarea 2 2",
        ),
        ("é\u2028\x0c</i><![odd]>\n<P title='>'>", "P 2 2"),
    ],
)
def test_each_element_carries_its_source_lines(html, expected):
    assert ", ".join(map(" ".join, lines_of(html))) == expected
    assert re.sub(r' data-reviewtool-lines="\d+ \d+"', "", with_source_lines(html)) == html


def test_a_hint_to_connect_elsewhere_is_disarmed():
    html = with_source_lines('<link rel="Preconnect" href="https://example.invalid">')
    assert html.index('rel=""') < html.index("Preconnect")


def test_the_script_follows_the_doctype_and_the_head_but_not_a_header():
    assert with_script("<!-- a -->\n<!DOCTYPE html><html><head><title>", "|").endswith("|<title>")
    assert with_script("<header>", "|") == "|<header>"


@pytest.fixture
def change(repo):
    files = {"site/docs/a.html": PAGE.format("Old"), "site/style.css": "p { color: red }"}
    repo.commit({**files, "site/app.js": "1", "site/.env": "KEY=1", ".gitignore": "built.js\n"})
    repo.write("site/docs/a.html", PAGE.format("Café").encode("cp1252"))
    repo.write("site/style.css", "p { background: url('/dot.png') }")
    repo.write("site/new.js", "2")
    repo.write("site/built.js", "3")
    (repo.root / "site/link.css").symlink_to(repo.root / "site/.env")
    return Scene.of(repo).review.change()


def test_each_side_has_its_own_files(change):
    assert b">Old<" in preview(change, "old", "site/docs/a.html").body
    assert ">Café<" in preview(change, "new", "site/docs/a.html").body.decode()
    assert preview(change, "old", "site/style.css").body == b"p { color: red }"
    assert preview(change, "old", "site/app.js").body == b"1"
    assert [preview(change, side, "site/new.js").status_code for side in ("old", "new")] == [
        404,
        200,
    ]


def test_a_path_from_the_root_is_found_in_the_nearest_folder_that_has_it(change):
    assert b'href=".site-root/style.css"' in preview(change, "new", "site/docs/a.html").body
    assert b"url('.site-root/dot.png')" in preview(change, "new", "site/style.css").body
    found = preview(change, "new", "site/docs/.site-root/style.css")
    assert found.headers["location"] == "../../style.css"


def test_every_path_in_markup_is_turned_and_none_in_text(repo):
    page = '<img src="/a" srcset="/b 1x, /c 2x"><style>p{x:url(/d)}</style><p>url(/e) src="/f"'
    repo.commit({"README.md": "A\n"})
    repo.write("a.html", page)
    body = preview(Scene.of(repo).review.change(), "new", "a.html").body.decode()
    assert re.findall(r"\.site-root/(\w)", body) == list("abcd")


@pytest.mark.parametrize(
    "path",
    ["site/.env", "site/built.js", "site/link.css", ".git/config", "../x", "site/.site-root/.env"],
)
def test_what_a_peek_cannot_read_is_not_served(change, path):
    assert {preview(change, side, path).status_code for side in ("old", "new")} == {404}
