import io
import json
import os
import pty
import subprocess
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from reviewtool.cli.group import reviewtool
from reviewtool.feedback import gather
from reviewtool.feedback.report import read_archive
from reviewtool.feedback.review_files import ATTACHED_CHARS
from reviewtool.store.model_calls import CallLog, ModelCall
from tests.support import payments
from tests.support.command import REVIEWTOOL
from tests.support.models import write_config
from tests.support.repo import Repo
from tests.support.scene import MemoryReview, Scene


def unpacked(archive):
    return {name: data.decode() for name, data in read_archive(archive).items()}


def report_of(scene, words="It is on the wrong line."):
    return unpacked(gather(scene.review, words).archive())


def run_feedback(repo, *args):
    output = repo.root.parent / "report.tar.gz"
    done = repo.run("feedback", "It broke", "--output", str(output), *args)
    assert done.returncode == 0, done.stderr
    return done.stdout, unpacked(output.read_bytes())


def add_call(scene, **fields):
    call = {"id": "a", "item": "c1", "need": "quiz", "backend": "local", "started": 1.0}
    CallLog(scene.review.store).add(ModelCall(**call | fields))


@pytest.fixture
def scene(tmp_path):
    return Scene(MemoryReview(tmp_path))


def test_no_planted_secret_or_spelling_of_home_is_in_the_archive(scene, tmp_path, monkeypatch):
    real, link = tmp_path / "disk" / "rosalind", tmp_path / "users" / "roz"
    real.mkdir(parents=True), link.parent.mkdir(), link.symlink_to(real)
    monkeypatch.setenv("HOME", str(link))
    write_config(link, '[agents.a]\nurl = "http://127.0.0.1"\nkey_env = "SHOP_LLM"')
    names = ("token", "variable", "key_env", "labelled", "in_url", "bearer", "pem")
    secret = {name: f"Zq{number}x" * 9 for number, name in enumerate(names)}
    secret["issued"] = "ghp" + "_" + "b2" * 18
    monkeypatch.setenv("DEPLOY_TOKEN", secret["variable"])
    monkeypatch.setenv("SHOP_LLM", secret["key_env"])
    bare = "\n".join(["See", *secret.values(), f"{real}/a.py", f"{link}/b.py"])

    scene.quiz(payments.choice(why=bare), payments.written(type="code", reference="PLANTED = 1"))
    scene.answer("z1:q2", bare), scene.say(scene.comment(bare), bare)
    add_call(scene, model=bare)
    store = scene.review.store
    store.update_meta(target={"kind": "patch", "label": bare})
    scene.append("agent-replies.jsonl", {"item": "c1", "body": bare})
    scene.append("quiz.jsonl", json.dumps({"why": bare, "reference": "PLANTED = 2"})[:-2])
    (store.folder / "token").write_text(secret["token"] + "\n")
    # Each of these is recognisable in one place only.
    scene.comment(f'db_password = "{secret["labelled"]}"')
    scene.comment("-----BEGIN " + f"PRIVATE KEY-----\n{secret['pem']}\n-----END PRIVATE KEY-----")
    (store.folder / "server.log.1").write_text(f"Authorization: Bearer {secret['bearer']}\n")
    (store.folder / "server.log").write_text(f"{bare!r}\n{bare}\n")
    words = f"{bare}\npostgres://app:{secret['in_url']}@db/shop"

    archive = gather(scene.review, words, browser=bare, problems=[bare]).archive()
    files = unpacked(archive)
    assert len([text for text in files.values() if "~/a.py" in text and "~/b.py" in text]) == 7
    assert all("~/[path]" in files[name] for name in ("server.log", "model-calls.json"))
    for name, text in files.items():
        for planted in [*secret.values(), "rosalind", "users/roz", "PLANTED"]:
            assert planted not in text, name
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        assert {(entry.uname, entry.uid) for entry in tar} == {("", 0)}


def test_the_cover_has_the_words_and_the_build():
    report = gather(None, "Wrong line", browser="Firefox/140.0")
    cover = json.loads(unpacked(report.archive())["report.json"])
    build = cover["build"]
    assert (cover["words"], build["browser"]) == ("Wrong line", "Firefox/140.0")
    assert build["git"].startswith("git version")
    assert all(value for name, value in build.items() if name != "commit")
    assert [name for name, _ in report.contents] == ["report.json"]


