"""Escapes code, paths and prose, so that a Markdown renderer shows them literally."""

import re

from reviewtool.base.text import printable
from reviewtool.records.pictures import with_pictures_named
from reviewtool.review.output.terms import one_line

# Matches Markdown that is unsafe to render: HTML, an image, a link definition or a non-web link.
_MORE_THAN_TEXT = re.compile(r"<[^\s=<]|!\[|\]:|\]\((?!https?://)")


def span(text: str) -> str:
    text = one_line(text) or " "
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_run(code) + 1)
    info = language if re.fullmatch(r"[\w+-]{1,20}", language, re.ASCII) else ""
    return f"{fence}{info}\n{printable(code)}\n{fence}"


def quoted(prose: str) -> str:
    """Block-quotes Markdown, as a code block if it has HTML, images or unsafe links."""
    prose = with_pictures_named(prose)
    text = fenced(prose, "text") if _MORE_THAN_TEXT.search(prose) else printable(prose)
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
