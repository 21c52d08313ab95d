"""Serves scripts and styles. Their URLs include a version hash, so browsers cache them forever."""

import re
from functools import cache
from hashlib import sha256
from posixpath import dirname, join, normpath

from markupsafe import Markup
from rcssmin import cssmin
from rjsmin import jsmin
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Scope

from reviewtool.base.resources import resource

_FOLDER = resource("static")
_SCRIPT_IMPORT = re.compile(r'^import [^";]*"(.+)";', re.M)
_STYLE_IMPORT = re.compile(r'^@import "(.+)";', re.M)


@cache
def static_prefix() -> str:
    files = sorted(path for path in _FOLDER.rglob("*") if path.is_file())
    stamps = [(path.name, path.stat().st_mtime_ns, path.stat().st_size) for path in files]
    return f"/static/{sha256(repr(stamps).encode()).hexdigest()[:8]}"


@cache
def modules(*entries: str) -> list[str]:
    """The addresses of these scripts and of all that they import, for a page to preload.

    A browser that had to discover them itself would need a round trip for each level of imports.
    """
    names = list(entries)
    for name in names:
        imported = (_resolve(name, each) for each in _SCRIPT_IMPORT.findall(_read(name)))
        names += [each for each in dict.fromkeys(imported) if each not in names]
    return [f"{static_prefix()}/{name}" for name in names]


@cache
def styles(name: str) -> Markup:
    """Returns the named style sheet with its @imports expanded, minified for inlining in a page."""
    css = _STYLE_IMPORT.sub(lambda rule: _read(_resolve(name, rule[1])), _read(name))
    return Markup(cssmin(css))


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _resolve(importer: str, relative: str) -> str:
    return normpath(join(dirname(importer), relative))


def asset_app() -> ASGIApp:
    return GZipMiddleware(Router([Mount("/static", _Assets(directory=_FOLDER))]), compresslevel=5)


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        # Ignore the URL's version hash, so that a tab opened before an upgrade can load scripts.
        name = path.partition("/")[2]
        response = await super().get_response(name, scope)
        if isinstance(response, FileResponse) and name.endswith(".js") and "vendor/" not in name:
            response = Response(jsmin(_read(name)), media_type="text/javascript")
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response