def test_the_summary_counts_live_revisions_and_leaves_out_empty_sections(scene):
    giveaway = payments.choice(id="q1", options=["No", "The card is charged a second time", "Yes"])
    scene.quiz(giveaway, payments.choice(id="q2", from_line=900, to_line=900), id="z1")
    assert json.loads(report_of(scene)["summary.json"])["lint"] == {"longest-option": 1}
    scene.quiz(payments.choice(id="q1"), id="z1")
    assert json.loads(report_of(scene)["summary.json"]) == {
        "files": {"modified": 2},
        "lines": {"added": 14, "removed": 2},
        "annotations": {"question": 1},
        "grounding": {"ok": 1},
        "freshness": {"current": 1},
        "question_types": {"choice": 1},
        "results": {"unanswered": 1},
    }


def test_each_call_is_reported_as_it_was_even_if_cancelled_or_still_running(scene):
    add_call(scene, model="old")
    add_call(scene, model="old", outcome="cancelled", stage="receiving", http_status=200, seconds=9)
    add_call(scene, id="b", model="new", stage="waiting")
    files = report_of(scene)
    facts = ("model", "outcome", "stage", "http_status", "seconds")
    assert [[call[name] for name in facts] for call in json.loads(files["model-calls.json"])] == [
        ["old", "cancelled", "receiving", 200, 9],
        ["new", "unfinished", "waiting", None, None],
    ]
    assert json.loads(files["summary.json"])["model_failures"] == {"cancelled": 1, "unfinished": 1}


@pytest.mark.parametrize("lines", [600, pytest.param(2_500, marks=pytest.mark.slow)])
def test_an_oversized_file_keeps_its_head_and_tail(scene, lines):
    text = "\n".join(json.dumps({"body": f"line {n} " + "x" * 1000}) for n in range(lines))
    scene.append("agent-replies.jsonl", text)
    (scene.review.store.folder / "server.log").write_text(text[-300_000:])
    files = report_of(scene)
    kept = files["records/agent-replies.jsonl"].splitlines()
    assert "line 0 " in kept[0] and f"line {lines - 1} " in kept[-1]
    assert ["left out" in line for line in kept if not line.endswith("}")] == [True]
    assert sum(map(len, kept)) < ATTACHED_CHARS + 100
    assert files["server.log"].startswith("[... earlier") and kept[-1] in files["server.log"]


def test_source_files_and_links_are_never_attached_and_the_store_is_untouched(repo, tmp_path):
    scene = Scene.of(payments.write_change(repo))
    scene.quiz()
    (tmp_path / "diary").write_text("PLANTED\n")
    (scene.review.store.folder / "server.log").symlink_to(tmp_path / "diary")
    before = scene.files_on_disk()
    printed, files = run_feedback(repo)
    assert set(files) == {
        "report.json",
        "summary.json",
        "records/review.json",
        "records/quiz.jsonl",
    }
    assert all(name in printed for name in files) and "quote code" in printed
    assert "PLANTED" not in str(files) and "fee_4" not in str(files)
    assert scene.files_on_disk() == before


@pytest.mark.parametrize("meta", ["{ torn", '{"v": 99}'])
def test_a_damaged_or_newer_store_is_still_reported(repo, home, meta):
    scene = Scene.of(payments.write_change(repo))
    scene.quiz(), scene.append("quiz.jsonl", "[" * 5_000)
    (scene.review.store.places.data / "review.json").write_text(meta)
    write_config(home, "also = damaged")
    _, files = run_feedback(repo)
    assert "The reply times out" in files["records/quiz.jsonl"]
    problems = " ".join(json.loads(files["report.json"])["problems"])
    assert "config.toml" in problems and "the review" in problems
    assert str(repo.root) not in problems


def test_the_review_of_an_enclosing_repository_is_not_picked_up(repo):
    Scene.of(payments.write_change(repo)).quiz()
    printed, files = run_feedback(Repo.create(repo.root / "inner"))
    assert "No review was found" in printed
    assert set(files) == {"report.json"}
    assert repo.run("feedback", "--review", "other").returncode == 2


@pytest.mark.parametrize(("typed", "args", "saved"), [("n", [], 0), ("y", [], 1), ("n", ["-y"], 1)])
def test_a_terminal_is_asked_once_unless_yes_is_given(tmp_path, typed, args, saved):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    printed = subprocess.check_output(
        [*REVIEWTOOL, "feedback", "It broke", *args],
        stdin=terminal,
        cwd=Path.home(),
        env={**os.environ, "TMPDIR": str(tmp_path)},
        text=True,
    )
    os.close(keyboard), os.close(terminal)
    assert printed.count("[y/N]") == (0 if args else 1)
    assert len(list(tmp_path.glob("reviewtool-report-*.tar.gz"))) == saved


def test_a_dash_is_not_taken_for_the_name_of_the_report(tmp_path):
    result = CliRunner().invoke(reviewtool, ["feedback", "-C", str(tmp_path), "--output", "-"])
    assert "A report is not printed" in str(result.exception)
    assert list(tmp_path.iterdir()) == []
