from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.reviewer.scorecard import publish, scorecard_comment
from reviewtool.sources import github

PULL_REQUEST = github.PullRequest(7, "https://forge.example/o/r/pull/7")
URL = f"{PULL_REQUEST.url}#comment-1"


def send(scene, destination=PULL_REQUEST.url):
    placement = scene.placement()
    return publish(scene.review, placement, scorecard_comment(placement), destination)


@pytest.fixture
def posted(scene, monkeypatch):
    posted = []
    scene.review.target = SimpleNamespace()
    monkeypatch.setattr(github, "pull_request_of", lambda root, target: PULL_REQUEST)
    monkeypatch.setattr(github, "post_comment", lambda root, pr, body: posted.append(body) or URL)
    scene.quiz()
    return posted


def test_publishing_posts_exactly_what_was_shown_and_records_where(scene, posted):
    shown = scorecard_comment(scene.placement())
    assert publish(scene.review, scene.placement(), shown.replace("\n", "\r\n")) == URL
    assert (posted, scene.review.state().published) == ([shown], URL)


def test_publishing_refuses_a_scorecard_that_has_changed_since(scene, posted):
    shown = scorecard_comment(scene.placement())
    scene.answer("z1:q1", 0)
    with pytest.raises(BadInput, match="has changed"):
        publish(scene.review, scene.placement(), shown)
    assert posted == []


def test_one_scorecard_is_posted_once_however_it_is_sent_again(scene, posted):
    with ThreadPoolExecutor() as tabs:
        assert list(tabs.map(lambda _: send(scene), range(3))) == [URL] * 3
    assert len(posted) == 1
    scene.answer("z1:q1", 1)
    send(scene)
    assert len(posted) == 2


@pytest.mark.parametrize("arrived", [True, False])
def test_a_retry_looks_for_a_post_that_seemed_to_fail(scene, posted, monkeypatch, arrived):
    def time_out(root, pull_request, body):
        posted.extend([body] * arrived)
        raise ReviewError("gh took too long.")

    with monkeypatch.context() as patched, pytest.raises(ReviewError, match="too long"):
        patched.setattr(github, "post_comment", time_out)
        send(scene)
    assert scene.review.state().published is None
    monkeypatch.setattr(github, "find_comment", lambda *_: URL if posted else None)
    assert (send(scene), len(posted)) == (URL, 1)


def test_it_goes_only_to_the_pull_request_that_was_previewed(scene, posted):
    with pytest.raises(BadInput, match="now go to #7"):
        send(scene, "https://forge.example/o/r/pull/6")
    assert posted == []
