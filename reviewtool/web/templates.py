"""The Jinja environment. Templates are given only views and plain values."""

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
from reviewtool.web.prose import prose, summary, with_code, with_places_marked
from reviewtool.web.urls import page_url, url


class _Unindented(Extension):
    """Strips indentation from templates as they compile, so it is not sent with every row."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"<[a-z][^<>]*\n[^<>]*", _on_one_line, re.sub(r"(?m)^ +", "", source))


def _on_one_line(tag: re.Match[str]) -> str:
    # The removed line breaks go into a Jinja comment, so that errors keep their line numbers.
    return "{#" + "\n" * tag[0].count("\n") + "#}" + tag[0].replace("\n", " ")


def _prose(source: str, *, places: bool = True, seq: int = 0) -> Markup:
    return with_places_marked(prose(source), source, seq) if places else prose(source)


def _with_places(text: str) -> Markup:
    """Escapes plain text and marks each `path:line` in it, which `Context.render` makes a link."""
    return with_places_marked(escape(printable(text)), text)


def _path(text: str) -> Markup:
    """Escapes a path, and lets it wrap after a slash instead of inside its name or line number."""
    return escape(printable(text)).replace("/", Markup("/<wbr>"))


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        extensions=[_Unindented],
        auto_reload=False,
        bytecode_cache=CompiledTemplates(settings=Path(__file__).read_bytes()),
    )
    made.globals.update(page_url=page_url, url=url)
    made.filters.update(prose=_prose, summary=summary, counted=counted, printable=printable)
    made.filters.update(with_code=with_code, with_places=_with_places, path=_path)
    return made


def render(template: str, /, **context: Any) -> str:
    html = environment().get_template(template).render(context)
    # A path that is not UTF-8 holds surrogates, which a response could not encode.
    return html.encode("utf-8", "replace").decode()
