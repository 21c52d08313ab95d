import json

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.reviewer import comments
from reviewtool.store.durable import StoreError
from tests.store.forked import Forked
from tests.store.writes import agent_write, files_in, marks_in, page_write, reread, start_review
from tests.support.server import Server

SERVE = (["serve", "--port", "0"], None)
COMMANDS = [SERVE, agent_write("comment", "refused"), (["status"], None)]


def refusal_of(repo, command):
    run = Forked(repo, [command])
    assert run.output.readline() == "" or run.kill()
    assert run.wait() == 1
    return run.stderr


def test_a_torn_last_line_is_reported_and_does_not_swallow_the_next_record(repo):
    log = start_review(repo).store.quizzes.path
    log.write_bytes(log.read_bytes() + log.read_bytes()[:50])
    args, payload = agent_write("quiz", "After the tear?")
    repo.json(*args, stdin=payload)
    assert marks_in(reread(repo)) == ["Why 0?", "After the tear?"]
    status = repo.run("status")
    assert "quiz.jsonl line 2" in status.stdout + status.stderr


def test_the_server_keeps_a_damaged_middle_line_when_it_rewrites_the_file(repo):
    log = start_review(repo, questions=4).store.answers.path
    with Server(repo) as server:
        for n in (1, 2, 3):
            page_write(server.client, "answer", f"answer {n}", f"z1:q{n}").raise_for_status()
        first, _, third = log.read_bytes().splitlines(keepends=True)
        log.write_bytes(damaged := first + b'{"v":1,"quiz_id":\xff\x00\n' + third)
        page_write(server.client, "answer", "answer 4", "z1:q4").raise_for_status()
    assert log.read_bytes().startswith(damaged)
    review = reread(repo)
    assert marks_in(review)[4:] == ["answer 1", "answer 3", "answer 4"]
    assert [(bad.file, bad.line) for bad in review.state().bad_lines] == [(log.name, 2)]


def test_a_damaged_snapshot_is_not_believed_and_is_written_again(repo):
    review = start_review(repo)
    (snapshot,) = (review.store.places.data / "snapshots").iterdir()
    snapshot.write_text("other\n")
    assert review.store.load_snapshot(snapshot.name).lines == ("a = 1", "b = 3")  # the copy
    (review.store.places.copy / "snapshots" / snapshot.name).write_text("other\n")
    assert review.store.load_snapshot(snapshot.name) is None
    assert Forked(repo, [agent_write("comment", "on the same text")]).wait() == 0
    assert snapshot.read_text() == "a = 1\nb = 3\n"


def test_damage_to_the_worktrees_copy_is_mended_from_the_data_folder(repo):
    folder = start_review(repo).store.folder
    before = {name: (folder / name).read_bytes() for name in ("review.json", "quiz.jsonl")}
    (folder / "review.json").write_text('{"target": ')
    (folder / "quiz.jsonl").write_text("")
    assert marks_in(reread(repo)) == ["Why 0?"]
    assert {name: (folder / name).read_bytes() for name in before} == before


def test_a_damaged_review_is_kept_when_a_fresh_one_takes_its_place(repo):
    folder = start_review(repo).store.places.data
    (folder / "review.json").write_text('{"target": ')
    before = files_in(folder)
    assert "--fresh" in refusal_of(repo, SERVE)
    with Server(repo, "--fresh") as server:
        assert server.store.name == "main-2"
    assert files_in(folder) == before


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0][0])
@pytest.mark.parametrize("name", ["review.json", "quiz.jsonl"])
@pytest.mark.slow
def test_a_store_from_a_newer_version_is_refused_untouched(repo, name, command):
    folder = start_review(repo).store.folder
    (folder / name).write_text(json.dumps({**json.loads((folder / name).read_text()), "v": 3}))
    before = files_in(folder)
    assert "Upgrade reviewtool" in refusal_of(repo, command)
    assert files_in(folder) == before


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0][0])
@pytest.mark.parametrize("link", [".reviewtool", ".reviewtool/reviews"])
def test_a_store_that_is_a_symlink_is_refused(repo, tmp_path, link, command):
    repo.commit({"app.py": "a = 1\nb = 3\n"})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to(elsewhere)
    assert "symbolic link" in refusal_of(repo, command)
    assert not list(elsewhere.iterdir())


def test_a_new_review_is_not_written_through_a_symlink_of_its_name(repo, tmp_path):
    repo.commit({"app.py": "a = 1\nb = 3\n"})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (repo.root / ".reviewtool/reviews").mkdir(parents=True)
    (repo.root / ".reviewtool/reviews/main").symlink_to(elsewhere)
    assert "symbolic link" in refusal_of(repo, SERVE)
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(
    ("log", "write"), [("agent_replies", replies.reply), ("replies", comments.add_reply)]
)
def test_a_log_that_is_a_symlink_is_neither_read_nor_written(repo, tmp_path, log, write):
    review = start_review(repo)
    (private := tmp_path / "private").write_text("private\n")
    getattr(review.store, log).path.symlink_to(private)
    with pytest.raises(StoreError, match="Remove the link"):
        write(review, "z1:q1", "refused")
    assert private.read_text() == "private\n"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0][0])
def test_a_store_that_the_repository_tracks_is_refused(repo, command):
    start_review(repo)
    repo.git("add", "--force", ".reviewtool")
    assert "git rm -r .reviewtool" in refusal_of(repo, command)


def test_the_store_ignores_itself_again_after_a_crash_left_its_ignore_file_empty(repo):
    repo.commit({"app.py": "a = 1\nb = 3\n"})
    repo.write(".reviewtool/.gitignore", "")
    assert Forked(repo, [agent_write("comment", "hello")]).wait() == 0
    assert repo.git("status", "--porcelain") == ""
