import threading

import pytest

from reviewtool.review.agent.submissions import submit_suggestions
from tests.support.payments import choice, suggestion, written
from tests.support.scene import MemoryReview
from tests.web.page import Page


@pytest.fixture
def page(tmp_path):
    return Page(MemoryReview(tmp_path))


@pytest.fixture
def busy(page):
    page.quiz(choice(), written())
    page.answer("z1:q2", "It may pass.")
    page.comment()
    submit_suggestions(page.review, [suggestion()])
    return page


@pytest.fixture
def calls(monkeypatch):
    """Starts a list of the arguments of each call, bar those of the thread that watches files."""

    def of(owner, name):
        made, original = [], getattr(owner, name)

        def noting(*args, **options):
            if threading.current_thread().name != "files":
                made.append(args)
            return original(*args, **options)

        monkeypatch.setattr(owner, name, noting)
        return made

    return of
