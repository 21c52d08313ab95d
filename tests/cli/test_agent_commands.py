import json
import os
import re
import subprocess

import pytest

from reviewtool.base import limits
from reviewtool.review.reviewer import verdicts
from reviewtool.store.presence import Serving, agent_presence
from tests.support.command import REVIEWTOOL
from tests.support.goldens import assert_golden
from tests.support.payments import (
    NOTES,
    PAYMENT,
    choice,
    comment,
    quiz,
    suggestion,
    write_change,
    written,
)
from tests.support.scene import Scene


@pytest.fixture
def repo(repo):
    return write_change(repo)


def golden(name, printed):
    text = re.sub(r'"at": "[^"]+"', '"at": "TIME"', json.dumps(printed, indent=2))
    assert_golden(f"json/{name}.json", text + "\n")


def test_each_command_prints_its_golden_reply(repo):
    scene = Scene.of(repo)
    golden("diff", repo.json("diff", "--json"))
    golden("diff-summary", repo.json("diff", "--summary", "--json"))
    scene.request()
    questions = [
        choice(from_line=3, to_line=3, quote="key=uuid4()"),
        written(),
        choice(to_line=900),
    ]
    golden("quiz", repo.json("quiz", "--file", "-", stdin=quiz(*questions)))
    golden("suggest", repo.json("suggest", "--file", "-", stdin=suggestion()))
    golden("comment", repo.json("comment", "--file", "-", stdin=[comment()]))
    scene.answer("z1:q1", 0, "certain")
    scene.answer("z1:q2", "It may pass.")
    scene.say("z1:q1")
    scene.decide("s1", "accepted")
    scene.comment()
    golden("watch", repo.json("watch"))
    golden("grade", repo.json("grade", "z1:q2", "--file", "-", stdin={"met": [True, False]}))
    golden("reply", repo.json("reply", "z1:q1", "--body", "Yes: see line 14."))
    golden("done", repo.json("done", "c2"))
    golden("withdraw", repo.json("withdraw", "z1:q3"))
    repo.replace(PAYMENT, suggestion()["original"], suggestion()["proposed"])
    golden("applied", repo.json("applied", "s1"))
    golden("show", repo.json("show", "z1:q1"))
    golden("status", repo.json("status", "--json"))
    assert repo.git("status", "--porcelain").split() == ["M", NOTES, "M", PAYMENT]


def test_bad_input_exits_2_with_every_problem_on_standard_error_and_writes_nothing(repo):
    done = repo.run("quiz", "--file", "-", stdin=quiz(choice(answer=7), choice(why="")))
    assert (done.returncode, done.stdout) == (2, "")
    assert "question 1: answer" in done.stderr and "question 2: why" in done.stderr
    assert not (repo.root / ".reviewtool").exists()


def test_a_strict_refusal_prints_its_report_too(repo):
    done = repo.run("quiz", "--file", "-", "--strict", stdin=quiz(choice(quote="not there")))
    report = json.loads(done.stdout)
    assert (done.returncode, report["stored"], report["review"]) == (2, False, "retry")
    assert report["questions"][0]["reason"] in done.stderr
    assert not (repo.root / ".reviewtool").exists()


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["watch"], 1, "no review"),
        (["show", "c1"], 2, "has no comment, suggestion or question 'c1'"),
        (["status", "--review", "other"], 2, "no review 'other'"),
        (["quiz", "--file", "gone.json"], 2, "Cannot read gone.json"),
        (["reply", "c1"], 2, "--body TEXT"),
        (["diff", "payment.py"], 2, "Did you mean src/payment.py"),
        (["diff", "README.md"], 2, "not in the change"),
    ],
)
@pytest.mark.slow
def test_a_failure_names_its_cause_and_makes_no_review(repo, args, status, message):
    done = repo.run(*args)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert not (repo.root / ".reviewtool").exists()


def test_the_summary_of_a_diff_has_files_and_leads_but_no_lines(repo):
    printed = repo.run("diff", "--summary", "src").stdout
    assert f"  {PAYMENT} (modified, +" in printed and "Error swallowed" in printed
    assert "uuid4" not in printed


def test_an_oversized_payload_is_refused(repo):
    done = repo.run("comment", "--file", "-", stdin=b" " * (limits.PAYLOAD_BYTES + 1))
    assert done.returncode == 2 and "over the limit" in done.stderr


def test_a_payload_from_powershell_is_read_from_any_folder(repo):
    sent = json.dumps(quiz(file=str(repo.root / PAYMENT)), indent=2).replace("\n", "\r\n")
    (repo.root.parent / "quiz.json").write_bytes(sent.encode("utf-16"))
    (question,) = repo.json("-C", "docs", "quiz", "--file", "../../quiz.json")["questions"]
    assert (question["grounding"], question["file"]) == ("ok", PAYMENT)
    assert agent_presence(Scene.of(repo).review.store) == "missing"


