"""Scripts and styles. Their address names their version, so a browser keeps them for good."""

import re
from functools import cache
from hashlib import sha256

from markupsafe import Markup
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from reviewtool.base.resources import resource

_FOLDER = resource("static")
# Safari has light-dark() only from 17.5. base.css has two switches that do the same anywhere.
_COLOUR = r"\s*((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+)"
_LIGHT_DARK = re.compile(rf"light-dark\({_COLOUR},{_COLOUR}\)")


@cache
def static_prefix() -> str:
    files = sorted(path for path in _FOLDER.rglob("*") if path.is_file())
    stamps = [(path.name, path.stat().st_mtime_ns, path.stat().st_size) for path in files]
    return f"/static/{sha256(repr(stamps).encode()).hexdigest()[:8]}"


@cache
def modules() -> list[str]:
    """The page imports every one, and each wires itself up."""
    return [f"{static_prefix()}/{name}" for name in _scripts()]


@cache
def _scripts() -> dict[str, str]:
    """Without indents and comment lines, which are a fifth of what a phone would be sent."""
    return {
        f"js/{path.name}": re.sub(r"(?m)^ *(//.*)?", "", path.read_text(encoding="utf-8"))
        for path in sorted(_FOLDER.glob("js/*.js"))
    }


@cache
def styles() -> Markup:
    """Inlined in the page, which saves a phone one round trip before the first paint."""
    paths = sorted(_FOLDER.glob("css/*.css"), key=lambda path: (path.stem != "base", path.name))
    css = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    # Comments and the formatter's line breaks are for the reader of the source.
    css = re.sub(r"(?s)/\*.*?\*/", "", css)
    css = _LIGHT_DARK.sub(r"var(--if-light,\1) var(--if-dark,\2)", css)
    return Markup(re.sub(r"\s*\n\s*", " ", re.sub(r"(?<=[{};])\n\s*", "", css)))


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=_FOLDER)

    async def get_response(self, path: str, scope: Scope) -> Response:
        # Any version is served, so that a tab that outlives an upgrade can still load a diagram.
        name = path.partition("/")[2]
        if script := _scripts().get(name):
            response = Response(script, media_type="text/javascript")
        else:
            response = await super().get_response(name, scope)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response
