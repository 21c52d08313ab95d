import re
from collections import Counter

from starlette.testclient import TestClient
from tree_sitter import Language, Parser
from tree_sitter_javascript import language

from reviewtool.base.resources import resource
from reviewtool.web import assets

STATIC = resource("static")


def own(pattern):
    names = (path.relative_to(STATIC).as_posix() for path in STATIC.rglob(pattern))
    return [name for name in names if not name.startswith("vendor/")]


def tokens(node):
    if node.children:
        return [token for child in node.children for token in tokens(child)]
    return [] if node.type == "comment" else [node.text]


def test_minifying_changes_no_token_of_any_script():
    """rjsmin takes the spaces out of a template literal that is nested in another."""
    client, parser = TestClient(assets.asset_app()), Parser(Language(language()))
    for name in own("*.js"):
        source, sent = (STATIC / name).read_bytes(), client.get(f"/static/any/{name}").content
        assert len(sent) < len(source)
        assert tokens(parser.parse(sent).root_node) == tokens(parser.parse(source).root_node), name


def test_every_script_and_style_sheet_of_the_review_page_is_imported():
    sources = "".join((STATIC / name).read_text() for name in own("*.js") + own("*.css"))
    imported = set(re.findall(r'["/]([\w-]+\.(?:js|css))"', sources))
    names = {name.rpartition("/")[2] for name in own("*.*") if name.startswith(("js/", "css/"))}
    assert names - imported == {"start.js", "review.css"}


def test_no_folder_has_over_22_scripts():
    assert max(Counter(name.rpartition("/")[0] for name in own("*.js")).values()) <= 22


def test_no_has_selector_is_on_the_whole_page():
    """Chromium would then restyle every comment on the page after each edit to the DOM."""
    for name in own("*.css"):
        assert not re.search(r"\b(root|html|body|main):has\(", assets.styles(name)), name


def test_colours_work_in_safari_before_light_dark():
    assert not any("light-dark(" in assets.styles(name) for name in own("*.css"))
    assert "--light:initial;--dark:}" in assets.styles("css/review.css")
