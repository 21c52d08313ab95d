"""The least that a page costs on reviewtool's libraries: one row of code, from one template.

It is run as a script, with the options that `tools.serving` gives.
"""

import socket

import click
import uvicorn
from jinja2 import Template
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

PAGE = """<!DOCTYPE html>
<meta name="viewport" content="width=device-width">
<main data-file><div class="row"><code>{{ row.code }}</code></div></main>"""


class Row(BaseModel):
    code: str


def page(request):
    return HTMLResponse(Template(PAGE).render(row=Row(code="pass")))


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.option("--host")
@click.option("--port", type=int)
def main(host, port):
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=[Route("/", page)]), log_level="error"))
    listening = socket.create_server((host, port))
    click.echo(f"http://{host}:{port}/")
    server.run([listening])


if __name__ == "__main__":
    main()
