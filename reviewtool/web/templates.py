"""The template environment. A template gets views and plain values, and nothing else."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup, escape

from reviewtool.base.resources import resource
from reviewtool.base.text import counted, printable
from reviewtool.web.compiled_templates import CompiledTemplates
from reviewtool.web.prose import prose, summary, with_code
from reviewtool.web.urls import page_url, url
from reviewtool.web.views.place_links import with_places_marked


class _Unindented(Extension):
    """The formatter's layout is for the reader. Sent, it would repeat in every row and card."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"<[a-z][^<>]*\n[^<>]*", _on_one_line, re.sub(r"(?m)^ +", "", source))


def _on_one_line(tag: re.Match[str]) -> str:
    # The line breaks move to a comment, so that an error further on still names the right line.
    return "{#" + "\n" * tag[0].count("\n") + "#}" + tag[0].replace("\n", " ")


def _prose(source: str, *, places: bool = True) -> Markup:
    return with_places_marked(prose(source)) if places else prose(source)


def _with_places(text: str) -> Markup:
    """For text that is not Markdown. `Call.render` makes the links."""
    return with_places_marked(escape(printable(text)))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        extensions=[_Unindented],
        auto_reload=False,
        bytecode_cache=CompiledTemplates(settings=Path(__file__).read_bytes()),
    )
    environment.globals.update(page_url=page_url, url=url)
    environment.filters.update(prose=_prose, summary=summary, counted=counted, printable=printable)
    environment.filters.update(with_code=with_code, with_places=_with_places)
    return environment


def render(template: str, /, **context: Any) -> str:
    html = _environment().get_template(template).render(context)
    # A path that is not UTF-8 holds surrogates, which no response could encode.
    return html.encode("utf-8", "replace").decode()
