"""The template environment."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reviewtool.base import limits
from reviewtool.base.resources import resource
from reviewtool.base.text import counted, printable
from reviewtool.web import assets
from reviewtool.web.compiled_templates import CompiledTemplates
from reviewtool.web.dom_ids import card_id, file_id
from reviewtool.web.prose import prose, summary
from reviewtool.web.views import labels


def ui(route: str, /, **fields: object) -> str:
    """The address of a fragment or an action. True is sent as 1; False and None are left out."""
    given = {
        name: 1 if value is True else value
        for name, value in fields.items()
        if value is not None and value is not False
    }
    return f"/ui/{route}?{urlencode(given)}" if given else f"/ui/{route}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(settings=Path(__file__).read_bytes()),
    )
    environment.globals.update(ui=ui, assets=assets, labels=labels, limits=limits)
    environment.filters.update(
        prose=prose,
        summary=summary,
        counted=counted,
        printable=printable,
        file_id=file_id,
        card_id=card_id,
    )
    return environment


def render(template: str, /, **context: Any) -> str:
    html = _environment().get_template(template).render(context)
    # A path that is not UTF-8 holds surrogates, which no response could encode.
    return html.encode("utf-8", "replace").decode()
