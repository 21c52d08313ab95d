"""Renders the Markdown of comments and summaries safely: no raw HTML, and no remote images."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from reviewtool.base.text import printable
from reviewtool.records.fields import digest_of
from reviewtool.records.pictures import PICTURE, Picture
from reviewtool.review.mentions import PATH_AND_LINE
from reviewtool.web.urls import url

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline

_DUNDER = re.compile(r"__[a-z][a-z0-9_]{0,40}__")
# Matches the `[text](` that starts a link. The text may hold one nested pair of brackets.
_LINK_TEXT = re.compile(r"\[(?:\\.|[^\\\[\]]|\[[^\[\]]{0,999}\]){0,999}+\]\(", re.DOTALL)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_THUMBNAIL = Markup(
    '<button type="button" class="thumbnail" data-sheet="{sheet}">'
    '<span class="frame"><span class="picture">'
    '<img src="{image}" alt="" loading="lazy">{box}</span></span> '
    '<span class="unseen">Picture: </span>{caption}</button>'
)
_BOX = Markup('<span class="area" style="--x:{x};--y:{y};--w:{w};--h:{h}"></span>')
_WORD = re.compile(r"[^\W\d_]+")
# Source text that rendering hides harmlessly: a link's URL, a fence's language, an entity's name.
_UNSHOWN = re.compile(r"\]\(https?://[^\s()]{0,999}\)|```\w{1,20}$|&\w{1,9};", re.MULTILINE)
# Finds references in HTML to a line (`app.py:12`) or to a recorded command run by id (`run:r2`).
# Links, code blocks and tags match too, so that references inside them are skipped.
_CANDIDATE = re.compile(
    r"(?s)(?P<code><code>)?(?<![\w/.:-])run:(?P<run>r\d{1,9})\b(?(code)</code>)\.?"
    rf"|<a .*?</a>|<pre.*?</pre>|<[^>]*>|{PATH_AND_LINE}"
)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Reference definitions are off because they would hide text: `[note]: x` renders as nothing.
    markdown = MarkdownIt("js-default", {"html": False, "breaks": True})
    markdown.inline.ruler.before("emphasis", "dunder", _dunder)
    markdown.inline.ruler.before("link", "bracket", _bracket)
    markdown.inline.ruler.before("link", "picture", _picture)
    markdown.core.ruler.push("direction", _direction)
    return markdown.disable(["image", "reference"])


def _dunder(state: "StateInline", silent: bool) -> bool:
    """An inline rule that keeps a name such as __init__ as text, and not as bold."""
    name = _DUNDER.match(state.src, state.pos, state.posMax)
    if name:
        state.pending += "" if silent else name[0]
        state.pos = name.end()
    return name is not None


def _bracket(state: "StateInline", silent: bool) -> bool:
    """A Markdown rule that emits a non-link `[` as text, bypassing the slow built-in link rule."""
    if state.src[state.pos] != "[" or _LINK_TEXT.match(state.src, state.pos, state.posMax):
        return False
    state.pending += "" if silent else "["
    state.pos += 1
    return True


def _picture(state: "StateInline", silent: bool) -> bool:
    """A Markdown rule that renders a picture attached to the review as a thumbnail."""
    match = PICTURE.match(state.src, state.pos, state.posMax)
    if match and not silent:
        picture = Picture.of(match)
        box = picture.area and _BOX.format(**picture.area.model_dump())
        sheet, image = (url(name, digest=picture.digest) for name in ("picture-sheet", "picture"))
        html = _THUMBNAIL.format(sheet=sheet, image=image, caption=picture.caption, box=box or "")
        state.push("html_inline", "", 0).content = str(html)
    state.pos = match.end() if match else state.pos
    return match is not None


def _direction(state: "StateCore") -> None:
    """Adds dir="auto" to top-level blocks if the text has any right-to-left script."""
    if _RIGHT_TO_LEFT.search(state.src):
        for token in state.tokens:
            if token.level == 0 and token.nesting == 1:
                token.attrSet("dir", "auto")


# Cached, since rendering a list of 500 comments on every page update would take 55 ms.
@lru_cache(maxsize=2_000)
def prose(source: str) -> Markup:
    html = _markdown().render(printable(source))
    # The renderer escapes every "<" in the text, so these replacements touch only its own tags.
    html = html.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
    return Markup(html.replace("<table>", '<table tabindex="0">').strip())


def foreign_prose(source: str) -> Markup:
    """Renders a GitHub comment, or shows its source if rendering would hide any word.

    The reviewer may forward it to the agent, and so must be able to read all of it.
    """
    html = prose(source.replace("](picture:", "] (picture:"))
    shown = set(_WORD.findall(Markup(str(html).replace("<", " <")).striptags()))
    if shown.issuperset(_WORD.findall(_UNSHOWN.sub(" ", source))):
        return html
    return Markup("<p>{}</p>").format(Markup("<br>").join(printable(source).split("\n")))


@lru_cache(maxsize=2_000)
def with_places_marked(html: Markup, source: str, seq: int = 0) -> Markup:
    """Marks each reference to a line or a command run with a <span>, for `Context.render` to fill.

    `source` is the message that `html` was rendered from. `seq` is its sequence number in the
    review's log, which distinguishes messages with the same text.
    """

    def marked(match: re.Match[str]) -> str:
        if match["run"]:
            return f'<span data-shows="{match["run"]}"></span>'
        if not any(map(str.isalpha, match["path"] or "")):
            return match[0]
        return f'<span data-cites="{text_hash} {seq}">{match[0]}</span>'

    text_hash = digest_of(source)
    return Markup(_CANDIDATE.sub(marked, html))


def with_code(message: str) -> Markup:
    """Escapes one of reviewtool's own messages, and turns its `backticks` into <code>."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def summary(source: str, length: int = 140) -> str:
    """Reduces Markdown to plain text of at most `length` characters, for a line in a list."""
    words = Markup(prose(source[: 4 * length])).striptags()
    return words if len(words) <= length else words[: length - 1].rstrip() + "…"
