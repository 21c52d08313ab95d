"""A card of any kind. Templates get this, and never the item, which holds a question's key."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewtool.anchors.anchor import Position
from reviewtool.diff.change import Line, Text
from reviewtool.diff.compare import compare
from reviewtool.diff.outline import Gap
from reviewtool.records.suggestion import lines_of
from reviewtool.records.thread import Message
from reviewtool.review.layout.placement import Card, Slot
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.spoilers import readable_thread
from reviewtool.review.state.items import Remark, SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.web.highlight import Highlighter
from reviewtool.web.views import labels
from reviewtool.web.views.questions import QuestionView, question_view
from reviewtool.web.views.rows import Painter, Row

_QUOTED_LINES = 40


@dataclass(frozen=True)
class CardView:
    id: str
    kind: str
    template: str
    name: str
    status: str
    position: Position
    slot: Slot
    withdrawn: bool
    thread: tuple[Message, ...]
    waiting: bool  # on the agent's reply
    content: Remark | SuggestionItem | QuestionView | None
    rows: Sequence[Row | Gap]  # a suggestion's edit, or the code that an outdated card was about


def card_view(card: Card, highlighter: Highlighter) -> CardView:
    item = card.item
    content: Remark | SuggestionItem | QuestionView | None = None
    if isinstance(item, QuestionItem):
        content = question_view(item)
    elif isinstance(item, Remark | SuggestionItem):
        content = item
    return CardView(
        id=item.id,
        kind=presenter(card).family,
        template=item.kind,
        name=labels.card_name(card),
        status=labels.status(card),
        position=card.position,
        slot=card.slot,
        withdrawn=item.withdrawn,
        thread=readable_thread(item),
        waiting=item.needs("reply"),
        content=content,
        rows=_rows(card, highlighter),
    )


def _rows(card: Card, highlighter: Highlighter) -> Sequence[Row | Gap]:
    item, position = card.item, card.position
    if isinstance(item, SuggestionItem):
        old, new = Text(lines_of(item.record.original)), Text(lines_of(item.record.proposed))
        hunks = compare(old.lines, new.lines, context=len(old.lines))
        lines = [line for hunk in hunks for line in hunk.lines]
    elif position.freshness == "outdated" and position.code:
        old = new = Text(position.code[:_QUOTED_LINES])
        lines = [Line("context", n, n, text) for n, text in enumerate(new.lines, 1)]
    else:
        return ()
    painter = Painter(highlighter, position.file or "", {"old": old, "new": new}, numbered=())
    return painter.unified(list(lines))
