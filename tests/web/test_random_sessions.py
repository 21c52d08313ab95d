"""Random reviewer and agent actions, with lost replies and restarts, against a simple model.

The model holds what was asked and what was said. After every step, each ask must be queued unless
the agent was shown it and answered it, and each acknowledged text must be on the page once.
"""

import json
import os
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.edits import mark_edits
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.layout.placement import place
from reviewtool.review.state.replay import Replay
from tests.support.payments import NOTES, PAYMENT, choice, comment, suggestion, written
from tests.support.scene import MemoryReview
from tests.web.page import Page

STEPS = 50
EDIT = suggestion()["original"], suggestion()["proposed"]


class Session:
    def __init__(self, root, seed):
        self.page, self.random = Page(MemoryReview(root)), random.Random(seed)
        self.unshown, self.shown = set(), set()  # asks, as (id, need)
        self.hidden = set()  # what the reviewer deleted or put away
        self.words = (f"text{number}x" for number in range(1_000))
        self.page.quiz(choice(), written())
        submit_suggestions(self.review, [suggestion()])
        self.texts = {id: [] for id in ("z1:q1", "z1:q2", "s1")}  # by item

    @property
    def review(self):
        return self.page.review

    def pick(self, ids):
        return self.random.choice(sorted(ids)) if ids else None

    def send(self, route, **fields):
        """Half of the replies are lost, and the page sends the same again. Keys get reused."""
        fields["key"] = self.random.choice("ab")
        reply = self.page.client.post(f"/ui/{route}", data=fields)
        assert reply.status_code in (200, 400), reply.text
        if reply.status_code == 200 and self.random.random() < 0.5:
            if self.random.random() < 0.3:
                self.restart()
            self.page.post(f"/ui/{route}", **fields)
        return reply.status_code == 200

    def said(self, id, text=None):
        self.texts.setdefault(id, []).extend([text] if text else [])
        self.hidden -= {"z1:q1", "z1:q2"} if id.startswith("z1") else {id}

    def forget(self, id, *needs):
        for asks in (self.shown, self.unshown):
            asks -= {ask for ask in asks if ask[0] == id and (not needs or ask[1] in needs)}

    def own(self):
        return {id for id in self.texts if id[0] == "c"}

    def restart(self):
        """Also after an edit, since nothing watches the files here."""
        review = MemoryReview(self.review.root)
        review.files = self.review.files
        self.page = Page(review)

    def reviewer_comments(self):
        text, place = next(self.words), {"file": PAYMENT, "from_line": self.random.randint(6, 16)}
        assert self.send("comment", anchor=json.dumps(place), body=text)
        (id,) = (each["id"] for each in self.page.status()["comments"] if each["body"] == text)
        self.said(id, text)
        self.unshown.add((id, "comment"))

    def reviewer_replies(self):
        id, text = self.pick(self.texts), next(self.words)
        if self.send("reply", id=id, body=text):
            self.said(id, text)
            self.unshown.add((id, "comment" if id[0] in "ac" else "reply"))

    def reviewer_answers(self):
        item, text = self.page.item("z1:q2"), next(self.words)
        at = {"revision": item.revision, "attempt": item.attempt_number}
        if self.send("answer", id=item.id, text=text, **at):
            self.said(item.id, text)
            self.unshown.add((item.id, "grade"))

    def reviewer_decides(self):
        item = self.page.item("s1")
        verdict = self.random.choice(["accepted", ""])
        if self.send("decide", id="s1", revision=item.revision, verdict=verdict):
            self.forget("s1", "apply", "revert")
            if bool(verdict) != item.in_file:
                self.unshown.add(("s1", "apply" if verdict else "revert"))

    def reviewer_deletes(self):
        if (id := self.pick(self.own())) and self.send("delete", id=id, on=1):
            self.hidden.add(id)
            self.forget(id)

    def reviewer_puts_away(self):
        assert self.send("put-away", id="z1", on=1)
        self.hidden |= {"z1:q1", "z1:q2"}

    def agent_watches(self):
        listed = {(entry["id"], entry["need"]) for entry in self.page.watch()["queue"]}
        assert listed == self.shown | self.unshown
        self.shown, self.unshown = listed, set()

    def agent_handles(self):
        id, need = self.pick(self.shown) or (None, None)
        if need == "grade":
            replies.grade(self.review, id, {"met": [True, False]})
            self.said(id)
        elif need in ("apply", "revert"):
            with suppress(AssertionError):  # the file may hold it already
                self.review.edit(*(EDIT if need == "apply" else reversed(EDIT)))
            self.restart()
            mark_edits(self.review, [id], "applied" if need == "apply" else "reverted")
        elif need == "comment" and self.random.random() < 0.5:
            replies.done(self.review, [id])
        elif need:
            replies.reply(self.review, id, text := next(self.words))
            self.said(id, text)
            self.shown -= {(id, "apply"), (id, "revert")}
        self.shown.discard((id, need))

    def agent_answers_late(self):
        """It replies to what it saw, though the reviewer has deleted that since."""
        seen = {id for id in self.hidden & self.own() if self.page.item(id).shown}
        if id := self.pick(seen):
            replies.reply(self.review, id, text := next(self.words))
            self.said(id, text)

    def agent_comments(self):
        text = next(self.words)
        self.said(submit_comments(self.review, [comment(body=text)])["comments"][0]["id"], text)

    def agent_withdraws_and_resends(self):
        with suppress(BadInput):
            replies.withdraw(self.review, ["s1"])
            assert ("s1", "apply") not in self.unshown
            assert ("s1", "revert") not in self.shown | self.unshown
            submit_suggestions(self.review, [suggestion(id="s1")])

    def agent_edits(self):
        edit = "ATTEMPTS = ", "ATTEMPTS = 1 + "
        self.review.edit(*self.random.choice([edit, ("import time\n", "import os\nimport time\n")]))
        self.restart()

    def check(self):
        kept = self.page.live.current().placement
        afresh = place(Replay(self.review.store).state(), self.page.locator())
        assert (kept.state, [*kept.cards.items()]) == (afresh.state, [*afresh.cards.items()])
        assert set(self.page.queued()) == self.shown | self.unshown
        html = "".join(self.page.whole_file(path) for path in (PAYMENT, NOTES))
        html += re.sub(r'(?s)<section class="file".*', "", self.page.get("/").text)
        html = re.sub(r"(?s)<textarea.*?</textarea>", "", html)  # a comment's edit box repeats it
        expected = [
            text for id, each in self.texts.items() if id not in self.hidden for text in each
        ]
        assert Counter(re.findall(r"text\d+x", html)) == Counter(expected)


ACTIONS = [name for name in vars(Session) if name.startswith(("reviewer_", "agent_"))]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_SESSIONS", 4))))
@pytest.mark.slow
def test_every_ask_is_queued_or_handled_and_every_text_is_on_the_page_once(
    tmp_path, seed, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    session = Session(tmp_path, seed)
    for action in session.random.choices([*ACTIONS, "agent_watches", "agent_handles"], k=STEPS):
        print(action)
        getattr(session, action)()
        session.check()
