"""Compares two page states, to find what an open page must fetch again and announce."""

from collections.abc import Iterator

from msgspec import Struct

from reviewtool.anchors.anchor import Stamp
from reviewtool.base.text import counted
from reviewtool.records.fields import digest_of
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web.page_state import PageState
from reviewtool.web.views.waits import wait_for


class Announcement(Struct, frozen=True):
    text: str
    card: str
    quiet: bool = False  # read out by screen readers only, since the change is already visible
    is_reply: bool = False
    quiet_in_view: bool = False  # shows no toast if its comment or question is on screen


class Delta(Struct, frozen=True):
    cards: frozenset[str] = frozenset()  # ids of comments or questions that changed in place
    # The paths of the files to render again. None stands for the page's header section.
    files: frozenset[str | None] = frozenset()
    listing: bool = False  # the list of files must be drawn again
    news: tuple[Announcement, ...] = ()
    verdict: bool = False  # the review's verdict or its round number changed

    def __or__(self, later: "Delta") -> "Delta":
        return Delta(
            self.cards | later.cards,
            self.files | later.files,
            self.listing or later.listing,
            self.news + later.news,
            self.verdict or later.verdict,
        )


def delta_between(old: PageState, new: PageState) -> Delta:
    rounds = Delta(verdict=old.state.rounds != new.state.rounds)
    cards = _placement_delta(old, new) | _waits_delta(old, new) | _runs_delta(old, new)
    return cards | _links_delta(old, new) | _pull_request_delta(old, new) | rounds


def _links_delta(old: PageState, new: PageState) -> Delta:
    """Finds the comments and questions to re-render because their `path:line` links moved."""
    if old.change is new.change or not new.state.cited:
        return Delta()

    def is_moved(stamp: Stamp) -> bool:
        was, now = old.locator.follow(stamp), new.locator.follow(stamp)
        path = now.file or ""
        return was != now or old.change.by_path.get(path) != new.change.by_path.get(path)

    records = (each for group in new.state.cited.values() for each in group)
    moved = {each.item.partition(" ")[0] for each in records if each.stamp and is_moved(each.stamp)}
    if not moved:
        return Delta()
    cards = frozenset(
        id
        for id, card in new.placement.cards.items()
        if card.item.kind == "question" or moved.intersection(map(digest_of, _texts(card)))
    )
    chapters = new.state.tour.chapters if new.state.tour else ()
    return Delta(cards, frozenset([None]), any(digest_of(x.body) in moved for x in chapters))


def _pull_request_delta(old: PageState, new: PageState) -> Delta:
    """Returns the page update for the pull request's new threads, comments and CI results."""
    was, now = old.pull_request.fetched, new.pull_request.fetched
    is_stale = was != now or (now and now.checks and old.change is not new.change)
    before, cards = old.placement.cards, new.placement.cards if is_stale else {}
    come = [id for id, card in cards.items() if card.item.kind == "remote" and id not in before]
    come = [id for id in come if cards[id].item.unread]
    news = (Announcement(f"{counted(len(come), 'new thread')} on GitHub", come[0]),) if come else ()
    published = frozenset(filter(None, new.published - old.published))
    return Delta(published, frozenset([None] if is_stale else []), news=news)


def _waits_delta(old: PageState, new: PageState) -> Delta:
    """Finds the comments and questions whose "waiting for the agent" status has changed."""
    if (old.jobs, old.is_over, old.agent) == (new.jobs, new.is_over, new.agent):
        return Delta()
    waiting = [card for card in new.placement.cards.values() if card.item.asks]
    cards = {
        card.item.id for card in waiting if wait_for(old, card.item) != wait_for(new, card.item)
    }
    failed = [job for job in new.jobs if job.state == "failed" and job not in old.jobs]
    news = tuple(Announcement("The model's call failed", job.item) for job in failed)
    return Delta(frozenset(cards), news=news)


def _runs_delta(old: PageState, new: PageState) -> Delta:
    """If the recorded command runs changed, finds the comments and questions that may show one."""
    if old.evidence.runs == new.evidence.runs:
        return Delta()
    cards = new.placement.cards.values()
    return Delta(frozenset(card.item.id for card in cards if _may_show_run(card)))


def _may_show_run(card: Card) -> bool:
    return card.item.kind == "question" or any("run:r" in text for text in _texts(card))


def _texts(card: Card) -> list[str]:
    return [presenter(card).text, *(message.body for message in card.item.thread)]


def _placement_delta(old: PageState, new: PageState) -> Delta:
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
    # The file list labels files "no question" once any question exists, so it must be redrawn.
    listing |= bool(old.placement.questions) != bool(new.placement.questions)
    return Delta(frozenset(cards), frozenset(files), listing, tuple(news))


def _same_place(was: Card, now: Card) -> bool:
    """Whether a comment or question can be replaced in the page without re-rendering its file."""
    if was.number != now.number and now.position.stamp.kind == "area":
        return False  # a question's number is also drawn on the image that it marks
    before, after = ((card.slot, card.position, card.item.withdrawn) for card in (was, now))
    return before == after


def _changed_files(old: PageState, new: PageState) -> Iterator[str]:
    if old.change is new.change and old.state.viewed == new.state.viewed:
        return
    for file in new.change.files:
        was = old.change.by_path.get(file.path), old.marks.get(file.path)
        if was != (file, new.marks.get(file.path)):
            yield file.path


def _arrivals(cards: list[Card]) -> Iterator[Announcement]:
    agents = [card for card in cards if card.item.author == "agent"]
    for kind in ("comment", "suggestion", "question"):
        if new := [card for card in agents if card.item.kind == kind]:
            text = f"{counted(len(new), f'new {kind}')} from the agent"
            # Seeing the first is enough if it is the only one, or the question bar lists the rest.
            is_all_shown = len(new) == 1 or kind == "question"
            yield Announcement(text, new[0].item.id, quiet_in_view=is_all_shown)


def _withdrawals(old: PageState, new: PageState) -> Iterator[Announcement]:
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
        yield Announcement(f"The agent withdrew {article}{name}", gone[0].item.id)


def _developments(was: Card, now: Card) -> Iterator[Announcement]:
    old, new, name = was.item, now.item, presenter(now).name
    if any(message.author == "agent" for message in new.thread[len(old.thread) :]):
        yield Announcement(f"{name}: the agent replied", new.id, is_reply=True, quiet_in_view=True)
    elif old.revision != new.revision:
        yield Announcement(f"{name} was revised", new.id)
    elif status_change := presenter(now).status_change(presenter(was)):
        yield Announcement(f"{name}: {status_change.words}", new.id, quiet=status_change.expected)
