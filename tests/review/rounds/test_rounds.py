import json
from hashlib import sha256

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.checkpoints.objects import blob_id
from reviewtool.review.agent import replies
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.shown import was_verdict_shown
from reviewtool.review.agent.watch import wait_for_work
from reviewtool.review.review import Review
from reviewtool.review.reviewer import comments, requests, verdicts
from reviewtool.review.reviewer.restore import ask_to_restore
from reviewtool.review.rounds.spans import done_for, since_last_verdict
from reviewtool.store.presence import Serving
from reviewtool.store.store import Store
from tests.support import payments
from tests.support.scene import MemoryReview, Scene

LINES = "".join(f"line {n}\n" for n in range(1, 31))
PICTURE = b"\x89PNG\r\n\x1a\n\0"


@pytest.fixture
def repo(repo):
    repo.commit({"a": LINES, "b": LINES.upper(), "c": "c\n", "data.bin": b"\0one"}, "Base")
    repo.git("checkout", "-qb", "feature")
    repo.replace("a", "line 5\n", "five\n")
    repo.commit({"new": "new\n", "p.png": PICTURE, "data.bin": b"\0two"}, "Work")
    repo.write("loose", "loose\n")
    return repo


@pytest.fixture
def scene(repo):
    return Scene.of(repo)


def since(repo):
    """Read by a fresh review, as another process would."""
    review = Scene.of(repo).review
    change = since_last_verdict(review, review.change())
    return {
        file.path: [
            file.status,
            *(
                f"{'+' if line.kind == 'added' else '-'}{line.text}"
                for hunk in file.hunks
                for line in hunk.lines
                if line.kind != "context"
            ),
        ]
        for file in change.files
    }


def rebase(repo, on_main):
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.commit(on_main, "Others")
    repo.git("checkout", "-q", "feature")
    repo.git("rebase", "-X", "theirs", "main")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def comment(scene, path="a"):
    return comments.add_comment(
        scene.review, scene.review.change(), Anchor(kind="file", file=path), "No"
    )


def test_ready_follows_a_request_for_changes_and_nothing_else(repo, scene):
    assert repo.run("ready").returncode == 2
    verdicts.finish(scene.review, "changes-requested")
    repo.write("new", "newer\n")
    assert repo.run("ready", "--body", " ").returncode == 2
    told = repo.json("ready", "--body", "Renamed it.")
    assert (told["round"], told["changed"], told["outdated_questions"]) == (2, ["new"], [])
    again = repo.run("ready")
    assert (again.returncode, "Round 2 is still open" in again.stderr) == (2, True)
    watched = scene.watch()
    assert (watched["round"], watched["reason"] == "finished", "verdict" in watched) == (
        2,
        False,
        False,
    )
    verdicts.finish(scene.review, "approved")
    assert "approved" in repo.run("ready").stderr


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("git add -A; git commit -qm All", {}),
        ("git reset -q main", {}),
        ("sed -i s/five/5/ a", {"a": ["modified", "-five", "+5"]}),
        ("echo d >> c", {"c": ["modified", "+d"]}),
        ("git checkout -q main -- a", {"a": ["modified", "-five", "+line 5"]}),
        ("git checkout -q main -- data.bin", {"data.bin": ["modified"]}),
        ("rm loose", {"loose": ["deleted", "-loose"]}),
        ("rm c", {"c": ["deleted", "-c"]}),
        ("git mv a z", {"z": ["renamed"]}),
        ("mv loose tight", {"tight": ["renamed"]}),
        ("chmod +x a", {"a": ["modified"]}),
        ("printf 'new\\r\\n' > new", {"new": ["modified", "-new", "+new"]}),
        ("echo >> p.png", {"p.png": ["modified"]}),
    ],
)
@pytest.mark.slow
def test_an_approval_is_of_the_files_content(repo, scene, script, expected):
    verdicts.finish(scene.review, "approved")
    repo.shell(script)
    assert since(repo) == expected
    assert scene.status().get("changed_since_verdict", []) == list(expected)


def test_what_a_rebase_brings_is_not_the_agents(repo, scene):
    refs = repo.git("for-each-ref", "--format=%(refname)")
    verdicts.finish(scene.review, "changes-requested")
    rebase(repo, {"a": f"top\n{LINES}", "b": "theirs\n", "d": "d\n"})
    assert since(repo) == {}
    repo.replace("a", "line 20\n", "twenty\n")
    repo.write("b", "ours\n")
    assert since(repo) == {
        "a": ["modified", "-line 20", "+twenty"],
        "b": ["modified", "-theirs", "+ours"],
    }
    assert repo.git("for-each-ref", "--format=%(refname)") == refs
    printed = repo.run("diff", "--since-verdict", "a").stdout
    assert "since round 1" in printed and "21 + twenty" in printed and "five" not in printed


@pytest.mark.slow
def test_every_output_names_what_changed_after_an_approval(repo, scene):
    verdicts.finish(scene.review, "approved")
    repo.write("new", "newer\n")
    assert "Changed since that verdict: new" in repo.run("status").stdout
    assert "Changed since that verdict: `new`" in repo.run("export").stdout
    for told in (repo.json("export", "--format", "json"), scene.watch()):
        assert told["changed_since_verdict"] == ["new"]
    verdicts.finish(scene.review, "approved")
    assert "changed_since_verdict" not in scene.status()


def test_a_verdict_with_no_recorded_files_says_so(repo, scene):
    assert "No verdict has been given" in repo.run("diff", "--since-verdict").stderr
    scene.append("verdicts.jsonl", {"v": 1, "seq": 1, "verdict": "changes-requested"})
    assert scene.status()["verdict_files_unknown"]
    assert "unknown" in repo.run("status").stdout
    assert "unknown" in repo.run("diff", "--since-verdict").stderr
    assert repo.json("ready")["changed"] is None


