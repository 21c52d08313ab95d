import errno
import shutil

import pytest
import watchfiles

from reviewtool.sources import file_events
from tests.sources.changes import opened, watched
from tests.support.repo import Repo
from tests.support.waiting import until


@pytest.fixture
def repo(repo):
    repo.write("ignored/kept", "1\n")
    repo.git("add", ".")
    repo.commit(
        {".gitignore": "ignored/\nnode_modules/\n*.log\n", ".venv/a": "1\n", "src/a": "1\n"}
    )
    return repo


def test_edits_are_noticed_in_old_new_and_remade_folders(repo):
    with watched(opened(repo)) as signals:
        assert signals.follow(lambda: repo.write(".venv/a", "2\n"))
        assert signals.follow(lambda: repo.write("ignored/kept", "2\n"))
        assert signals.follow(lambda: repo.write(":new/deep/a", "1\n"))
        assert signals.follow(lambda: repo.write(":new/deep/a", "2\n"))
        shutil.rmtree(repo.root / "src")
        repo.write("src/a", "2\n")
        assert signals.follow(lambda: repo.write("src/a", "3\n"))


def test_staging_commits_and_checkouts_are_noticed_in_a_linked_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-qb", "side", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    linked.write("src/a", "2\n")
    with watched(opened(linked)) as signals:
        assert signals.follow(lambda: linked.git("add", "."))
        assert signals.follow(linked.commit)
        assert signals.follow(lambda: linked.git("switch", "-qc", "topic/x"))
        assert signals.follow(lambda: repo.git("update-ref", "refs/heads/main", "side"))


def test_reads_the_store_and_ignored_files_go_unnoticed(repo):
    repo.write("src/a", "2\n")
    repo.write("node_modules/x/a", "1\n")
    review = opened(repo)

    def read_and_write():
        change = review.change()
        change.text(change.files[0], "new")
        for path in (".reviewtool/x", "node_modules/x/a", "src/debug.log", "ignored/other"):
            repo.write(path, "2\n")

    with watched(review) as signals:
        assert signals.ignore(read_and_write)


def test_ignored_folders_are_not_watched_until_they_cease_to_be_ignored(repo, monkeypatch):
    repo.write("node_modules/x/a", "1\n")
    watch, folders = watchfiles.watch, []

    def spy(*paths, **options):
        folders[:] = paths
        return watch(*paths, **options)

    monkeypatch.setattr(watchfiles, "watch", spy)
    with watched(opened(repo)) as signals:
        assert repo.root / "src" in folders
        assert not any({"node_modules", "objects", ".reviewtool"} & {*f.parts} for f in folders)
        assert signals.follow(lambda: repo.write(".gitignore", ""))
        assert signals.follow(lambda: repo.write("node_modules/x/a", "2\n"))


def test_it_polls_when_watching_fails(repo, monkeypatch):
    def out_of_watches(*paths, **options):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", out_of_watches)
    monkeypatch.setattr(file_events, "POLL_SECONDS", 0.02)
    with watched(opened(repo)) as signals:
        until(lambda: signals.count > 3)


def test_it_waits_for_git_to_finish_changing_files(repo, monkeypatch):
    monkeypatch.setattr(file_events, "_SETTLE_SECONDS", 3_600)
    with watched(opened(repo)) as signals:
        assert signals.ignore(lambda: repo.write(".git/index.lock", ""))
        before = signals.count
        repo.write("src/a", "2\n")
        signals.let_pause(3)
        assert signals.count == before
        (repo.root / ".git/index.lock").unlink()
        until(lambda: signals.count > before)


def test_edits_and_commits_inside_submodules_are_noticed(repo):
    lib, inner = Repo.create(repo.root / "lib"), Repo.create(repo.root / "lib/inner")
    inner.commit({"a": "1\n"})
    lib.commit({"src/a": "1\n", ".gitmodules": '[submodule "in"]\npath = inner\nurl = ./in\n'})
    lib.git("submodule", "absorbgitdirs")
    repo.commit({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\n'})
    with watched(opened(repo)) as signals:
        assert signals.follow(lambda: repo.write("lib/src/a", "2\n"))
        assert signals.follow(lib.commit)
        assert signals.follow(lambda: inner.write("a", "2\n"))
        assert signals.follow(inner.commit)


def test_where_trees_come_free_there_is_one_watch_and_it_is_filtered(repo, monkeypatch):
    watch, calls = watchfiles.watch, []

    def spy(*paths, **options):
        calls.append((paths, options["recursive"]))
        return watch(*paths, **options)

    monkeypatch.setattr(watchfiles, "watch", spy)
    monkeypatch.setattr(file_events, "_WATCHES_TREES", True)
    repo.write("node_modules/x/a", "1\n")
    with watched(opened(repo)) as signals:
        assert signals.follow(lambda: repo.write("new/deep/a", "1\n"))
        assert signals.follow(repo.commit)
        unwanted = (".reviewtool/x", "node_modules/x/a", ".git/objects/x", ".git/logs/x")
        assert signals.ignore(lambda: [repo.write(path, "2\n") for path in unwanted])
        assert signals.follow(lambda: repo.write(".gitignore", ""))
        assert signals.follow(lambda: repo.write("node_modules/x/a", "3\n"))
    assert calls == [((repo.root,), True)]
