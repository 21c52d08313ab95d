"""Plays the reviewer and the agent of one review, in process."""

import json
from types import SimpleNamespace

from reviewtool.anchors.anchor import Anchor
from reviewtool.records.citation import as_list
from reviewtool.review.agent import watch
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import place
from reviewtool.review.lookup import find_review
from reviewtool.review.output import status
from reviewtool.review.review import Review
from reviewtool.review.reviewer import answers, comments, requests, verdicts
from reviewtool.review.reviewer.rows import pick_row
from reviewtool.sources.targets.target import Target
from reviewtool.store.store import Store
from reviewtool.store.task import editing_task, user_message
from tests.support import payments
from tests.support.changes import make_change


class MemoryReview(Review):
    """A real store, over a change that needs no git."""

    def __init__(self, root):
        super().__init__(root, Store(root / ".reviewtool" / "reviews" / "retry", pending_meta={}))
        self.files = dict(payments.FILES)
        self.source = SimpleNamespace(commits=list)

    def latest_target(self):
        return Target("branch")

    def change(self, only=None):
        return make_change(
            self.files, unchanged=payments.UNCHANGED, title="retry", comparison="vs main"
        )

    def edit(self, before, after, path=payments.PAYMENT):
        old, new = self.files[path]
        assert before in new
        self.files[path] = old, new.replace(before, after, 1)


class Scene:
    def __init__(self, review):
        self.review = review

    @classmethod
    def of(cls, repo):
        return cls(find_review(repo.root, None, create="if-none"))

    def locator(self):
        return Locator(self.review.store, self.review.change())

    def placement(self):
        return place(self.review.state(), self.locator())

    def item(self, id):
        return self.review.state().items[id]

    def status(self):
        return status.status_json(self.review)

    def queued(self):
        """Looks at the queue without showing it to the agent."""
        return [(entry["id"], entry["need"]) for entry in self.status()["queue"]]

    def files_on_disk(self):
        files = self.review.store.folder.rglob("*")
        return {file: file.read_bytes() for file in files if file.is_file()}

    def append(self, name, line):
        """To the file that its owner writes."""
        store = self.review.store
        store.admit_reviewer()
        owners = (log.path for log in store.logs if log.name == name)
        with next(owners, store.folder / name).open("a") as log:
            log.write((line if isinstance(line, str) else json.dumps(line)) + "\n")

    def watch(self, since=None):
        return watch.wait_for_work(self.review, since, timeout=0)

    def quiz(self, *questions, **fields):
        names = {"strict", "check", "merge", "guesses", "keep"} & {*fields}
        options = {name: fields.pop(name) for name in names}
        return submit_quiz(self.review, payments.quiz(*questions, **fields), **options)

    def request(self, need="quiz", file=None):
        return requests.request(self.review, self.review.change(), need, file)

    def comment(self, body="Why three?", line=8, key=None):
        anchor = Anchor(file=payments.PAYMENT, from_line=line)
        return comments.add_comment(self.review, self.review.change(), anchor, body, key)

    def say(self, id, body="Are you sure?"):
        comments.add_reply(self.review, id, body)

    def answer(self, id, given, confidence=None):
        """`given` is the author's index of an option, a list of those, a text or an Anchor."""
        item = self.item(id)
        fields = {"revision": item.revision, "attempt": item.attempt_number}
        if isinstance(given, str):
            fields["text"] = given
        elif isinstance(given, Anchor):
            fields["row"] = pick_row(self.review.change(), given, self.locator())
        else:
            fields["positions"] = list(map(answers.shown_order(item).index, as_list(given)))
        answers.answer(self.review, id, confidence=confidence, **fields)

    def decide(self, id, verdict):
        verdicts.decide(self.review, self.locator(), id, self.item(id).revision, verdict)

    def typed(self, *texts):
        """As the hook keeps what the user says to their agent."""
        self.review.store.admit_reviewer()
        with editing_task(self.review.store.places.data) as task:
            task.add(map(user_message, texts))
        return task.messages
