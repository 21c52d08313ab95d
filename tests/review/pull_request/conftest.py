import re
import shutil
import subprocess
from html import unescape
from types import SimpleNamespace

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.review.pull_request.fetching import poll
from reviewtool.review.reviewer import comments
from reviewtool.sources.github import gh
from tests.sources.changes import opened
from tests.support.github import serving
from tests.web.page import Page

OLD = "".join(f"step_{number} = {number}\n" for number in range(1, 61))
NEW = OLD.replace("step_10 = 10\n", "tries = 3\nwait = 1\n").replace("step_40 = 40\n", "")


class Reviewer(Page):
    """The page of a review that has a pull request."""

    def poll(self):
        poll(self.review)
        self.look()
        return {card.item.posts[0].body: card for card in self.cards("remote")}

    def look(self):
        self.live._adopt(self.review.change())  # as the watcher would

    def cards(self, kind):
        return [x for x in self.live.current().placement.cards.values() if x.item.kind == kind]

    def write(self, body, line=None, file="pay.py", **anchor):
        anchor = Anchor(file=file, from_line=line, kind="line" if line else "file", **anchor)
        return comments.add_comment(self.review, self.review.change(), anchor, body)

    def send_on(self, card):
        action = re.search(
            rf'hx-post="(ui/thread/send\?id=-pr%3A{card.item.source.id}&[^"]*)"',
            self.whole_file(card.slot.file),
        )
        return lambda: self.client.post(unescape(action[1]))

    def preview(self, **fields):
        self.look()
        return Preview(self, self.get("/ui/publish/preview", **fields).text)


class Preview:
    def __init__(self, page, html):
        self.page, self.html, self.parts = page, html, []
        self.destination = re.search(r'name="destination"\s+value="([^"]*)"', html)[1]
        for kind, part in re.findall(r'(?s)data-part="(\w+)">(.*?)</div>', html):
            text = re.search("(?s)<pre>(.*)</pre>", part)
            value = re.search(r'value="([^"]*)"', part)[1]
            self.parts.append((kind, unescape(text[1]) if text else "", " checked" in part, value))

    def texts(self, kind):
        return [part[1] for part in self.parts if part[0] == kind]

    def publish(self, everything=False):
        """Returns why it was refused, if it was."""
        ticked = [x[3] for x in self.parts if x[2] or (everything and x[0] != "held")]
        form = {"destination": self.destination, "part": ticked}
        reply = self.page.client.post("/ui/publish", data=form)
        return None if reply.status_code == 200 else reply.text


@pytest.fixture
def github(repo, monkeypatch):
    repo.commit({"pay.py": OLD})
    repo.git("checkout", "-qb", "retry")
    repo.commit({"pay.py": NEW})
    with serving(repo) as github:
        in_process = SimpleNamespace(run=github.run_gh, TimeoutExpired=subprocess.TimeoutExpired)
        monkeypatch.setattr(gh, "subprocess", in_process)
        yield github


@pytest.fixture
def real_gh(github):
    """Starts the real `gh` for each call, in the tests that cover how it is used."""
    if not shutil.which("gh"):
        pytest.skip("needs gh")
    github.uses_real_gh = True


@pytest.fixture
def page(repo, github):
    review = opened(repo)
    review.store.admit_reviewer()
    return Reviewer(review)
