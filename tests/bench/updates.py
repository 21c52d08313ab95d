"""What reaches an open page: a verdict, a reply, a quiz and a saved file."""

import time
from datetime import datetime
from functools import partial
from itertools import count
from urllib.parse import parse_qs, urlsplit

from tests.bench.annotating import annotated, question, reviewing
from tests.bench.figures import Figure, at_most_times, seconds, size, under
from tests.bench.tools import agent

_SAMPLES = 15
_QUIET_SECONDS = 0.3


def updates(bench):
    with (
        reviewing(bench, small_repo := annotated(bench, "small")) as (_, small_tab),
        reviewing(bench, large_repo := annotated(bench, "large")) as (_, large_tab),
    ):
        small, large = _Reviewer(small_repo, small_tab), _Reviewer(large_repo, large_tab)
        for title, act in (("Answering", _Reviewer.answer), ("A reply", _Reviewer.get_reply)):
            base, cost = bench.in_turn(partial(act, small), partial(act, large), runs=_SAMPLES)
            name = f"{title}, until it shows"
            yield at_most_times(name, cost["seconds"], base["seconds"], 1.5, seconds, "small")
            yield under(f"{title}, sent", cost["sent"], 10_000, size)

        [quiz] = bench.in_turn(large.get_quiz, runs=bench.runs + 2)
        yield under("`quiz` exiting to the card on screen", quiz["seconds"], 0.3, seconds)
        [save] = bench.in_turn(large.save_file, runs=bench.runs + 2)
        yield under("Saving a file to its new diff", save["seconds"], 0.7, seconds)
        files = save["files"]
        yield Figure("Files sent again for a save", f"{files:g}", "", "1", files == 1)


class _Reviewer:
    """Each act is on the next question, and returns what it cost."""

    def __init__(self, repo, tab):
        self._repo, self._tab = repo, tab
        self._turns = count()

    def answer(self):
        card = self._next_card()
        card.get_by_role("radio").first.check()
        card.get_by_role("button", name="Check answer").hover()
        self._tab.settle(_QUIET_SECONDS)
        self._tab.expect(f"#{card.get_attribute('id')}:not([data-result=unanswered])")

        def act():
            # Not a locator's click, whose own checks would run inside the measured time.
            self._tab.page.mouse.down()
            self._tab.page.mouse.up()
            return self._tab.clicked_at

        return self._cost(act)

    def get_reply(self):
        card = self._next_card()
        id, body = card.get_attribute("data-id"), f"It is as I said at {time.time()}."
        self._tab.expect(f"#{card.get_attribute('id')} .thread", body)

        def stored_at():
            stamp = card.locator(".thread time").last.get_attribute("datetime")
            return datetime.fromisoformat(stamp).timestamp()

        def act():
            agent(self._repo, "reply", id, "--body", body)
            return stored_at

        return self._cost(act)

    def get_quiz(self):
        path, line = self._place_of(self._next_card())
        prompt = f"What does a caller see at {time.time()}?"
        self._tab.expect("[data-card=question]", prompt)

        def act():
            quiz = {"questions": [question(path, line, prompt)]}
            agent(self._repo, "quiz", "--file", "-", payload=quiz)
            exited_at = time.time()
            return lambda: exited_at

        return self._cost(act)

    def save_file(self):
        path, line = self._place_of(self._next_card())
        before, mark = self._repo.read(path), f"# saved at {time.time()}"
        lines = before.split("\n")
        lines.insert(line - 1, mark)
        self._tab.expect(f'[data-file="{path}"] .row code', mark)

        def act():
            saved_at = time.time()
            self._repo.write(path, "\n".join(lines))
            return lambda: saved_at

        cost = self._cost(act)
        self._repo.write(path, before)
        self._tab.page.get_by_text(mark).wait_for(state="detached")
        return cost

    def _next_card(self):
        badges = self._tab.page.locator('nav[aria-label="Questions"] a')
        badge = badges.nth(next(self._turns) % badges.count())
        badge.click()
        card = self._tab.page.locator(badge.get_attribute("href"))
        card.wait_for()
        self._tab.settle(_QUIET_SECONDS)
        return card

    def _place_of(self, card):
        path = card.evaluate("card => card.closest('[data-file]').dataset.file")
        return path, int(card.get_attribute("data-from"))

    def _cost(self, act):
        """`act` returns a way to learn, afterwards, when it began."""
        tab = self._tab
        sent, requests = tab.received_bytes, len(tab.urls)
        began = act()
        shown_at = tab.shown_at()
        tab.settle(_QUIET_SECONDS)
        links = [urlsplit(url) for url in tab.urls[requests:]]
        fetched = [link.query for link in links if link.path.endswith("/ui/file")]
        files = {parse_qs(query)["file"][0] for query in fetched}
        return {
            "seconds": max(0, shown_at - began()),
            "sent": tab.received_bytes - sent,
            "files": len(files),
        }
