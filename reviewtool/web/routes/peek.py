"""Looking beyond the diff: a name, a text or a whole file."""

import re

from reviewtool.base.errors import BadInput
from reviewtool.web.routes.call import Call, Reply, Routes

routes = Routes()

_NAME = re.compile(r"[\w$-]{1,200}[?!]?")
_QUERY_CHARS = 200


@routes.get("/ui/peek")
def whole_file(call: Call) -> Reply:
    from reviewtool.web.views import peek

    line = call.number("line") if call.has("line") else None
    drawn = set(call.numbers("part"))
    view = peek.file_view(call.board, call.live.highlighter, call.text("path"), line, drawn)
    return call.render("peek/file.html", file=view)


@routes.get("/ui/peek-name")
def name(call: Call) -> Reply:
    from reviewtool.web.views import peek

    if not _NAME.fullmatch(call.text("name")):
        raise BadInput("Only a single name can be looked up. Use Search for other text.")
    change, highlighter = call.board.change, call.live.highlighter
    view = peek.name_view(change, highlighter, call.text("name"), call.text("near"))
    return call.render("peek/name.html", found=view)


@routes.get("/ui/peek-text")
def text(call: Call) -> Reply:
    from reviewtool.web.views import peek

    query = call.text("q")[:_QUERY_CHARS]
    if not query.strip():
        raise BadInput("Give some text to search for.")
    return call.render("peek/text.html", found=peek.text_view(call.board.change, query))
