import json
from collections import Counter

import pytest

from reviewtool.llm.evaluation import SAMPLE, GradingTrial, measure, read_answers
from tests.support.models import Raw

MARKS = {"pass": [True, True], "partial": [True, False], "fail": [False, False]}


def labelled(label):
    return {"prompt": "Why?", "rubric": ["One", "Two"], "answer": "Because.", "label": label}


def test_the_sample_runs_at_once_outside_any_cap_and_says_who_labelled_it(repo, model, home):
    answers = read_answers(SAMPLE.read_bytes())
    assert Counter(each.label for each in answers) == {"pass": 21, "partial": 19, "fail": 10}
    model.configure(home, "[limits]\ncalls_per_hour = 1")
    model.script(*({"met": MARKS[each.label]} for each in answers))
    printed = repo.run("eval", "--sample").stdout
    assert "local on 50 model-labelled sample answers" in printed
    assert "50 of 50 (100%). Fit for use" in printed
    assert "Tokens: 6,000 input, 1,500 output, in 50 calls" in printed
    assert not (repo.root / ".reviewtool").exists()


def test_agreement_is_on_pass_or_not_and_a_missing_grade_counts_against(repo, model):
    model.script({"met": MARKS["pass"]}, {"met": MARKS["fail"]}, {"met": MARKS["pass"]}, *"???")
    given = [labelled(label) for label in ("Pass", "partial", "fail", "fail")]
    result = repo.json("eval", "-", "--json", stdin=given)
    assert (result["agreement"], result["fitness"], result["calls"]) == (0.5, "not fit", 6)
    assert result["confusion"]["fail"] == {"pass": 1, "partial": 0, "fail": 0, "no grade": 1}
    assert [each["id"] for each in result["disagreements"]] == ["3", "4"]
    assert result["seconds"]["max"] >= result["seconds"]["median"] > 0


@pytest.mark.parametrize(
    ("agreed", "fitness"), [(80, "fit"), (79, "borderline"), (60, "borderline"), (59, "not fit")]
)
def test_eighty_percent_is_fit_and_under_sixty_is_not(agreed, fitness):
    trials = [
        GradingTrial("a", "pass", "pass" if n < agreed else "fail", "", []) for n in range(100)
    ]
    assert measure(trials)["fitness"] == fitness


def test_a_failure_that_is_not_the_models_stops_the_run_without_a_verdict(repo, model):
    model.script({"met": MARKS["pass"]}, Raw(429))
    done = repo.run("eval", "-", "--json", stdin=[labelled("pass")] * 3)
    assert (done.returncode, json.loads(done.stdout)["fitness"]) == (1, None)
    assert "Stopped at answer 2 of 3" in done.stderr


def test_every_fault_in_the_file_is_reported_before_any_call(repo, model):
    done = repo.run("eval", "-", stdin=[labelled("good"), {**labelled("pass"), "rubrick": []}])
    assert (done.returncode, model.requests) == (2, [])
    assert "answer 1: label" in done.stderr
    assert "answer 2: rubrick: is not a field; did you mean rubric?" in done.stderr
