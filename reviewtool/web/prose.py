"""Markdown with no raw HTML, and nothing that makes a request by itself."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from reviewtool.base.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_DUNDER = re.compile(r"__[a-z][a-z0-9_]{0,40}__")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Reference definitions are off because they would hide text: `[note]: x` renders as nothing.
    markdown = MarkdownIt("js-default", {"html": False, "breaks": True})
    markdown.inline.ruler.before("emphasis", "dunder", _dunder)
    return markdown.disable(["image", "reference"])


def _dunder(state: "StateInline", silent: bool) -> bool:
    """In a code review, __init__ is a name and not a bold word."""
    name = _DUNDER.match(state.src, state.pos, state.posMax)
    if name:
        state.pending += "" if silent else name[0]
        state.pos = name.end()
    return name is not None


# An open list of 500 cards is drawn again on every update, and this saves 55 ms each time.
@lru_cache(maxsize=2_000)
def prose(source: str) -> Markup:
    html = _markdown().render(printable(source))
    # The renderer has escaped every other "<", so these are its own tags.
    html = html.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
    return Markup(html.replace("<table>", '<table tabindex="0">').strip())


def summary(source: str, length: int = 140) -> str:
    """The words alone, for a line in a list."""
    words = Markup(prose(source[: 4 * length])).striptags()
    return words if len(words) <= length else words[: length - 1].rstrip() + "…"
