import errno
import os
from contextlib import contextmanager
from functools import partial

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.records.marks import ReviewerMark
from reviewtool.records.thread import Reply
from reviewtool.review.agent import replies
from reviewtool.review.reviewer import comments
from reviewtool.store.durable import StoreError
from tests.store.forked import Forked, ForkedServer, fill_disk, obey_permissions
from tests.store.writes import (
    AGENT_KINDS,
    ANCHOR,
    agent_write,
    files_in,
    marks_in,
    page_write,
    reread,
    start_review,
)

LONG = "long " * 5_000


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@pytest.mark.parametrize("kind", AGENT_KINDS)
@pytest.mark.slow
def test_on_a_full_disk_a_command_fails_and_leaves_no_part_of_its_record(repo, kind):
    review = start_review(repo)
    assert Forked(repo, [agent_write(kind, "first")]).wait() == 0
    before = [log.path.read_bytes() for log in review.store.logs if log.path.exists()]

    writer = Forked(repo, [agent_write(kind, LONG)], partial(fill_disk, 10_000))
    assert (writer.wait(), writer.lines) == (1, [])
    assert "Nothing was changed" in writer.stderr
    assert [log.path.read_bytes() for log in review.store.logs if log.path.exists()] == before

    assert Forked(repo, [agent_write(kind, "second")]).wait() == 0
    assert {"first", "second"} <= set(marks_in(reread(repo)))


def test_on_a_full_disk_the_server_says_so_keeps_the_old_file_and_goes_on(repo):
    folder = start_review(repo).store.folder
    with ForkedServer(repo, partial(fill_disk, 10_000)) as server:
        assert page_write(server.client, "comment", "first").is_success
        before = (folder / "comments.jsonl").read_bytes()
        refused = page_write(server.client, "comment", LONG)
        assert refused.status_code == 500
        assert "Nothing was changed" in refused.text
        assert (folder / "comments.jsonl").read_bytes() == before
        assert not list(folder.rglob("*.tmp"))
        assert page_write(server.client, "comment", "second").is_success
    assert marks_in(reread(repo))[:2] == ["first", "second"]


@pytest.mark.parametrize("write", [replies.reply, comments.add_reply])
def test_a_disk_that_turns_out_full_only_on_syncing_is_no_success(repo, monkeypatch, write):
    review = start_review(repo)

    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(StoreError, match="Free some disk space"):
        write(review, "z1:q1", "lost")
    assert "lost" not in marks_in(reread(repo))


@pytest.mark.parametrize(
    "command",
    [*(agent_write(kind, "refused") for kind in AGENT_KINDS), (["serve", "--port", "0"], None)],
    ids=lambda command: command[0][0],
)
@pytest.mark.slow
def test_a_read_only_store_is_refused_with_the_way_out(repo, command):
    start_review(repo)
    store = repo.root / ".reviewtool"
    before = files_in(store)
    with read_only(store):
        writer = Forked(repo, [command], obey_permissions)
        assert (writer.wait(), writer.lines) == (1, [])
    assert "Make the folder writable" in writer.stderr
    assert files_in(store) == before


@pytest.mark.parametrize("args", [["status", "--json"], ["show", "z1:q1"], ["export"]])
def test_a_read_only_store_can_still_be_read(repo, args):
    start_review(repo)
    with read_only(repo.root / ".reviewtool"):
        reader = Forked(repo, [(args, None)], obey_permissions)
        assert reader.wait() == 0, reader.stderr
    assert reader.lines


def test_a_store_that_turns_read_only_under_the_server_refuses_and_then_recovers(repo):
    data = start_review(repo).store.places.data
    with ForkedServer(repo, obey_permissions) as server:
        with read_only(data):
            refused = page_write(server.client, "answer", "my answer")
        assert refused.status_code == 500
        assert "Make the folder writable" in refused.text
        assert page_write(server.client, "answer", "my answer").is_success
    assert marks_in(reread(repo)).count("my answer") == 1


def test_done_stores_its_note_and_its_mark_together(repo):
    review = start_review(repo)
    id = comments.add_comment(review, review.change(), Anchor(**ANCHOR), "Fix it")
    replies.done(review, [id], LONG)  # so that the log of marks cannot grow
    done = (["done", id, "--body", "Fixed."], None)
    assert Forked(repo, [done], partial(fill_disk, 10_000)).wait() == 1
    assert Forked(repo, [done]).wait() == 0
    assert marks_in(reread(repo)).count("Fixed.") == 1


def test_a_write_to_two_logs_is_stored_whole_or_not_at_all(repo):
    review, id = start_review(repo), "z1:q1"

    def fail(records):
        raise StoreError("No space")

    review.store.marks.add = fail
    with pytest.raises(StoreError), review.writing() as writer:
        writer.add(review.store.replies, Reply(item=id, body="lost"))
        writer.add(review.store.marks, ReviewerMark(mark="paused"))
    assert "lost" not in marks_in(reread(repo))


def test_a_record_that_cannot_be_copied_still_counts_and_is_copied_later(repo):
    places = start_review(repo).store.places
    with ForkedServer(repo, obey_permissions) as server:
        with read_only(places.copy):
            assert page_write(server.client, "comment", "mine").is_success
        with read_only(places.data):
            assert Forked(repo, [agent_write("reply", "theirs")], obey_permissions).wait() == 0
    assert {"mine", "theirs"} <= set(marks_in(reread(repo)))
    for name in ("comments.jsonl", "agent-replies.jsonl"):
        assert (places.copy / name).read_bytes() == (places.data / name).read_bytes()
