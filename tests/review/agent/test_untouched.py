"""The leads that `quiz` says no question touches."""

import pytest

from reviewtool.base.errors import ReviewError
from reviewtool.base.limits import QUIZ_CITED_LINES, QUIZ_LEAD_FILES, QUIZ_LEAD_LINES
from reviewtool.leads import find_leads
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.reviewer import leads
from tests.support import payments
from tests.support.payments import PAYMENT, choice, locate, quiz
from tests.support.scene import Scene

OTHER = "src/other.py"
ON_THE_LEAD = {"from_line": 15, "to_line": 15}
AT_THE_TOP = {"from_line": 1, "to_line": 1}


@pytest.fixture
def shop(repo):
    payments.write_change(repo)
    repo.write(OTHER, "import subprocess\n\n\ndef run():\n    subprocess.run(a, shell=True)\n")
    return Scene.of(repo)


def send(scene, *questions, check=False, merge=False, **fields):
    payload = quiz(*questions, **fields)
    return submit_quiz(scene.review, payload, check=check, merge=merge, leads=True)


def places(report):
    return {(lead["file"], lead["line"]) for lead in report["untouched_leads"]}


def test_the_command_gives_them_as_diff_does_from_uncited_files_too(repo, shop):
    found = repo.json("diff", "--json")["leads"]
    report = repo.json("quiz", "--file", "-", stdin=quiz(choice(**ON_THE_LEAD)))
    assert report["untouched_leads"] == [lead for lead in found if lead["line"] != 15] != found
    assert (OTHER, 5) in places(report) and "leads_note" not in report


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.slow
def test_every_standing_question_counts_and_a_replaced_one_does_not(shop, check):
    assert (PAYMENT, 15) not in places(send(shop, choice(**ON_THE_LEAD), check=check))
    send(shop, choice(id="a", **ON_THE_LEAD), id="z9")
    elsewhere = choice(id="b", **AT_THE_TOP)
    assert (PAYMENT, 15) not in places(send(shop, elsewhere, check=check))
    assert (PAYMENT, 15) not in places(send(shop, elsewhere, id="z9", merge=True, check=check))
    for folder in shop.review.store.places.both:
        (folder / "quiz.jsonl").unlink()
    send(shop, choice(id="a", **ON_THE_LEAD), id="z9")
    assert (PAYMENT, 15) in places(send(shop, elsewhere, id="z9", check=check))


def test_a_target_touches_a_lead_and_a_false_anchor_does_not(shop):
    assert (PAYMENT, 15) in places(send(shop, choice(**ON_THE_LEAD, quote="not there")))
    assert (PAYMENT, 15) not in places(send(shop, locate(target={"quote": "except Timeout:"})))
    assert (PAYMENT, 15) not in places(send(shop, choice(**AT_THE_TOP)))


def test_a_dismissed_lead_is_left_out(shop):
    (lead,) = [each for each in find_leads(shop.review.change()) if each.line == 5]
    leads.set_dismissed(shop.review, lead, True)
    assert (OTHER, 5) not in places(send(shop))


@pytest.mark.parametrize(("files", "lines"), [(QUIZ_LEAD_FILES, 1), (1, QUIZ_LEAD_LINES)])
def test_in_a_large_change_only_the_cited_files_are_searched(repo, shop, files, lines):
    for number in range(files):
        repo.write(f"data/{number}.txt", "row\n" * lines)
    report = send(shop, choice(**AT_THE_TOP))
    assert (PAYMENT, 15) in places(report)
    assert all(file == PAYMENT and line for file, line in places(report))
    assert "only in the files that this quiz cites" in report["leads_note"]


def test_a_huge_cited_file_is_passed_over(repo, shop):
    repo.write("big.py", "eval(a)\n" + "pass\n" * QUIZ_CITED_LINES)
    repo.write("data.txt", "row\n" * QUIZ_LEAD_LINES)
    report = send(shop, choice(**AT_THE_TOP), choice(file="big.py", from_line=99, to_line=99))
    assert {file for file, _ in places(report)} == {PAYMENT}
    assert "only in 1 of the files" in report["leads_note"]


def test_the_quiz_is_stored_first_and_outlasts_a_failed_search(shop, monkeypatch):
    def fail(change):
        assert "z1" in shop.review.state().quizzes
        raise ReviewError("git has gone.")

    monkeypatch.setattr("reviewtool.review.agent.untouched.find_leads", fail)
    report = send(shop)
    assert report["stored"] and "git has gone." in report["leads_note"]
    assert "untouched_leads" not in shop.quiz(choice())


def test_in_a_large_change_code_that_moved_in_from_an_uncited_file_is_no_lead(repo):
    code = "def run(command):\n    subprocess.run(command, shell=True)\n"
    repo.commit({"old.py": f"{code}kept = 1\n", "new.py": "a = 1\n"})
    repo.write("old.py", "kept = 1\n")
    repo.write("new.py", f"a = 1\n\n\n\n\n{code}\n\neval(a)\n")
    for number in range(QUIZ_LEAD_FILES):
        repo.write(f"data/{number}.txt", "row\n")
    assert places(send(Scene.of(repo), choice(file="new.py", **AT_THE_TOP))) == {("new.py", 10)}
