import json
import os
from pathlib import Path

import pytest

from reviewtool.cli.demo.sample import make_sample
from reviewtool.review.layout.coverage import uncovered_leads
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import place
from reviewtool.review.state.items import SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from tests.support.server import Server
from tests.support.waiting import until


def test_the_sample_shows_several_types_and_an_uncovered_lead(tmp_path):
    review = make_sample(tmp_path / "sample")
    state, change = review.state(), review.change()
    questions = state.all(QuestionItem)
    assert [item.question.type for item in questions] == [
        "predict",
        "choice",
        "multi",
        "locate",
        "choice",
    ]
    assert [item.question.probe for item in questions if item.stamp.grounding != "ok"] == [
        "decision"
    ]
    assert not any(item.stamp.repaired for item in questions)
    assert [item.stamp.grounding for item in state.all(SuggestionItem)] == ["ok"]
    assert any(file.image_type for file in change.files)
    leads = uncovered_leads(place(state, Locator(review.store, change)))
    assert {"constant", "dependency"} <= {lead.rule for lead in leads}


@pytest.mark.slow
def test_the_demo_ignores_the_users_git_and_agent_and_is_removed_on_exit(repo, home):
    (home / "hooks").mkdir()
    (home / "hooks/pre-commit").write_text("#!/bin/sh\nexit 1\n")
    (home / "hooks/pre-commit").chmod(0o755)
    (home / ".gitconfig").write_text(
        f"[commit]\ngpgsign = true\n[core]\nhooksPath = {home}/hooks\n"
        "[user]\nuseConfigOnly = true\n"
    )
    for path, text in {"git/ignore": "*.py\n", "reviewtool/config.toml": 'agent = "x"\n'}.items():
        (home / ".config" / path).parent.mkdir(parents=True)
        (home / ".config" / path).write_text(text)
    env = {**os.environ, "GIT_DIR": str(repo.root / ".git"), "REVIEWTOOL_REVIEW": "mine"}

    with Server(repo, "demo", env=env) as server:
        root = server.store.parents[2]
        assert len(repo.json("status", "--json", "-C", str(root))["files"]) == 6
        assert json.loads((server.store / "review.json").read_text())["sample"] is True
        assert repo.run("stop", "-C", str(root)).returncode == 0
        assert server.process.wait(20) == 0
        assert "sample" in server.stderr
        assert "A script plays the agent" in server.stderr
    assert not root.parent.exists()
    assert list(home.glob(".local/share/reviewtool/hooks/requests/*")) == []
    assert repo.git("rev-list", "--all") == ""


@pytest.mark.slow
def test_the_demo_in_the_background_returns_when_ready_or_with_its_failure(repo):
    done = repo.run("demo", "--background", "--no-open", "--port", "0")
    root = Path(done.stdout.partition("STORE ")[2].strip()).parents[2]
    try:
        assert done.returncode == 0 and f"To stop: reviewtool stop -C {root}" in done.stderr
        assert len(repo.json("status", "--json", "-C", str(root))["files"]) == 6
    finally:
        assert repo.run("stop", "-C", str(root)).returncode == 0
    until(lambda: not root.parent.exists())

    failed = repo.run("demo", "--background", "--agent", "no-such")
    assert (failed.returncode, failed.stdout) == (2, "") and "no-such" in failed.stderr


def test_a_model_alone_does_not_bring_in_the_configured_agent(repo):
    done = repo.run("demo", "--model", "large")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--agent" in done.stderr
