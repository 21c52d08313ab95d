"""Configures markdown-it for GitHub's Markdown, with limits on its work."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.documents import Unrenderable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

    _InlineRule = Callable[[StateInline, bool], bool]

_STEPS_PER_LINE = 10
_SPARE_STEPS = 5_000
_MOST_TOKENS = 150_000
# The limit on a block's length times its "[" count, since the parser may rescan it for each "[".
_BRACKETS_BY_CHARS = 1_000_000
_FORMULA = re.compile(r"\$\$(?!.*\$\$)|\\\[$|\\begin(\{[\w*]+\})")


class Definitions(Struct, frozen=True):
    """A document's link definitions and footnote labels, which any block may refer to."""

    links: dict[str, Any]
    footnotes: set[str]


class Work(Struct, frozen=True):
    """An amount of Markdown parsing work, either allowed or used, in parser steps and tokens."""

    steps: int
    tokens: int

    @classmethod
    def allowed_for(cls, lines: int) -> Work:
        return cls(_SPARE_STEPS + _STEPS_PER_LINE * lines, _MOST_TOKENS)

    def less(self, done: Work) -> Work:
        return Work(self.steps - done.steps, self.tokens - done.tokens)


def block_tokens(
    lines: tuple[str, ...], start: int, allowed: Work
) -> tuple[list[Token], Definitions, Work]:
    """Parse only the block structure. Inline parsing is slower, so it is done on demand."""
    tokens: list[Token] = []
    found: dict[str, Any] = {"steps": 0, "start": start, "allowed": allowed}
    _markdown().block.parse("\n".join((*lines, "")), _markdown(), found, tokens)
    footnotes = set(found.get("footnotes", {}).get("refs", ()))
    definitions = Definitions(found.get("references", {}), footnotes)
    return tokens, definitions, Work(found["steps"], len(tokens))


def check_size(text: str, line: int) -> None:
    if len(text) > limits.BLOCK_CHARS:
        most = f"{limits.BLOCK_CHARS:,} characters"
        raise Unrenderable(f"the block at line {line:,} has more than {most}")
    if text.count("[") * len(text) > _BRACKETS_BY_CHARS:
        raise Unrenderable(f"the block at line {line:,} has too many brackets")


def inline_tokens(text: str, definitions: Definitions) -> list[Token]:
    # Build a fresh `footnotes` dictionary for each call, since the footnote plugin mutates it.
    labels = definitions.footnotes if "[^" in text else ()
    footnotes = {"refs": dict.fromkeys(labels, -1), "list": {}}
    found = {"references": definitions.links, "footnotes": footnotes}
    return _markdown().inline.parse(text, _markdown(), found, [])


@cache
def _markdown() -> MarkdownIt:
    # These are slow to import, and a page of code does not need them.
    from markdown_it import MarkdownIt, rules_inline
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

    options = ("html", "tasklists", "alerts", "strikethrough_single_tilde", "inline_definitions")
    markdown = MarkdownIt("js-default", dict.fromkeys(options, True))
    markdown.use(footnote_plugin, inline=False, move_to_end=False)
    markdown.use(gfm_autolink_plugin)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    chains = ["paragraph", "reference", "blockquote", "list"]
    markdown.block.ruler.before("table", "bounds", _bounds, {"alt": chains})
    markdown.block.ruler.at("math_block", _formula, {"alt": chains})
    markdown.inline.ruler.at("link", _keeping_source(rules_inline.link))
    markdown.inline.ruler.at("image", _keeping_source(rules_inline.image))
    return markdown


def _bounds(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A markdown-it rule that never matches, but raises Unrenderable if parsing costs too much."""
    state.env["steps"] += 1
    allowed: Work = state.env["allowed"]
    if state.env["steps"] > allowed.steps or state.level > 2 * limits.NESTING:
        raise Unrenderable(f"it is nested too deeply at line {state.env['start'] + line + 1:,}")
    # Limit the tokens: the parser pads short table rows, so a small input can make very many.
    if len(state.tokens) > allowed.tokens:
        raise Unrenderable("it has too many table cells")
    return False


def _formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A markdown-it rule that parses a LaTeX block as code, even straight after a paragraph."""

    def text(line: int) -> str:
        return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()

    opening = None if state.is_code_block(start) else _FORMULA.match(text(start))
    if not opening or silent:
        return bool(opening)
    closing = {"$$": "$$", "\\[": "\\]"}.get(opening[0], f"\\end{opening[1]}")
    rest, after = text(start)[opening.end() :], start + 1
    # Allow blank lines in a formula only if `$$` or the like is on its own line, followed by text.
    spans_blanks = not rest and after < end and not state.isEmpty(after)
    while closing not in rest and after < end and not (rest := text(after)).startswith("#"):
        if not (state.sCount[after] >= state.blkIndent if rest else spans_blanks):
            break
        after += 1
    token = state.push("code_block", "code", 0)
    token.info, token.map, state.line = "latex", [start, after], after
    token.content = state.getLines(start, after, state.blkIndent, True)
    return True


def _keeping_source(rule: _InlineRule) -> _InlineRule:
    """Wrap markdown-it's link or image rule to save the URL's raw source in the token's `meta`."""

    def keeping(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, silent):
            return False
        if not silent:
            is_link = state.src[start] == "["
            bracket = state.md.helpers.parseLinkLabel(state, start + (not is_link), is_link)
            state.tokens[-1].meta["target"] = state.src[bracket + 1 : state.pos]
        return True

    return keeping
