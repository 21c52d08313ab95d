"""Template data for a GitHub pull request thread that is shown in the diff."""

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup
from msgspec import Struct

from reviewtool.diff.change import Text
from reviewtool.records.fields import digest_of
from reviewtool.review.pull_request.threads import quotation
from reviewtool.review.state.items import RemoteItem
from reviewtool.sources.github.reading import Post
from reviewtool.web.prose import foreign_prose
from reviewtool.web.views.cards.context import CardContext
from reviewtool.web.views.diff.rows import GapView, Row

_SUGGESTION = re.compile(r"^(`{3,})suggestion[ \t]*\n(.*?)^\1`*[ \t]*$", re.M | re.S)
# A comment with more ```suggestion blocks than this stays text, as matching them can be slow.
_MOST_SUGGESTIONS = 20


class PostBlock(Struct, frozen=True):
    prose: Markup
    suggestion: Sequence[Row | GapView] = ()


class PostView(Struct, frozen=True):
    post: Post
    blocks: list[PostBlock]


class RemoteView(Struct, frozen=True):
    url: str
    posts: list[PostView]
    count: int
    is_under_own: bool  # True if the thread began as a comment that this reviewer published.
    is_outdated: bool
    can_reply: bool
    can_resolve: bool
    reply: str | None
    is_resolving: bool
    was_sent: bool
    # A hash of the thread's text, or None if that same text was already sent to the agent.
    version: str | None


def remote_view(item: RemoteItem, context: CardContext) -> RemoteView:
    return RemoteView(
        url=item.posts[0].url,
        posts=[PostView(each, list(_blocks(each.body, context))) for each in item.shown_posts],
        count=len(item.shown_posts),
        is_under_own=item.started_by is not None,
        is_outdated=item.source.is_outdated,
        can_reply=item.source.can_reply,
        can_resolve=item.source.can_resolve and not item.source.is_resolved,
        reply=item.reply,
        is_resolving=item.is_resolving,
        was_sent=item.sent_as is not None,
        version=None if item.is_sent else digest_of(quotation(item.posts)),
    )


def _blocks(body: str, context: CardContext) -> Iterator[PostBlock]:
    position, start = context.card.position, 0
    is_drawn = position.code and body.count("```suggestion") <= _MOST_SUGGESTIONS
    for found in _SUGGESTION.finditer(body) if is_drawn else ():
        old, new = Text(position.code), Text(tuple(found[2].split("\n")[:-1]))
        if rows := context.suggested(old, new):
            yield PostBlock(foreign_prose(body[start : found.start()]), rows)
            start = found.end()
    yield PostBlock(foreign_prose(body[start:]))
