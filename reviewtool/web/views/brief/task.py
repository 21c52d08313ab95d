"""Shows the user's messages to the agent, coloured by whether the agent says it did as asked."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from reviewtool.records.tour import TourRecord
from reviewtool.review.layout.asked import Quoted, ground_asked
from reviewtool.review.output.task import STATUSES, UNASKED
from reviewtool.store.task import UserMessage, read_task
from reviewtool.web.page_state import PageState
from reviewtool.web.views.place_links import PlaceLink, place_link

# How many characters of the user's messages the top of the page shows: eight lines on a phone.
_BRIEF_CHARS = 340
_LINE_CHARS = 42
_SENTENCE_CHARS = 5 * _LINE_CHARS
_SENTENCE = re.compile(r"(?s).+?(?:(?<!\d)[.!?]\s+|[。！？\n]\s*|\Z)")
# Matches a message that only asks for a review or quiz, which the page's summary leaves out.
_ASKS_FOR_REVIEW = re.compile(r"(?i)(please,? )?(open (a|the) review|quiz me)(,? please)?[.!]?")
_LEFT_OUT = "left-out"
# Maps the id of a user's message to the offsets of those of its characters that are displayed.
ShownCharacters = Mapping[str, Collection[int]]


class Segment(Struct, frozen=True):
    text: str
    # The agent's report on this request: "done", "partly", "not-done", "passed-over" or None.
    status: str | None


class UserMessageView(Struct, frozen=True):
    id: str
    at: str
    phrases: list[Segment]


class Sentence(Struct, frozen=True):
    message: UserMessage
    characters: range
    # True if the agent's summary quotes no part of this sentence, and so may have missed it.
    is_passed_over: bool


class Claim(Struct, frozen=True):
    status: str | None  # "done", "partly" or "not-done"; None for work that nobody asked for.
    label: str
    quote: str
    body: str
    is_misquoted: bool
    is_marked: bool  # True if the request that this claim quotes is highlighted on the page.
    see: list[PlaceLink]


class TaskView(Struct, frozen=True):
    messages: list[UserMessageView]
    more: str
    claims: list[Claim]
    plan_url: str | None

    @property
    def exceptions(self) -> list[Claim]:
        return [each for each in self.claims if each.status != "done" or each.is_misquoted]

    @property
    def done_but_unmarked(self) -> list[Claim]:
        done = (each for each in self.claims if each.status == "done")
        return [each for each in done if not (each.is_marked or each.is_misquoted)]


def task_view(page: PageState, *, whole: bool = False) -> TaskView:
    task, tour = read_task(page.review.store.places.data), page.state.tour
    quotes = ground_asked(tour, task, page.state)
    messages = [m for m in task.messages if whole or not _ASKS_FOR_REVIEW.fullmatch(m.text)]
    messages = messages or task.messages
    sentences = list(_sentences(messages, quotes))
    kept = {m.id: range(len(m.text)) for m in messages} if whole else _fitting(sentences)
    shown = [_message(m, kept[m.id], quotes, sentences) for m in messages if m.id in kept]
    unseen = (s for s in sentences if s.characters[-1] not in kept.get(s.message.id, ()))
    if unmarked := sum(each.is_passed_over for each in unseen):
        more = f"{unmarked:,} more unmarked"
    elif left_out := len(messages) - len(shown):
        more = f"{left_out} more"
    else:
        more = "Read all" * any(len(kept[each.id]) < len(each.text) for each in messages)
    claims = list(_claims(page, tour, quotes, kept)) if tour else []
    return TaskView(shown, more, claims, f"../{task.plan}/" if task.plan else None)


def _sentences(messages: Sequence[UserMessage], quotes: Sequence[Quoted]) -> Iterator[Sentence]:
    """Yield the user's sentences from the first message the agent quotes on, then older ones."""
    quoted = {each.message for each in quotes}
    start = next((n for n, each in enumerate(messages) if each.id in quoted), 0)
    for number, message in enumerate([*messages[start:], *reversed(messages[:start])]):
        marked = {n for each in quotes if each.message == message.id for n in each.characters}
        is_follow_up = bool(quotes) and number < len(messages) - start
        for found in _SENTENCE.finditer(message.text[: None if marked else 2 * _BRIEF_CHARS]):
            characters = range(*found.span())
            # A message that the agent never quotes may be a pasted log, so flag at most its first
            # sentence as overlooked.
            counts = bool(marked) or (is_follow_up and not found.start())
            yield Sentence(message, characters, counts and marked.isdisjoint(characters))


def _fitting(sentences: list[Sentence]) -> ShownCharacters:
    """Choose the text that fits at the top of the page, given the user's sentences.

    The first sentence has priority, then those that the agent's summary ignores, then the rest.
    """
    room, kept = _BRIEF_CHARS, dict[str, set[int]]()
    is_long = sum(len(each.characters) for each in sentences) > room
    longest = _SENTENCE_CHARS if is_long else room
    for each in [*sentences[:1], *sorted(sentences[1:], key=lambda x: not x.is_passed_over)]:
        text, where = each.message.text, each.characters[:longest]
        if room < min(len(where), _LINE_CHARS):
            break
        kept.setdefault(each.message.id, set()).update(where[:room])
        ends_line = "\n" in text[where.start : where.stop] or where.stop == len(text)
        room -= max(len(where), _LINE_CHARS * ends_line)
    return kept


def _message(
    message: UserMessage, kept: Collection[int], quotes: Sequence[Quoted], sentences: list[Sentence]
) -> UserMessageView:
    statuses: list[str | None] = [None] * len(message.text)
    own = [each for each in quotes if each.message == message.id]
    for where in (s.characters for s in sentences if s.is_passed_over and s.message is message):
        statuses[where.start : where.stop] = ["passed-over" if own else None] * len(where)
    # Apply "done" first and "not-done" last, so the worse status wins where quotes overlap.
    for each in sorted(own, key=lambda each: list(STATUSES).index(each.asked.status)):
        where = each.characters
        statuses[where.start : where.stop] = [each.asked.status] * len(where)
    looks = (status if n in kept else _LEFT_OUT for n, status in enumerate(statuses))
    runs = groupby(zip(message.text, looks, strict=True), key=lambda pair: pair[1])
    phrases = [
        Segment("… ", None) if look == _LEFT_OUT else Segment("".join(x for x, _ in run), look)
        for look, run in runs
    ]
    return UserMessageView(message.id, message.at, phrases)


def _claims(
    page: PageState, tour: TourRecord, quotes: Sequence[Quoted], kept: ShownCharacters
) -> Iterator[Claim]:
    def links(name: str) -> list[PlaceLink]:
        places = map(page.locator.follow, tour.claim_stamps.get(name, ()))
        inline = (at for at in places if at.is_inline)
        return [place_link(page.change, at.file or "", at.side, at.from_line) for at in inline]

    worst_first = sorted(enumerate(quotes), key=lambda x: -list(STATUSES).index(x[1].asked.status))
    for index, quoted in worst_first:
        asked, shown = quoted.asked, kept.get(quoted.message or "", ())
        yield Claim(
            status=asked.status,
            label=STATUSES[asked.status],
            quote=asked.quote,
            body=asked.body or "",
            is_misquoted=quoted.grounding == "ungrounded",
            is_marked=bool(shown) and all(n in shown for n in quoted.characters),
            see=links(f"asked.{index}"),
        )
    for index, extra in enumerate(tour.unasked):
        yield Claim(None, UNASKED, "", extra.body, False, False, links(f"unasked.{index}"))
