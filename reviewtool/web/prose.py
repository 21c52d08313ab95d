"""Markdown with no raw HTML, and nothing that makes a request by itself."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from reviewtool.base.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline

_DUNDER = re.compile(r"__[a-z][a-z0-9_]{0,40}__")
# A link's text may hold one more pair of brackets.
_LINK_TEXT = re.compile(r"\[(?:\\.|[^\\\[\]]|\[[^\[\]]{0,999}\]){0,999}+\]\(", re.DOTALL)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Reference definitions are off because they would hide text: `[note]: x` renders as nothing.
    markdown = MarkdownIt("js-default", {"html": False, "breaks": True})
    markdown.inline.ruler.before("emphasis", "dunder", _dunder)
    markdown.inline.ruler.before("link", "bracket", _bracket)
    markdown.core.ruler.push("direction", _direction)
    return markdown.disable(["image", "reference"])


def _dunder(state: "StateInline", silent: bool) -> bool:
    """In a code review, __init__ is a name and not a bold word."""
    name = _DUNDER.match(state.src, state.pos, state.posMax)
    if name:
        state.pending += "" if silent else name[0]
        state.pos = name.end()
    return name is not None


def _bracket(state: "StateInline", silent: bool) -> bool:
    """Passes a [ that opens no link. The link rule would look a hundred brackets deep for each."""
    if state.src[state.pos] != "[" or _LINK_TEXT.match(state.src, state.pos, state.posMax):
        return False
    state.pending += "" if silent else "["
    state.pos += 1
    return True


def _direction(state: "StateCore") -> None:
    """Each paragraph, list or quotation runs the way of its first letter."""
    if _RIGHT_TO_LEFT.search(state.src):
        for token in state.tokens:
            if token.level == 0 and token.nesting == 1:
                token.attrSet("dir", "auto")


# An open list of 500 cards is drawn again on every update, and this saves 55 ms each time.
@lru_cache(maxsize=2_000)
def prose(source: str) -> Markup:
    html = _markdown().render(printable(source))
    # The renderer has escaped every other "<", so these are its own tags.
    html = html.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
    return Markup(html.replace("<table>", '<table tabindex="0">').strip())


def with_code(message: str) -> Markup:
    """One of reviewtool's own messages, which put commands between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def summary(source: str, length: int = 140) -> str:
    """The words alone, for a line in a list."""
    words = Markup(prose(source[: 4 * length])).striptags()
    return words if len(words) <= length else words[: length - 1].rstrip() + "…"
