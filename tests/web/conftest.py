import pytest

from reviewtool.review.reviewer import scorecard


@pytest.fixture(autouse=True)
def pull_request(monkeypatch):
    """The publish sheet names its pull request, and these tests have no gh to ask."""
    monkeypatch.setattr(scorecard, "destination", lambda _: {"number": 7, "title": "Retry"})