def test_a_question_on_a_renamed_file_is_grounded_on_both_sides(repo):
    repo.git("mv", PAYMENT, "src/charge.py")
    old_side = choice(side="old", from_line=7, to_line=7, quote="post(card, cents)")
    repo.json("quiz", "--file", "-", stdin=quiz(choice(), old_side, file="src/charge.py"))
    questions = Scene.of(repo).status()["quizzes"][0]["questions"]
    assert {(each["grounding"], each["freshness"]) for each in questions} == {("ok", "current")}


def test_a_reply_can_come_from_standard_input(repo):
    scene = Scene.of(repo)
    repo.json("reply", scene.comment(), "--file", "-", stdin="\ufeffSí.\r\nSee `x`.\r\n")
    assert scene.item("c1").thread[0].body == "Sí.\nSee `x`."


def test_a_path_to_diff_is_relative_to_the_current_folder(repo):
    def listed(*args):
        return [file["path"] for file in repo.json("diff", "--json", *args)["files"]]

    assert listed("-C", "src", "payment.py") == [PAYMENT]
    assert listed("-C", "src", "../docs/") == [NOTES]


def test_plain_output_spells_out_control_characters_in_any_locale(repo, monkeypatch):
    repo.write("é\x1b[2J.py", "allowed = '\u202e\x1b[31m'\n")
    Scene.of(repo).comment("Look\x1b]0;here\x07")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    for command, spelt in [("diff", "<U+202E>"), ("status", "<U+0007>"), ("export", "<U+0007>")]:
        printed = repo.run(command).stdout
        assert spelt in printed and not {"\x1b", "\u202e", "\x07"} & set(printed)


def test_status_is_a_table_that_reports_skipped_lines(repo):
    scene = Scene.of(repo)
    scene.quiz()
    scene.answer("z1:q1", 1)
    scene.append("quiz.jsonl", "{torn")
    rows = [" ".join(row.split()) for row in repo.run("status").stdout.splitlines()]
    assert "modified +12 -2 src/payment.py" in rows
    assert "1. z1:q1 right src/payment.py:12-14 The reply times out. What happens next?" in rows
    assert "quiz.jsonl line 2 was skipped: it is not JSON" in rows
    assert repo.json("export", "--format", "json")["quizzes"][0]["score"] == 1


@pytest.mark.slow
def test_a_finished_review_takes_what_it_waits_for_and_revisions_but_nothing_new(repo):
    scene = Scene.of(repo)
    scene.request()
    verdicts.finish(scene.review, "approved")
    assert repo.json("quiz", "--file", "-", stdin=quiz())["review"] == "retry"
    assert repo.json("quiz", "--file", "-", stdin=quiz(id="z1"))["review"] == "retry"
    assert repo.json("watch")["reason"] == "finished"
    assert repo.json("comment", "--file", "-", stdin=comment())["review"] == "retry-2"
    assert repo.json("--review", "retry", "status", "--json")["verdict"] == "approved"


def test_watch_waits_as_a_process_until_the_reviewer_asks(repo):
    scene = Scene.of(repo)
    scene.quiz()
    command = [*REVIEWTOOL, "watch", "--since", scene.status()["cursor"]]
    with Serving(scene.review.store):
        watcher = subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE)
        while agent_presence(scene.review.store) != "listening":
            with pytest.raises(subprocess.TimeoutExpired):
                watcher.wait(0.05)
        scene.request()
        assert json.loads(watcher.communicate()[0])["queue"][0]["need"] == "quiz"


@pytest.mark.parametrize("args", [["diff"], ["status", "--json"]])
def test_a_closed_pipe_is_quiet(repo, args):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*REVIEWTOOL, *args], cwd=repo.root, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert done.stderr == b""


def test_a_schema_needs_no_repository(repo, home):
    schema = repo.json("schema", "suggestion", "-C", str(home))
    assert (schema["review"], schema["required"]) == (None, ["original", "proposed"])


@pytest.mark.parametrize("args", [["quiz", "--file", "-"], ["reply", "c1", "--body", "Yes."]])
def test_quiz_and_reply_import_nothing_heavy_but_pydantic(repo, args, monkeypatch):
    Scene.of(repo).comment()
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = repo.run(*args, stdin=quiz())
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "pydantic" in imported
    heavy = {"starlette", "uvicorn", "jinja2", "pygments", "markdown_it", "httpx", "mcp"}
    assert not imported & heavy
    assert ("reviewtool.leads" in imported) == (args[0] == "quiz")
