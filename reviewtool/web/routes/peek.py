"""Routes that show code outside the diff: a name's definition, a text search, or a whole file."""

import re

from reviewtool.base.errors import BadInput
from reviewtool.web.routes.context import Context, Reply, Routes

routes = Routes()

_NAME = re.compile(r"[\w$-]{1,200}[?!]?")
_QUERY_CHARS = 200


@routes.get("/ui/peek")
def whole_file(ctx: Context) -> Reply:
    from reviewtool.web.views import peek

    line = ctx.number("line") if ctx.has("line") else None
    drawn = set(ctx.numbers("part"))
    view = peek.file_view(ctx.page, ctx.text("path"), line, drawn)
    return ctx.render("peek/file.html", file=view)


@routes.get("/ui/peek-name")
def name(ctx: Context) -> Reply:
    from reviewtool.web.views import peek

    if not _NAME.fullmatch(ctx.text("name")):
        raise BadInput("Only a single name can be looked up. Use Search for other text.")
    change, highlighter = ctx.page.change, ctx.page.highlighter
    view = peek.name_view(change, highlighter, ctx.text("name"), ctx.text("near"))
    return ctx.render("peek/name.html", found=view)


@routes.get("/ui/peek-text")
def text(ctx: Context) -> Reply:
    from reviewtool.web.views import peek

    query = ctx.text("q")[:_QUERY_CHARS]
    if not query.strip():
        raise BadInput("Give some text to search for.")
    return ctx.render("peek/text.html", found=peek.text_view(ctx.page.change, query))
