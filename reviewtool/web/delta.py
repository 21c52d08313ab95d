"""What a page must swap to get from one board to the next."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.board import Board
from reviewtool.web.views.waits import wait_of


class News(Struct, frozen=True):
    text: str
    card: str
    quiet: bool = False  # already on the screen: only for screen readers
    is_reply: bool = False


@dataclass(frozen=True)
class Delta:
    cards: frozenset[str] = frozenset()  # changed where they stand
    files: frozenset[str | None] = frozenset()  # None is the head of the review
    listing: bool = False  # the list of files must be drawn again
    news: tuple[News, ...] = ()
    verdict: bool = False  # one was given or taken back, or a round began

    def __or__(self, later: "Delta") -> "Delta":
        return Delta(
            self.cards | later.cards,
            self.files | later.files,
            self.listing or later.listing,
            self.news + later.news,
            self.verdict or later.verdict,
        )


def delta_between(old: Board, new: Board) -> Delta:
    rounds = Delta(verdict=old.state.rounds != new.state.rounds)
    return _placement_delta(old, new) | _waits_delta(old, new) | rounds


def _waits_delta(old: Board, new: Board) -> Delta:
    """A card also says how the model is getting on with it, and whether anybody is watching."""
    if (old.jobs, old.is_over) == (new.jobs, new.is_over):
        return Delta()
    waiting = [card for card in new.placement.cards.values() if card.item.asks]
    cards = {card.item.id for card in waiting if wait_of(old, card) != wait_of(new, card)}
    failed = [job for job in new.jobs if job.state == "failed" and job not in old.jobs]
    news = tuple(News("The model's call failed", job.item) for job in failed)
    return Delta(frozenset(cards), news=news)


def _placement_delta(old: Board, new: Board) -> Delta:
    if old.placement is new.placement:
        return Delta()
    before, after = old.placement.cards, new.placement.cards
    cards: set[str] = set()
    files: set[str | None] = set(_changed_files(old, new))
    known, exam_changed = old.state.items, old.state.exam != new.state.exam
    news = list(_arrivals([card for id, card in after.items() if id not in known]))
    for id in [*after, *(before.keys() - after.keys())]:
        was, now = before.get(id), after.get(id)
        if was is now and not exam_changed:
            continue
        if was and now and _same_place(was, now):
            if was != now or (now.number and exam_changed):
                cards.add(id)
        else:
            files.update(card.slot.file for card in (was, now) if card)
        if was and now and was.item != now.item:
            news += _developments(was, now)
    news += _withdrawals(old, new)
    listing = old.change is not new.change and list(old.change.by_path) != list(new.change.by_path)
    # The first question makes every other file one that the quiz leaves out.
    listing |= bool(old.placement.questions) != bool(new.placement.questions)
    return Delta(frozenset(cards), frozenset(files), listing, tuple(news))


def _same_place(was: Card, now: Card) -> bool:
    """Whether the rows around it, and its file's counts, are still right."""
    if was.number != now.number and now.position.stamp.kind == "area":
        return False  # its box on the image bears the number
    return (was.slot, was.position, was.item.withdrawn) == (
        now.slot,
        now.position,
        now.item.withdrawn,
    )


def _changed_files(old: Board, new: Board) -> Iterator[str]:
    if old.change is new.change and old.state.viewed == new.state.viewed:
        return
    for file in new.change.files:
        was = old.change.by_path.get(file.path), old.marks.get(file.path)
        if was != (file, new.marks.get(file.path)):
            yield file.path


def _arrivals(cards: list[Card]) -> Iterator[News]:
    agents = [card for card in cards if card.item.author == "agent"]
    for kind in ("comment", "suggestion", "question"):
        if new := [card for card in agents if card.item.kind == kind]:
            yield News(f"{counted(len(new), f'new {kind}')} from the agent", new[0].item.id)


def _withdrawals(old: Board, new: Board) -> Iterator[News]:
    items = new.state.items
    gone = [
        card
        for id, card in old.placement.cards.items()
        if not card.item.withdrawn and id in items and items[id].withdrawn
    ]
    if gone:
        families = {presenter(card).family for card in gone}
        several = counted(len(gone), families.pop() if len(families) == 1 else "comment")
        name = presenter(gone[0]).name.lower() if len(gone) == 1 else several
        article = "a " if len(gone) == 1 and not gone[0].number else ""
        yield News(f"The agent withdrew {article}{name}", gone[0].item.id)


def _developments(was: Card, now: Card) -> Iterator[News]:
    old, new, name = was.item, now.item, presenter(now).name
    if any(message.author == "agent" for message in new.thread[len(old.thread) :]):
        yield News(f"{name}: the agent replied", new.id, is_reply=True)
    elif old.revision != new.revision:
        yield News(f"{name} was revised", new.id)
    elif development := presenter(now).development(presenter(was)):
        yield News(f"{name}: {development.words}", new.id, quiet=development.expected)
