from types import SimpleNamespace

import pytest

from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.reviewer import scorecard
from tests.support.payments import choice, suggestion, written
from tests.support.scene import MemoryReview
from tests.web.page import Page


@pytest.fixture(autouse=True)
def pull_request(monkeypatch):
    """The publish sheet names its pull request, and these tests have no gh to ask."""
    monkeypatch.setattr(
        scorecard,
        "destination",
        lambda *_, **__: SimpleNamespace(
            number=7, title="Retry", url="https://example.invalid/pull/7"
        ),
    )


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
