"""The inbox in process, under a stand-in for the server, with its ticks given by hand."""

import asyncio
import pickle
import re
import time
from html import unescape
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from reviewtool.inbox import live, notifier, reviews
from reviewtool.inbox.app import InboxApp
from reviewtool.inbox.host import Browser
from reviewtool.inbox.service import store_service
from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.data_folder import key_of
from tests.support import payments
from tests.support.receiver import Receiver
from tests.support.repo import Repo
from tests.support.scene import Scene


class StandIn:
    def __init__(self):
        self.open, self.on_screen, self.jobs = set(), set(), []
        self.paired = [Browser("me", "Firefox on Linux", 1, 2), Browser("b2", "<b>Phone", 1, 2)]
        self.link = None

    def open_keys(self):
        return self.open

    def is_on_screen(self, key):
        return key in self.on_screen

    def heard_at(self, key):
        return time.time()

    async def close(self, key):
        self.open.discard(key)

    async def run_in_child(self, function, *args):
        self.jobs.append(function.__name__)
        return pickle.loads(pickle.dumps(await asyncio.to_thread(function, *args)))

    def browsers(self):
        return self.paired

    def unpair(self, id):
        self.paired = [each for each in self.paired if each.id != id]

    def pairing_link(self):
        return self.link

    def public_origin(self):
        return "https://desk.example:7700"


class Inbox:
    def __init__(self, client, folder):
        self.client, self._folder = client, folder
        self.host = StandIn()
        self.now = 0.0
        self.told_tabs = []  # the titles of the desktop notifications
        self.restart()

    def restart(self):
        if hasattr(self, "app"):
            self.app.live.reviews.save()
        self.app = InboxApp(self.host)
        self.app.live.notifier._tell_tabs = lambda message: self.told_tabs.append(message.title)

    def serve(self, name="shop", repo=None, **options):
        """A review of a new repository, unless one is given."""
        repo = repo or payments.write_change(Repo.create(self._folder / name))
        scene = Scene(open_review(repo.root, TargetOptions(**options), fresh=True).review)
        scene.review.store.admit_reviewer()
        scene.repo, scene.key = repo, key_of(scene.review.store.places.data)
        self.host.open.add(scene.key)
        return scene

    def tick(self, seconds=0, *, until_sent=True):
        async def tick():
            await self.app.live.reviews.refresh(60)
            await self.app.live.tick()
            if until_sent and (sending := self.app.live.notifier._sending):
                await sending

        self.now += seconds
        self.client.portal.call(tick)

    def settle(self):
        """Lets a burst end, and its message go."""
        self.tick()
        self.tick(notifier.QUIET_SECONDS)

    def check_code(self):
        self.tick()
        for entry in self.app.live.reviews.entries:
            if entry.is_followed or entry.whom == "reviewer":
                self.client.portal.call(self.app.live.edits._check, entry)

    def rows(self, query=""):
        """Whom each review waits for, and its words."""
        self.tick()
        html = self.client.get("/list", params={"q": query}).text
        found = re.findall(r'(?s)data-waiting-for="(\w*)">(.*?)</a>', html)
        return [(whom, words(row)) for whom, row in found]


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    async def app(scope, receive, send):
        await inbox.app({**scope, "access": SimpleNamespace(browser="me")}, receive, send)

    inbox = Inbox(TestClient(app), tmp_path)
    monkeypatch.setattr(reviews, "_SCAN_PAUSE_FACTOR", 0)
    monkeypatch.setattr(live, "_READ_WAIT_SECONDS", 60)
    clock = SimpleNamespace(monotonic=lambda: inbox.now, time=time.time)
    monkeypatch.setattr(notifier, "time", clock)
    with inbox.client:
        yield inbox


@pytest.fixture
def phone():
    with Receiver() as receiver:
        store_service(receiver.url)
        yield receiver