def test_a_file_past_the_limit_is_known_by_its_id_and_said_not_to_be_kept(repo, scene, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_FILES", 0)
    verdicts.finish(scene.review, "approved")
    monkeypatch.setattr(limits, "KEPT_FILES", 9)
    assert since(repo) == {}
    repo.shell("echo more >> loose")
    assert since(repo) == {"loose": ["added", "+loose", "+more"]}
    assert "was not kept" in repo.run("diff", "--since-verdict").stdout


def test_done_keeps_the_agents_note_and_what_it_changed(repo, scene):
    first, second = comment(scene), comment(scene, "new")
    question = {
        "type": "predict",
        "probe": "consequence",
        "prompt": "What is line 5?",
        "answer": "7",
    }
    question |= {"why": "It is.", "file": "a", "quote": "five"}
    submit_quiz(scene.review, {"questions": [question]})
    replies.done(scene.review, [second])
    repo.replace("a", "five", "5")
    told = repo.json("done", first, "--body", "It is a digit now.")
    assert (told["still_queued"], told["outdated_questions"]) == ([], ["z1:q1"])
    repo.write("c", "later\n")

    def changed(id):
        return list(done_for(scene.review, scene.item(id), scene.review.change()).by_path)

    assert (changed(first), changed(second)) == (["a"], [])
    assert [message.body for message in scene.item(first).thread] == ["It is a digit now."]
    assert not scene.item(first).replied


def test_a_request_to_put_a_file_back_carries_its_text(repo, scene):
    verdicts.finish(scene.review, "changes-requested")
    rebase(repo, {"a": f"top\n{LINES}"})
    repo.replace("a", "five", "5")
    repo.write("extra", "x\n")
    replies.ready(scene.review)

    def ask(path):
        return ask_to_restore(
            scene.review, scene.review.change(), scene.review.state().rounds[0], path
        )

    assert ask("a") == ask("a") != ask("extra")
    text = "top\n" + LINES.replace("line 5\n", "five\n")
    assert [entry["restore"] for entry in scene.watch()["queue"]] == [
        {"round": 1, "file": "a", "text": text},
        {"round": 1, "file": "extra", "text": None},
    ]
    assert "five" not in repo.read("a")
    with pytest.raises(BadInput, match="still as it was"):
        ask("new")


@pytest.mark.slow
def test_a_quiz_can_be_asked_of_this_round_alone(repo, scene):
    verdicts.finish(scene.review, "changes-requested")
    replies.ready(scene.review)
    with pytest.raises(BadInput, match="Nothing has changed"):
        requests.quiz_on_round(scene.review, scene.review.change())
    repo.write("new", "newer\n")
    requests.quiz_on_round(scene.review, scene.review.change())
    assert "diff --since-verdict" in scene.watch()["queue"][0]["prompt"]


def test_an_idle_watch_repeats_nothing(tmp_path):
    scene = Scene(MemoryReview(tmp_path))
    scene.quiz(payments.choice())
    first = scene.comment()
    cursor = scene.watch()["cursor"]

    def new():
        with Serving(scene.review.store):
            return wait_for_work(scene.review, cursor, timeout=0, only_new=True)

    idle = new()
    assert (idle["queue"], idle["still_queued"], "quizzes" in idle) == ([], [first], False)
    assert len(json.dumps(idle)) < 130
    scene.answer("z1:q1", 0)
    second = scene.comment("And this?")
    assert ([entry["id"] for entry in new()["queue"]], new()["quizzes"][0]["answered"]) == (
        [second],
        1,
    )


def test_a_forged_snapshot_of_format_1_hides_no_later_edit(repo, scene):
    review, later = scene.review, "loose\nslipped in\n"
    verdicts.finish(review, "changes-requested")
    review.store.save_snapshot(b"loose\n")
    claim = {"path": "loose", "status": "added", "version": "0"}
    claim |= {"ids": ["", f"100644 {blob_id(later.encode())}"]}
    claim |= {"text": sha256(b"loose\n").hexdigest()}
    (editions := review.store.places.trusted / "editions").mkdir()
    (editions / ("f" * 64)).write_text(json.dumps([claim]))
    with review.checkpoints.lock:
        assert review.checkpoints.load_untrusted("f" * 64)
    repo.write("loose", later)
    assert list(since_last_verdict(review, review.change()).by_path) == ["loose"]


def test_a_verdict_and_its_comment_are_stored_together_and_once(scene, monkeypatch):
    review, writes = scene.review, []
    add = review.store.add
    monkeypatch.setattr(review.store, "add", lambda logs: (writes.append(set(logs)), add(logs)))
    for _ in range(2):
        verdicts.finish(review, "changes-requested", body="Name it better.", key="sent")
    assert [each for each in writes if each] == [{review.store.comments, review.store.verdicts}]
    assert (review.state().verdict, scene.queued()) == ("changes-requested", [("c1", "comment")])


def test_the_last_order_given_with_an_approval_stands_and_a_retry_adds_nothing(scene):
    review = scene.review
    for count, then in enumerate((None, "commit", "pull-request", None), 1):
        for _ in range(2):
            verdicts.finish(review, "approved", then=then)
        assert not was_verdict_shown(review)
        assert (scene.watch()["then"], len(review.store.verdicts.read().records)) == (then, count)


def test_approving_again_replaces_an_imported_approval(scene, monkeypatch):
    verdicts.finish(scene.review, "approved")
    imported = scene.review.state().seq
    monkeypatch.setattr(Store, "imported_through", lambda _: imported)
    review = Review(scene.review.root, scene.review.store)
    assert review.state().verdict_is_imported
    verdicts.finish(review, "approved")
    assert not review.state().verdict_is_imported
