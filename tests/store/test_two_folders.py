"""The data folder keeps a review whatever befalls the worktree, and takes no word from it."""

import json
import shutil
from contextlib import contextmanager

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.reviewer import verdicts
from reviewtool.server.workers import worker
from reviewtool.store.presence import is_served
from tests.store.forked import Forked, ForkedServer, obey_permissions
from tests.store.test_bad_disks import read_only
from tests.store.writes import agent_write, marks_in, page_write, question, reread, start_review
from tests.support.driven import until
from tests.support.repo import Repo
from tests.support.scene import Scene
from tests.support.server import Server

WRITTEN = ["Why 0?", "It is faster, I think.", "Is it?"]


@pytest.fixture
def scene(repo):
    scene = Scene(start_review(repo))
    scene.answer("z1:q1", WRITTEN[1])
    scene.say("z1:q1", WRITTEN[2])
    return scene


@pytest.fixture
def in_container(tmp_path, monkeypatch):
    """Commands get a home of their own, in which the reviewer's data folder is not."""

    @contextmanager
    def enter():
        with monkeypatch.context() as patched:
            patched.setenv("XDG_DATA_HOME", str(tmp_path / "container"))
            yield

    return enter


def submit(repo, kind, mark):
    args, payload = agent_write(kind, mark)
    return repo.json(*args, stdin=payload)


def forge(folder):
    lines = {
        "verdicts.jsonl": {"v": 1, "seq": 90, "verdict": "approved"},
        "quiz-answers.jsonl": {"quiz_id": "z1", "question_id": "q1", "attempt": 2, "text": "x"},
    }
    for name, line in lines.items():
        with (folder / name).open("a") as log:
            log.write(json.dumps(line) + "\n")


def test_the_answers_stand_beside_the_quiz_in_both_folders(scene):
    places = scene.review.store.places
    for name in ("quiz.jsonl", "quiz-answers.jsonl", "replies.jsonl", "review.json"):
        assert (places.copy / name).read_bytes() == (places.data / name).read_bytes()
    assert not places.data.is_relative_to(places.root)


def test_git_clean_loses_nothing_and_the_copy_comes_back(repo, scene, in_container):
    repo.git("clean", "-xfdq")
    assert marks_in(reread(repo)) == WRITTEN
    with in_container():
        assert marks_in(reread(repo)) == WRITTEN
    assert repo.git("status", "--porcelain") == "M app.py"


def test_a_stash_loses_nothing_and_can_still_be_popped(repo, scene):
    repo.git("stash", "--all")
    submit(repo, "reply", "Meanwhile")
    with Server(repo, "--review", "main") as server:
        page_write(server.client, "reply", "And mine").raise_for_status()
    repo.git("stash", "pop")
    review = reread(repo)
    assert marks_in(review) == [*WRITTEN, "Meanwhile", "And mine"]
    assert "And mine" in (review.store.places.copy / "replies.jsonl").read_text()


def test_a_slow_worker_adds_no_file_after_ready_as_that_could_fail_a_git_clean(repo, scene):
    may_serve = repo.root.parent / "may-serve"

    def hold_the_worker():
        serve = worker._serve
        worker._serve = lambda *args: until(may_serve.exists) and serve(*args)

    with ForkedServer(repo, hold_the_worker):
        folder = scene.review.store.folder
        when_ready = set(folder.iterdir())
        may_serve.touch()
        until(lambda: (folder / "server.log").exists() and (folder / "server.log").read_text())
        assert set(folder.iterdir()) == when_ready


@pytest.mark.slow
def test_a_server_outlives_git_clean_and_its_link_a_restart(repo, scene, in_container):
    with Server(repo) as server:
        token = server.token
        repo.git("clean", "-xfdq")
        page_write(server.client, "reply", "Still here").raise_for_status()
        until((server.store / "server.lock").exists)
        with in_container():
            review = reread(repo)
            assert until(lambda: is_served(review.store))
            assert marks_in(review) == [*WRITTEN, "Still here"]
        server.stop()
        repo.git("clean", "-xfdq")
        server.restart()
        assert server.token == token


