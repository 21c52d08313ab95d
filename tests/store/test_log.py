import os
import stat
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewtool.records.thread import Reply
from reviewtool.store import durable
from reviewtool.store.log import Log

SIDES = ("agent", "reviewer")
sides = st.sampled_from(SIDES)
bodies = st.text(st.sampled_from('ab \n\t"\\\u2028\x85\x00é😀')).map(lambda text: f"<{text}>")
batches = st.lists(bodies, min_size=1, max_size=3)
junk = st.one_of(
    st.binary(max_size=30), st.sampled_from([b"{}", b"[]\n", b"null\n", b"[" * 5000, b"\0" * 99])
)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def log_in(folder):
    return Log(SimpleNamespace(trusted=folder), "log.jsonl", Reply)


def new_log(tmp_path, side):
    log = log_in(Path(tempfile.mkdtemp(dir=tmp_path)))
    log.appends = side == "agent"
    return log


def add(log, *bodies):
    log.add([Reply(item="c1", body=body) for body in bodies])


def bodies_in(log):
    return [record.body for record in log.read().records]


@given(sides, st.lists(st.one_of(batches, junk), max_size=8))
@pytest.mark.slow
def test_every_record_and_every_stray_byte_is_kept_whatever_comes_between(tmp_path, side, steps):
    log, expected, before = new_log(tmp_path, side), [], b""
    for step in steps:
        if isinstance(step, bytes):
            with log.path.open("ab") as file:
                file.write(step)
        else:
            add(log, *step)
            expected += step
        assert bodies_in(log) == expected
        assert log.read() == log_in(log.path.parent).read()
        assert log.path.read_bytes().startswith(before)
        before = log.path.read_bytes()


@given(sides, batches, st.data())
def test_a_log_cut_at_any_byte_keeps_its_whole_lines_and_takes_more(tmp_path, side, written, data):
    log = new_log(tmp_path, side)
    add(log, *written)
    log.read()
    whole = log.path.read_bytes()
    cut = data.draw(st.integers(0, len(whole)))
    log.path.write_bytes(whole[:cut])
    add(log, "next")
    assert bodies_in(log) == [*written[: whole[: cut + 1].count(b"\n")], "next"]


@given(sides, bodies, st.integers(min_value=0), st.integers(0, 255))
def test_a_changed_byte_costs_no_other_line(tmp_path, side, body, place, byte):
    log = new_log(tmp_path, side)
    add(log, "first", body, "last")
    first, middle, last = log.path.read_bytes().splitlines(keepends=True)
    damaged = bytearray(middle)
    damaged[7 + place % (len(middle) - 8)] = byte  # past the version, which is refused instead
    log.path.write_bytes(first + damaged + last)
    add(log, "next")
    assert [bodies_in(log)[0], *bodies_in(log)[-2:]] == ["first", "last", "next"]
    assert len(bodies_in(log)) == 4 or log.read().bad_lines[0].line == 2
    assert damaged in log.path.read_bytes()


def test_a_line_saved_by_an_editor_with_no_version_is_read(tmp_path):
    log = new_log(tmp_path, "agent")
    log.path.write_bytes(b'\xef\xbb\xbf{"item": "c1", "body": "by hand"}\r\n\r\n')
    assert (bodies_in(log), log.read().bad_lines) == (["by hand"], ())


@pytest.mark.parametrize(
    ("side", "order"),
    [
        ("agent", ["write", "sync the file", "sync the folder"]),
        ("reviewer", ["write", "sync the file", "replace", "sync the folder"]),
    ],
)
def test_a_write_is_on_the_disk_before_it_is_acknowledged(tmp_path, monkeypatch, side, order):
    calls = []

    def synced(descriptor):
        is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
        calls.append("sync the folder" if is_folder else "sync the file")

    def noted(name, real):
        return lambda *args: calls.append(name) or real(*args)

    log = new_log(tmp_path, side)
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", synced)
        for name in ("write", "replace"):
            patched.setattr(os, name, noted(name, getattr(os, name)))
        add(log, "one")
    assert calls == order
    assert stat.S_IMODE(log.path.stat().st_mode) == 0o600


def test_a_rewrite_removes_a_dead_writers_temporary_file_but_not_a_live_ones(tmp_path):
    dead, _ = durable._claim_temporary(tmp_path)
    live, in_use = durable._claim_temporary(tmp_path)
    os.close(dead)
    durable.replace_file(tmp_path / "file", b"new")
    os.close(live)
    assert set(tmp_path.iterdir()) == {tmp_path / "file", in_use}


def test_a_batch_that_is_cut_short_leaves_none_of_its_records(tmp_path, monkeypatch):
    log = new_log(tmp_path, "agent")
    add(log, "first")
    write = os.write

    def killed_halfway(descriptor, data):
        write(descriptor, data[: len(data) // 2])
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(os, "write", killed_halfway)
        add(log, "a", "b", "c", "d")
    assert (bodies_in(log), log.read().bad_lines) == (["first"], ())
