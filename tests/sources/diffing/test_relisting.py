import shutil
import threading
from contextlib import closing

import pytest

from reviewtool.review.review import Review
from reviewtool.sources import file_events, git_source
from reviewtool.sources.git import Git
from tests.sources.changes import TEN, opened, paths
from tests.support.repo import Repo


@pytest.fixture
def repo(repo):
    files = {f"rest/{number}/a": f"{number}\n" for number in range(40)}
    repo.commit({**files, **{name: f"{name}\n" * 9 for name in ("src/a", "src/b", "src/c", "d")}})
    return repo


@pytest.fixture
def indexes(monkeypatch):
    """The size of each private index that git was run on."""
    sizes, start = [], Git.start

    def spy(self, *args, **options):
        if self._index and self._index.exists():
            sizes.append(self._index.stat().st_size)
        return start(self, *args, **options)

    monkeypatch.setattr(Git, "start", spy)
    return sizes


def told(review, monkeypatch):
    """Returns a function that reads the change as a watcher does on hearing of some paths."""
    news = [None]
    monkeypatch.setattr(git_source, "watch_repository", lambda *_, **__: iter(news.pop, "end"))
    watch = review.source.watch(threading.Event())
    next(watch)
    review.change()

    def tell(*touched, read=True):
        news.append(frozenset(touched))
        next(watch)
        return read and review.change()

    return tell


def test_saves_and_new_folders_give_git_few_files_and_scan_no_others(repo, indexes, monkeypatch):
    review, scanned, inside = opened(repo, uncommitted=True), [], file_events._Watch._inside
    monkeypatch.setattr(
        file_events._Watch, "_inside", lambda self, path: scanned.append(path) or inside(self, path)
    )
    with closing(review.source.watch(threading.Event())) as watch:

        def save(path, text):
            repo.write(path, text)
            for _ in watch:
                change = review.change()
                if (now := change.contents.peek(path)) and now.lines == (text,):
                    return

        save("src/a", "first")
        save("src/a", "second")
        indexes.clear()
        scanned.clear()
        for path, text in [("src/a", "1"), ("new/deep/a", "2"), ("new/deep/a", "3"), ("b/c", "4")]:
            save(path, text)
        assert 0 < max(indexes) < (repo.root / ".git/index").stat().st_size / 4
        assert set(scanned) == {"new", "new/deep", "b"}
        shutil.rmtree(repo.root / "new")
        save("new/deep/a", "5")
        save("new/deep/a", "6")


@pytest.mark.parametrize("narrowed", [(), ("src",)])
@pytest.mark.slow
def test_it_finds_what_a_full_listing_finds(repo, monkeypatch, narrowed):
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/committed": TEN, "src/b": "b\n", "src/flagged": "f\n"})
    repo.git("update-index", "--assume-unchanged", "src/flagged")
    Repo.create(repo.root / "src/nested")
    review = opened(repo, paths=narrowed)
    tell = told(review, monkeypatch)
    for script, *touched in [
        ("echo more >> src/a", "src/a"),
        ("echo more >> d; touch src/b", "d", "src/b"),
        ("cp src/c src/moved", "src/moved"),
        ("rm src/c", "src/c"),
        ("chmod +x src/a; ln -s a 'src/li[n]k'", "src/a", "src/li[n]k"),
        ("mv src/moved src/c; git show HEAD:src/a > src/a", "src/moved", "src/c", "src/a"),
        ("echo more >> src/flagged", "src/flagged"),
        ("echo x > src/nested/x", "src/nested/x"),
        ("rm src/b; mkdir src/b; echo x > src/b/x", "src/b"),
    ]:
        repo.shell(script)
        assert tell(*touched) == Review(review.root, review.store).change(), script


def test_what_the_watcher_has_not_yet_heard_of_is_neither_lost_nor_kept_from_others(
    repo, monkeypatch
):
    repo.write("src/a", "1\n")
    review = opened(repo, uncommitted=True)
    tell = told(review, monkeypatch)
    first = review.change().by_path["src/a"]
    for path in ("src/a", "src/b", "d"):
        repo.write(path, "2\n")
    assert tell("src/b").by_path["src/a"] is first
    assert paths(review.change()) == ["src/a", "src/b", "d"]

    repo.write("src/c", "2\n")
    tell("src/c", read=False)
    assert "src/c" in paths(tell("d"))