@pytest.mark.parametrize("then", ["true", "git clean -xfdq"])
def test_a_repository_that_is_moved_keeps_its_reviews(repo, scene, then):
    moved = Repo(repo.root.rename(repo.root.with_name("moved")))
    moved.shell(then)
    assert marks_in(reread(moved)) == WRITTEN
    (entry,) = moved.json("list", "--all", "--json")["reviews"]
    assert (entry["worktree"], entry["worktree_gone"]) == (str(moved.root), False)
    assert reread(moved).state().imported_through == -1


def test_a_copy_of_a_repository_goes_its_own_way(repo, scene):
    twin = Repo(shutil.copytree(repo.root, repo.root.with_name("twin")))
    with Server(twin) as server:
        page_write(server.client, "reply", "In the twin").raise_for_status()
    assert (marks_in(reread(repo)), marks_in(reread(twin))) == (WRITTEN, [*WRITTEN, "In the twin"])


def test_another_repository_at_the_same_path_inherits_nothing(repo, scene):
    shutil.rmtree(repo.root)
    other = Repo.create(repo.root)
    other.commit({"app.py": "a = 1\nb = 2\nother = 0\n"})
    other.write("app.py", "a = 1\nb = 3\n")
    assert other.json("list", "--json")["reviews"] == []
    submit(other, "quiz", "Of the other?")
    assert marks_in(reread(other)) == ["Of the other?"]
    listed = other.json("list", "--all", "--json")["reviews"]
    assert [each["worktree_gone"] for each in listed] == [False, True]


@pytest.mark.parametrize("meta", [None, {"v": 1}, {"key": "0" * 12, "reviewed": True}])
def test_lines_added_in_the_worktree_count_for_nothing(repo, scene, meta):
    folder = scene.review.store.folder
    honest = (folder / "quiz-answers.jsonl").read_bytes()
    forge(folder)
    if meta:
        target = scene.review.target.to_json()
        (folder / "review.json").write_text(json.dumps({**meta, "target": target}))
    assert (scene.review.state().verdict, marks_in(scene.review)) == (None, WRITTEN)
    assert "verdict" not in repo.json("status", "--json")
    assert (folder / "quiz-answers.jsonl").read_bytes() == honest
    assert not (folder / "verdicts.jsonl").exists()


def test_an_agent_cannot_approve_a_review_before_it_is_first_served(repo, in_container):
    with in_container():
        forge(start_review(repo).store.folder)
    assert "verdict" not in repo.json("status", "--json")
    with Server(repo):
        review = reread(repo)
        assert (review.state().verdict, marks_in(review)) == (None, ["Why 0?"])


def test_an_agent_in_a_container_takes_part_through_the_worktree(repo, in_container):
    with in_container():
        start_review(repo)
    with Server(repo) as server:
        page_write(server.client, "comment", "Rename it").raise_for_status()
        with in_container():
            assert [each["id"] for each in repo.json("watch")["queue"]] == ["c1"]
            repo.write("app.py", "a = 1\nc = 3\n")
            repo.json("done", "c1", "--body", "Renamed")
        assert ">c<" in server.client.get("/ui/what-changed?id=c1").text
        server.client.post("/ui/finish", data={"verdict": "approved"}).raise_for_status()
        with in_container():
            repo.write("app.py", "a = 1\nc = 4\n")
            told = repo.json("watch")
    assert (told["verdict"], told["changed_since_verdict"]) == ("approved", ["app.py"])
    repo.git("clean", "-xfdq")
    assert "Renamed" in marks_in(reread(repo))


def test_an_agent_with_a_read_only_home_takes_part_too(repo, scene, home):
    verdicts.finish(scene.review, "changes-requested")
    repo.git("clean", "-xfdq")
    repo.write("app.py", "a = 1\nb = 4\n")
    commands = [agent_write("quiz", "From the sandbox?"), (["ready"], None)]
    with read_only(home):
        agent = Forked(repo, commands, obey_permissions)
        assert agent.wait() == 0, agent.stderr
        server = Forked(repo, [(["serve", "--port", "0"], None)], obey_permissions)
        assert server.wait() == 1
    assert "cannot be written from here" in server.stderr
    assert json.loads(agent.lines[1])["changed"] == ["app.py"]
    state = reread(repo).state()
    assert (list(state.quizzes), state.round) == (["z1", "z2"], 2)


