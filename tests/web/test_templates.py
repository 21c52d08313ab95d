"""Templates can be read, and cannot reach a question's key."""

import re
from dataclasses import is_dataclass

import pytest
from jinja2 import Template
from msgspec import Struct
from starlette.routing import Route

from reviewtool.base.resources import resource
from reviewtool.review.agent import replies
from reviewtool.review.layout.scores import Score
from reviewtool.web import templates
from reviewtool.web.preferences import Preferences
from reviewtool.web.urls import url
from tests.support.payments import choice
from tests.web.page import BOX, PNG, Page
from tests.web.route_tables import ROUTES, SHEETS

TEMPLATES = sorted(resource("templates").rglob("*.html"))
SCRIPTS = sorted(resource("static").glob("js/**/*.js"))
QUERY = r"\|\s*(select|reject|map|sort|dictsort|groupby|unique|length|count|sum|min|max)(attr)?\b"


def strangers(value, path):
    """Whatever can be reached from a value and is neither a view nor a plain value."""
    kind = type(value)
    if value is None or isinstance(value, str | int | float):
        return
    if isinstance(value, dict):
        inside = [*value.items(), *enumerate(value)]
    elif isinstance(value, list | tuple | set | frozenset):
        inside = enumerate(value)
    elif (is_dataclass(value) or isinstance(value, Struct)) and (
        kind.__module__.startswith("reviewtool.web.views.") or kind in (Preferences, Score)
    ):
        inside = [(name, getattr(value, name)) for name in dir(value) if name[0] != "_"]
    else:
        yield f"{path} is a {kind.__name__}"
        return
    for name, each in inside:
        yield from strangers(each, f"{path}.{name}")


def test_a_template_is_given_only_views_and_plain_values(busy, monkeypatch):
    busy.review.files["z.png"] = (None, PNG)
    busy.quiz(choice(file="z.png", kind="area", area=BOX), choice(to_line=900))
    busy.request()
    busy.answer("z1:q1", 0)
    since = busy.live.current().version
    replies.reply(busy.review, "c1", "It is a guess.")
    contexts, render = [], Template.render
    monkeypatch.setattr(
        Template,
        "render",
        lambda self, given: contexts.append((self.name, given)) or render(self, given),
    )

    for path in [*SHEETS, "/ui/feedback"]:
        busy.get(path, since=since, q="card")
    busy.get("/ui/updates", since="before a restart")
    for route, (good, _) in ROUTES.items():
        if route.startswith("GET") and good is not None:
            busy.get(route.split()[1], **good)

    assert {"pages/review.html", "files/file.html", "cards/comment.html"} <= dict(contexts).keys()
    assert [fault for name, given in contexts for fault in strangers(given, name)] == []
    jinjas_own = {"range", "dict", "lipsum", "cycler", "joiner", "namespace"}
    assert templates.environment().globals.keys() - jinjas_own == {"url", "page_url"}


def test_the_walk_finds_an_item_and_a_callable(busy):
    found = strangers({"cards": [busy.item("c1")], "get": busy.live.current}, "context")
    assert list(found) == ["context.cards.0 is a CommentItem", "context.get is a method"]


@pytest.mark.parametrize("fault", [QUERY, r"^.{111,}"], ids=["a query", "a long line"])
def test_no_template_has(fault):
    lines = [(path.name, line) for path in TEMPLATES for line in path.read_text().splitlines()]
    assert [each for each in lines if re.search(fault, each[1])] == []


def test_every_address_comes_from_the_builder_and_names_a_route(page):
    served = {route.path for route in page.app.routes if isinstance(route, Route)}
    sources = {path.name: path.read_text() for path in [*TEMPLATES, *SCRIPTS]}
    assert [name for name, source in sources.items() if "ui/" in source] == ["server.js"]
    named = set(re.findall(r"""\burl\(["']([\w/-]+)""", "".join(sources.values())))
    assert len(named) > 20
    assert {f"/{url(name)}" for name in named - {"events"}} <= served


def test_the_sample_leads_to_its_first_question_until_that_is_answered(busy):
    busy.review.store.update_meta(sample=True)
    busy = Page(busy.review)
    assert "Go to question 1" in busy.get("/").text
    busy.answer("z1:q1", 1)
    assert "Go to question 1" not in busy.get("/").text
