import json
from types import SimpleNamespace

from reviewtool.llm.runner import Runner
from reviewtool.web.live import LiveReview
from tests.support.payments import PAYMENT


def with_a_runner(review):
    return LiveReview(review, Runner(review, "local", handler=SimpleNamespace))


def test_the_event_loop_never_loads_the_logs(busy, monkeypatch):
    live = with_a_runner(busy.review)
    live.current()
    busy.comment("Another.")
    loads, state = [], busy.review.state
    monkeypatch.setattr(busy.review, "state", lambda: loads.append(1) or state())
    assert (live.current_version(), loads) == (None, [])


def test_a_line_from_a_newer_version_is_a_banner_with_a_runner_too(busy):
    live = with_a_runner(busy.review)
    before = live.current()
    busy.append("comments.jsonl", {"v": 99, "id": "c9", "body": "From the future."})
    assert live.current_version() is None
    assert "Upgrade reviewtool" in live.current().trouble
    assert live.current().state is before.state


def test_text_picked_in_a_version_that_is_not_known_is_found_only_if_it_reads_the_same(page):
    anchor = {"kind": "text", "file": PAYMENT, "from_line": 5, "from_col": 0, "to_col": 8}
    fields = {"anchor": json.dumps(anchor), "version": "from before a restart", "body": "Why?"}
    for lines in ("ATTEMPTS =", "ATTEMPTS = 3\n"):
        assert page.client.post("/ui/comment", data={**fields, "lines": lines}).status_code == 400
    page.post("/ui/comment", **fields, lines="ATTEMPTS = 3")
    stamp = page.item("c1").stamp
    assert (stamp.from_line, stamp.from_col, stamp.to_col) == (8, 0, 8)