def test_a_quiz_that_starts_again_at_z1_takes_no_earlier_answer(repo, scene, in_container):
    repo.git("clean", "-xfdq")
    with in_container():
        assert submit(repo, "quiz", "Another?")["id"] == "z1"
        submit(repo, "reply", "On the new one")
    stale = shutil.copytree(repo.root / ".reviewtool", repo.root.parent / "stale")
    for _ in range(2):  # the second time, the lines as the agent wrote them have come back
        items = reread(repo).state().items
        assert {
            id: (item.question.prompt, len(item.attempts), [each.body for each in item.thread])
            for id, item in items.items()
        } == {"z1:q1": ("Why 0?", 1, ["Is it?"]), "z2:q1": ("Another?", 0, ["On the new one"])}
        with in_container():
            assert list(reread(repo).state().quizzes) == ["z1", "z2"]
        shutil.copytree(stale, repo.root / ".reviewtool", dirs_exist_ok=True)


def test_what_is_written_on_top_of_old_logs_comes_after_all_that_is_kept(
    repo, scene, in_container, tmp_path
):
    old = shutil.copytree(repo.root / ".reviewtool", tmp_path / "old")
    submit(repo, "quiz", "Second?")
    scene.answer("z2:q1", "To the second")
    replies.reply(scene.review, "z1:q1", "Earlier")
    shutil.rmtree(repo.root / ".reviewtool")
    shutil.copytree(old, repo.root / ".reviewtool")
    with in_container():
        assert submit(repo, "quiz", "Third?")["id"] == "z2"
        submit(repo, "reply", "Later")
        reworded = {**question("Reworded?"), "id": "q1"}
        repo.json("quiz", "--file", "-", stdin={"id": "z2", "questions": [reworded]})
    items = reread(repo).state().items
    assert [(id, item.question.prompt, len(item.attempts)) for id, item in items.items()] == [
        ("z1:q1", "Why 0?", 1),
        ("z2:q1", "Second?", 1),
        ("z3:q1", "Reworded?", 0),
    ]
    assert [each.body for each in items["z1:q1"].thread] == ["Is it?", "Earlier", "Later"]


def test_a_snapshot_that_is_not_what_its_name_says_is_not_kept(repo, scene):
    places = scene.review.store.places
    (places.copy / "snapshots" / ("0" * 64)).write_text("planted")
    reread(repo)
    assert not (places.data / "snapshots" / ("0" * 64)).exists()


def test_only_forget_deletes_a_review(repo, scene, home):
    for args, way_out in ((["--yes"], "--review ID"), (["--review", "main"], "--yes")):
        refused = repo.run("forget", *args)
        assert (refused.returncode, way_out in refused.stderr) == (2, True)
    shutil.rmtree(scene.review.store.folder)
    with Server(repo) as server:
        assert marks_in(reread(repo)) == WRITTEN
        assert repo.run("forget", "--review", "main", "--yes").stdout == "Deleted main.\n"
        assert server.process.wait(20) == 0
    assert repo.json("list", "--all", "--json")["reviews"] == []
    left = [*repo.root.rglob("*.jsonl"), *home.rglob("*.jsonl")]
    assert left == []


def test_a_demo_leaves_no_review_behind(repo, home):
    with Server(repo, "demo"):
        assert list(home.rglob("review.json"))
    assert not list(home.rglob("review.json"))


def test_a_link_in_the_worktree_leads_the_copying_nowhere_else(repo, scene, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit({"private": "private\n"})
    other.git("gc", "-q")
    places = scene.review.store.places
    (places.copy / "objects").symlink_to(other.root / ".git/objects")
    reread(repo)
    assert not (places.data / "objects").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_second_folder_with_a_verdict_is_marked_and_displaces_nothing(repo, scene, version):
    folder = scene.review.store.folder
    forged = shutil.copytree(folder, folder.with_name("main-2"))
    forge(forged)
    (forged / "opened").write_text("9" * 19)
    if version == 1:
        (forged / "review.json").write_text(json.dumps({"target": scene.review.target.to_json()}))
    status = repo.json("status", "--json")
    assert (status["review"], "verdict" in status) == ("main", False)
    assert repo.json("status", "--json", "--review", "main-2")["verdict_imported"]
