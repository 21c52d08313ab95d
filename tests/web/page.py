"""The app, driven in process."""

import os
import re
from html import unescape

from starlette.testclient import TestClient

from reviewtool.web.access import Access
from reviewtool.web.app import ReviewApp
from reviewtool.web.dom_ids import file_id
from reviewtool.web.live import LiveReview
from tests.support.scene import Scene

PNG = b"\x89PNG\r\n\x1a\n\0"
BOX = {"x": 0.1, "y": 0.1, "w": 0.5, "h": 0.5}
LONG = "".join(f"line {number}\n" for number in range(1, 301))
LATIN_NAME = os.fsdecode(b"caf\xe9.txt")


def admitted(app, *, browser=None, may_judge=True):
    """A client that the guard has let in."""

    async def with_access(scope, receive, send):
        await app({**scope, "access": Access(browser, may_judge)}, receive, send)

    return TestClient(with_access)


class Page(Scene):
    """The routes of a review, with no server, no watcher and no colours."""

    def __init__(self, review):
        super().__init__(review)
        self.app = ReviewApp(LiveReview(review))
        self.live = self.app.state.live
        self.live.highlighter.lines = lambda *_: {}
        self.client = admitted(self.app)

    def get(self, route, **fields):
        reply = self.client.get(route, params=fields)
        assert reply.status_code == 200, reply.text
        return reply

    def post(self, route, **fields):
        reply = self.client.post(route, data=fields)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def whole_file(self, path):
        return self.get("/ui/file", file=file_id(path), part=[*range(10)], unfolded=1).text

    def version(self, path):
        return self.live.current().change.by_path[path].version


def card_ids(html):
    return sorted(
        unescape(id) for id in re.findall(r'data-card="\w+"[^>]* data-id="([^"]*)"', html)
    )
