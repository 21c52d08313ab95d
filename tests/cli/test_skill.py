import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from reviewtool.base.resources import resource
from reviewtool.cli.group import AGENT_COMMANDS
from reviewtool.records.question import QUESTION_TYPES, Probe
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.review.state.items import Need
from tests.support.payments import PAYMENT, write_change
from tests.support.scene import Scene

SKILL = resource("SKILL.md").read_text()
# The other examples go on from those in these two.
FIRST = {"quiz.md": 0, "questions.md": 1}
PAGES = sorted(resource("references").iterdir(), key=lambda f: (FIRST.get(f.name, 2), f.name))
REFERENCES = {f"references/{f.name}": f.read_text() for f in PAGES}
WHOLE = "".join([SKILL, *REFERENCES.values()])
EXAMPLES = re.findall(r"^```bash\n(.*?)^```$", WHOLE, re.MULTILINE | re.DOTALL)
INSTALLED = [Path(name, "skills", "reviewtool", "SKILL.md") for name in (".claude", ".agents")]


def test_the_skill_has_the_front_matter_that_agents_need_and_is_short():
    name, description = SKILL.split("---\n")[1].splitlines()
    assert name == "name: reviewtool"
    assert len(description) <= 1024 and ": " not in description.removeprefix("description: ")
    # An agent pays for all of it in every review: keep what is rarely needed in references/.
    assert len(SKILL) <= 6_750


def test_the_skill_names_every_command_need_type_and_probe():
    assert [name for name in get_args(Need) if f"| `{name}` |" not in SKILL] == []
    assert [name for name in get_args(Probe) if f"`{name}`" not in WHOLE] == []
    assert [name for name in REFERENCES if f"{Path(name).name})" not in WHOLE] == []
    for name in QUESTION_TYPES:
        assert f'"type": "{name}"' in WHOLE or f"`{name}` (the default)" in WHOLE
    shown = set(re.findall(r"^reviewtool (\w+)", "".join(EXAMPLES), re.MULTILINE))
    assert shown >= set(AGENT_COMMANDS) - {"mcp", "stop"}
    assert WHOLE.count("```") == 2 * len(EXAMPLES)


def play(repo, examples):
    """Runs each example, once the reviewer has done what it answers."""

    def accept_and_apply(scene):
        scene.decide("s1", "accepted")
        repo.replace(PAYMENT, "    return None", "    raise Timeout(card)")

    def undo_and_revert(scene):
        scene.decide("s1", None)
        repo.replace(PAYMENT, "    raise Timeout(card)", "    return None")

    what_comes_before = {
        "reviewtool watch --brief\n": Scene.request,
        "reviewtool watch --brief --since": lambda scene: scene.say("c2", "Make it three."),
        "reviewtool show": lambda scene: scene.say("z1:q1", "That is ambiguous."),
        "reviewtool grade": lambda scene: scene.answer("z3:q1", "It may pass."),
        "reviewtool applied": accept_and_apply,
        "reviewtool reverted": undo_and_revert,
        "reviewtool done": lambda scene: (scene.comment(), scene.comment("And a decline?")),
        "reviewtool ready": lambda scene: finish(scene.review, "changes-requested"),
    }
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    env["TMPDIR"] = str(repo.root.parent)
    try:
        for example in examples:
            for start, act in what_comes_before.items():
                if example.startswith(start):
                    act(Scene.of(repo))
            done = subprocess.run(
                ["bash", "-ec", example], cwd=repo.root, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, example + done.stderr
    finally:
        repo.run("stop")
    return repo.json("status", "--json")


@pytest.mark.slow
def test_the_main_examples_open_a_review_store_a_quiz_and_empty_the_queue(repo):
    opening = next(each for each in EXAMPLES if "reviewtool serve" in each)
    assert re.findall(r"(?m)^reviewtool (\w+)", opening) == ["serve", "tour"]
    status = play(write_change(repo), [each for each in EXAMPLES if each in SKILL])
    assert status["tour"]["title"] == "Retry card charges"
    assert (status["queue"], status["round"]) == ([], 2)
    assert [quiz["total"] for quiz in status["quizzes"]] == [1]


@pytest.mark.slow
def test_every_example_in_the_skill_runs(repo):
    status = play(write_change(repo), EXAMPLES)
    assert [quiz["total"] for quiz in status["quizzes"]] == [1, 2, 5]
    assert {each["grounding"] for each in status["comments"] + status["suggestions"]} <= {
        "ok",
        "absent",
    }


def test_the_skill_is_installed_at_home_and_kept_up_to_date(repo, home):
    assert repo.run("install-skill", "-C", str(home)).stdout.count("Installed") == 2
    (home / INSTALLED[0]).write_text("old")
    printed = repo.run("install-skill").stdout
    assert "Replaced" in printed and "Up to date" in printed
    assert [(home / path).read_text() for path in INSTALLED] == [SKILL, SKILL]
    assert {
        name: (home / INSTALLED[0].parent / name).read_text() for name in REFERENCES
    } == REFERENCES


def test_a_project_gets_the_skill_at_its_root(repo, home):
    repo.write("src/a.py", "")
    assert repo.run("install-skill", "--project", "-C", "src").returncode == 0
    assert all((repo.root / path).exists() and not (home / path).exists() for path in INSTALLED)


def test_a_link_out_of_the_project_is_not_written_through(repo, home):
    (repo.root / ".agents").symlink_to(home)
    done = repo.run("install-skill", "--project")
    assert done.returncode == 1 and "symbolic link" in done.stderr
    assert not (home / "skills").exists() and not (repo.root / ".claude").exists()


def test_removing_a_linked_skill_file_leaves_its_target_alone(repo, home):
    link, target = home / INSTALLED[0], home / "mine.md"
    target.write_text("My own skill.")
    link.parent.mkdir(parents=True)
    link.symlink_to(target)
    assert repo.run("install-skill", "--remove", "--no-hooks").returncode == 0
    assert target.read_text() == "My own skill." and not link.is_symlink()
