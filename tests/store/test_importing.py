"""A store of an earlier release moves to the data folder whole, or not yet."""

import shutil
import signal
from functools import partial
from itertools import count

import pytest

from reviewtool.review.lookup import find_review
from tests.store.forked import Forked, die_in_write, fill_disk
from tests.store.version_1_rounds import FIXTURE, first_round, second_round, third_round

STATUS = (["status", "--json", "--review", "retry"], None)


@pytest.fixture
def repo(repo, monkeypatch):
    first_round(repo, monkeypatch)
    second_round(repo)
    third_round(repo)
    return repo


def lay_down(repo, home):
    for folder in (repo.root / ".reviewtool", home / ".local"):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(FIXTURE / "retry", repo.root / ".reviewtool/reviews/retry")
    repo.write(".reviewtool/.gitignore", "*\n")


def assert_imported_whole(repo):
    places = find_review(repo.root, "retry", create="never").store.places
    assert [each.name for each in places.data.parent.iterdir()] == [places.data.name]
    frozen = (path for path in (FIXTURE / "retry").rglob("*") if path.is_file())
    for path in frozen:
        if path.name not in ("review.json", "looked.json"):
            name = path.relative_to(FIXTURE / "retry")
            assert {(folder / name).read_bytes() for folder in places.both} == {path.read_bytes()}


@pytest.mark.slow
def test_a_kill_at_any_step_loses_nothing(repo, home):
    for step in count(1, 5):
        lay_down(repo, home)
        moment = ("before", "midway", "after")[step % 3]
        status = Forked(repo, [STATUS], partial(die_in_write, step, moment)).wait()
        assert_imported_whole(repo)
        if status != -signal.SIGKILL:
            break
    assert (status, step > 50) == (0, True)


def test_on_a_full_disk_the_review_is_read_where_it_is_and_imported_later(repo, home):
    lay_down(repo, home)
    reader = Forked(repo, [(["list", "--json"], None)], partial(fill_disk, 1_000))
    assert (reader.wait(), '"round": 3' in reader.lines[0]) == (0, True)
    assert not list(home.rglob("*.jsonl"))
    assert_imported_whole(repo)


def test_it_is_imported_only_once(repo, home):
    lay_down(repo, home)
    repo.json(*STATUS[0])
    shutil.copytree(FIXTURE / "retry", repo.root / ".reviewtool/reviews/retry", dirs_exist_ok=True)
    with (repo.root / ".reviewtool/reviews/retry/verdicts.jsonl").open("a") as log:
        log.write('{"v":1,"seq":99,"verdict":"approved"}\n')
    assert "verdict" not in repo.json(*STATUS[0])
    assert_imported_whole(repo)
