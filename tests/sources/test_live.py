import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewtool.sources.diffing import git_sections
from reviewtool.sources.git import Git
from tests.sources.changes import TEN, edits, opened, paths

NAMES = [f"src/{number}.py" for number in range(6)]


@pytest.fixture
def review(repo):
    repo.commit({name: f"{name}\n{TEN}" for name in NAMES})
    for name in NAMES:
        repo.replace(name, "line 5", "five")
    time.sleep(0.03)  # times this fresh are not trusted
    return opened(repo)


@pytest.fixture
def commands(monkeypatch):
    seen, start = [], Git.start

    def spy(self, *args, **options):
        seen.append(args)
        return start(self, *args, **options)

    monkeypatch.setattr(Git, "start", spy)
    return seen


def test_saving_one_file_diffs_only_that_file(repo, review, commands):
    before = review.change()
    repo.replace(NAMES[2], "line 9", "nine")
    commands.clear()
    after = review.change()

    (diff,) = [command for command in commands if "-p" in command]
    assert diff[diff.index("--") + 1 :] == (f":(literal){NAMES[2]}",)
    assert len(commands) <= 9
    same = [old is new for old, new in zip(before.files, after.files, strict=True)]
    assert same == [name != NAMES[2] for name in NAMES]
    assert after.files[2].version != before.files[2].version
    assert all("hunks" not in vars(file) for file in after.files)


def test_an_edit_of_the_same_size_straight_after_a_read_is_seen(repo, review):
    for number in range(5):
        repo.write(NAMES[0], f"{number}\n")
        assert edits(review.change().files[0])[-1] == f"+{number}"


def test_touching_staging_and_committing_keep_every_file_as_it_was(repo, review):
    repo.write("new.py", "new\n")
    before = review.change().files
    for step in (lambda: os.utime(repo.root / NAMES[0]), lambda: repo.git("add", "."), repo.commit):
        step()
        assert all(old is new for old, new in zip(before, review.change().files, strict=True))
    assert opened(repo).change().files == before


def test_a_change_agrees_with_itself_after_the_disk_has_moved_on(repo, review):
    change = review.change()
    expected = tuple(repo.read(NAMES[0]).splitlines())
    repo.write(NAMES[0], "something else\n")
    review.change()
    assert change.text(change.files[0], "new").lines == expected


def test_old_sides_share_one_git_process_which_comes_back_after_closing(review, commands):
    change = review.change()
    commands.clear()
    assert [change.text(file, "old").lines[0] for file in change.files[1:]] == NAMES[1:]
    assert len(commands) == 1
    review.source.close()
    assert change.text(change.files[0], "old").lines[0] == NAMES[0]


def test_reading_only_some_paths_gives_what_a_full_read_does(repo, review):
    (repo.root / NAMES[0]).rename(repo.root / "moved.py")
    full = review.change().by_path
    for name, path in ((NAMES[0], "moved.py"), ("moved.py", "moved.py"), (NAMES[1], NAMES[1])):
        (file,) = opened(repo).change(only=[name, "../x", "", ":(top)", "\0", "\ud800"]).files
        assert (file, file.hunks) == (full[path], full[path].hunks)
    assert review.change(only=[]).files == ()
    assert review.change().by_path == full


def test_diffing_all_files_at_once_gives_the_same_as_naming_them(repo, review, monkeypatch):
    named = review.change()
    monkeypatch.setattr(git_sections, "_NAMED_FILES", 0)
    assert opened(repo).change() == named


def test_threads_can_read_at_once(review):
    def read(_):
        change = review.change()
        return [change.text(file, "new").digest for file in change.files]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(read, range(4))
    assert others == [first] * 3


@pytest.mark.slow
def test_an_agent_committing_in_a_loop_never_meets_a_lock(repo, review):
    done = threading.Event()

    def read_on():
        reads = 0
        while not done.is_set():
            reads += bool(review.change().files)
        return reads

    loop = (
        "for n in $(seq 100); do echo $n > f$((n % 5)); touch src/*; "
        "git add -A; git commit -qm $n; done"
    )
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_on)
        agent = subprocess.run(["sh", "-ec", loop], cwd=repo.root, capture_output=True, text=True)
        done.set()
    assert (agent.returncode, agent.stderr) == (0, "")
    assert reading.result() > 1
    assert paths(review.change()) == [*NAMES, "f0", "f1", "f2", "f3", "f4"]


def test_reading_writes_no_file_index_ref_or_object_and_runs_no_hook(repo):
    repo.commit({"a": TEN, "b": TEN + "b"})
    repo.commit({"c": "c\n"})
    repo.write("a", "edited\n")
    repo.write("untracked", "new\n")
    os.utime(repo.root / "b", (1, 1))
    repo.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch hooked\n")
    (repo.root / ".git/hooks/post-index-change").chmod(0o755)

    def everything():
        files = [p for p in repo.root.rglob("*") if p.is_file() and ".reviewtool" not in p.parts]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    before = everything()
    for options in ({}, {"staged": True}, {"rev": "HEAD~"}, {"rev": "HEAD~.."}, {"commit": "@"}):
        review = opened(repo, **options)
        change = review.change()
        assert all(change.text(file, "new") for file in change.files)
        review.source.commits()
    assert everything() == before
