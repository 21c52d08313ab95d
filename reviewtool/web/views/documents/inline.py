"""Renders the text of a Markdown paragraph or heading as HTML, escaping any HTML in the source."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import groupby

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.text import BIDI_CONTROLS
from reviewtool.documents.words import Word
from reviewtool.web.views.diff.code import spelled_out
from reviewtool.web.views.documents.addresses import Addresses

Place = tuple[int, int]

_NEVER_SEEN = (
    f"\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5\u180e\u200b{BIDI_CONTROLS}"
    "\u2028\u2029\u2060-\u2065\u206a-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff"
)
_SHAPING = "\u200c\u200d\ufe00-\ufe0f"
# Matches invisible characters. A joiner or variation selector is allowed after a non-ASCII
# character, since emoji and some scripts need one.
_HIDDEN = re.compile(
    f"[{_NEVER_SEEN}]|(?<![^\0-\x7f])[{_SHAPING}](?!\u20e3)"
    f"|(?<=[{_SHAPING}])(?!(?<=\ufe0f)\u200d)[{_SHAPING}]"
)
_HIDDEN_IN_AN_EDIT = re.compile(f"{_HIDDEN.pattern}|[\u200c\u200d\ufe00-\ufe0e]")
_LINE_BREAK = re.compile(r"(<br ?/?>)\Z", re.IGNORECASE)


class InlineRenderer(Struct, frozen=True):
    addresses: Addresses
    # The (line, column) start and end of each stretch of text that a comment quotes.
    quoted: Sequence[tuple[Place, Place]] = ()
    colour: Callable[[Word], str] = lambda _: ""
    # Whether each word's column in the source file is known. False for a notebook, which is JSON.
    has_columns: bool = True

    def html(self, words: Sequence[Word]) -> Markup:
        """Renders words with their tags nested in this order: ins or del, link, emphasis, span."""
        html = []
        for mark, run in groupby(words, lambda word: word.mark):
            inner = "".join(self._links(list(run)))
            html.append(f"<{mark}>{inner}</{mark}>" if mark else inner)
        return Markup("".join(html))

    def _links(self, words: list[Word]) -> Iterator[str]:
        for link, run in groupby(words, lambda word: word.link):
            inner = "".join(self._emphases(list(run)))
            fields = None if link is None else self.addresses.link(link)
            if fields and Markup(inner).striptags():
                attributes = "".join(f' {name}="{escape(value)}"' for name, value in fields.items())
                yield f"<a{attributes}>{inner}</a>"
            else:
                yield inner

    def _emphases(self, words: list[Word]) -> Iterator[str]:
        for tags, run in groupby(words, lambda word: word.emphases):
            yield from (f"<{tag}>" for tag in tags)
            yield from map(self._span, self._stretches(list(run)))
            yield from (f"</{tag}>" for tag in reversed(tags))

    def _stretches(self, words: list[Word]) -> Iterator[tuple[Word, str]]:
        """Merge adjacent words that share a CSS class, and yield each result with its class."""
        word, names = words[0], self._class(words[0])
        for after in words[1:]:
            end = word.at and (word.at[0], word.at[1] + len(word.text))
            after_names = self._class(after)
            is_whole = "image" in (word.role, after.role) or (
                word.role == "html" and word.text.endswith(">")
            )
            if (after.at, after_names) == (end, names) and not is_whole:
                word = replace(word, text=word.text + after.text)
            else:
                yield word, names
                word, names = after, after_names
        yield word, names

    def _class(self, word: Word) -> str:
        names = [self.colour(word) if word.role == "text" else f"md-{word.role}"]
        if word.at and self.has_columns and self.quoted:
            end = word.at[0], word.at[1] + len(word.text)
            names += ["quoted"] * any(a < end and word.at < b for a, b in self.quoted)
        return " ".join(filter(None, names))

    def _span(self, stretch: tuple[Word, str]) -> str:
        word, names = stretch
        if word.role == "image":
            source = self.addresses.image(word.text)
            picture = f'<img src="{escape(source)}" alt="">' if source else ""
            return f'{picture}<span class="md-image" role="img" aria-label="Image"></span>'
        hidden = _HIDDEN_IN_AN_EDIT if word.mark else _HIDDEN
        text = hidden.sub(spelled_out, escape(word.text, quote=False))
        attributes = f' class="{names}"' if names else ""
        if word.at and self.has_columns:
            attributes += f' data-at="{word.at[0]}:{word.at[1]}"'
        html = f"<span{attributes}>{text}</span>" if attributes else text
        if word.role == "footnote":
            fields = self.addresses.footnote(word.text) if word.link is None else None
            link = fields and Markup('<a href="{href}" data-jump="{data-jump}">').format_map(fields)
            return f"<sup>{link}{html}</a></sup>" if link else f"<sup>{html}</sup>"
        if word.role == "target" and word.text.startswith(("(", "[")):
            return f"<wbr>{html}"
        breaks = word.role == "break" or (word.role == "html" and _LINE_BREAK.match(word.text))
        return f"{html}<br>" if breaks else html
