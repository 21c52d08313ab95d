import os
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from reviewtool.cli.group import AGENT_COMMANDS, REVIEWER_COMMANDS, main, reviewtool

COMMANDS = [*REVIEWER_COMMANDS, *AGENT_COMMANDS]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_takes_the_shared_options(name):
    help = CliRunner().invoke(reviewtool, [name, "--help"]).output
    assert f"reviewtool {name}" in help.partition("Example")[2]
    assert name == "hook" or ("-C DIR" in help and "--review ID" in help)


@pytest.mark.parametrize("name", AGENT_COMMANDS)
def test_the_example_of_an_agent_command_parses(name):
    command = reviewtool.get_command(click.Context(reviewtool), name)
    example = command.help.partition("Example:")[2].partition(f"reviewtool {name}")[2]
    context = command.make_context(
        name, shlex.split(example.partition("<")[0]), **reviewtool.context_settings
    )
    assert context.args == []


@pytest.mark.parametrize(
    ("typed", "hint"),
    [("qiuz", "Did you mean `quiz`"), ("Status", "`status`"), ("main", "reviewtool serve main")],
)
def test_an_unknown_command_gets_the_nearest_name_or_a_way_out(typed, hint):
    result = CliRunner().invoke(reviewtool, [typed])
    assert result.exit_code == 2 and hint in result.stderr


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("reviewtool wi", ["withdraw"]),
        ("reviewtool quiz --st", ["--strict"]),
        ("reviewtool export --format m", ["markdown"]),
    ],
)
def test_bash_completes_commands_options_and_values(words, offered):
    script = f"""
        eval "$(_REVIEWTOOL_COMPLETE=bash_source reviewtool)"
        COMP_WORDS=({words}); COMP_CWORD={len(words.split()) - 1}
        _reviewtool_completion reviewtool; echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.stdout.split() == offered, done.stderr


def test_a_fault_in_reviewtool_is_a_message_and_no_traceback(monkeypatch, capsys):
    monkeypatch.setattr("reviewtool.review.lookup.find_review", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["reviewtool", "status"])
    with pytest.raises(SystemExit) as exit:
        main()
    assert exit.value.code == 1 and "reviewtool feedback" in capsys.readouterr().err
