import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.hooks.chat import REVIEWTOOL, Command

CLAUDE = ".claude/skills/reviewtool/hooks/hooks.json"
THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}
SETTINGS = {
    ".codex/hooks.json": {"hooks": {"Stop": [THEIRS], "PreToolUse": [THEIRS]}},
    ".gemini/settings.json": {"theme": "Dracula – é", "hooks": {"enabled": True}, "n": [1.5]},
    ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "say done"}]}},
}


@pytest.fixture
def install(home):
    def install(*options, status=0, **variables):
        env = {"HOME": str(home), "PATH": str(home / "no-programs"), **variables}
        ended, printed, errors = Command(["install-skill", *options], "", home, env).result()
        assert ended == status, errors
        return printed + errors

    return install


def write(home, name, content):
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_text(content if isinstance(content, str) else json.dumps(content))


def read(home, name):
    return json.loads((home / name).read_text())


def files_in(folder):
    files = (file for file in folder.rglob("*") if ".cache" not in file.relative_to(folder).parts)
    return {file: file.read_bytes() for file in files if file.is_file()}


def test_only_the_agents_that_the_user_has_get_hooks(install, home):
    printed = install(PATH=str(home / "bin"))  # which has a codex
    assert f"Wrote {home / CLAUDE}" in printed and f"Wrote {home}/.codex/hooks.json" in printed
    assert "run /hooks and trust" in printed and "keep what you type" in printed
    assert not (home / ".gemini").exists() and not (home / ".cursor").exists()
    assert read(home, ".claude/skills/reviewtool/.claude-plugin/plugin.json")["name"]


def test_other_settings_are_kept_a_repeat_changes_nothing_and_remove_undoes_it(install, home):
    for name, settings in SETTINGS.items():
        write(home, name, settings)
    before = set(files_in(home))
    install()
    stop = read(home, ".codex/hooks.json")["hooks"]["Stop"]
    assert stop[0] == THEIRS and stop[1]["hooks"][0]["command"].endswith("reviewtool hook codex")
    assert "hook gemini" in str(read(home, ".gemini/settings.json")["hooks"]["AfterAgent"])
    assert "hook cursor" in read(home, ".cursor/hooks.json")["hooks"]["stop"][1]["command"]
    installed = files_in(home)
    assert install().count("Up to date") == 6 and files_in(home) == installed

    install("--remove")
    assert {name: read(home, name) for name in SETTINGS} == SETTINGS
    assert set(files_in(home)) == before and not (home / ".claude/skills/reviewtool").exists()
    assert install("--remove") == "Nothing was installed.\n"


def test_remove_deletes_the_files_that_it_made(install, home):
    for name in SETTINGS:
        (home / name).parent.mkdir()
    before = files_in(home)
    install("--plans")
    install("--remove")
    assert files_in(home) == before


def test_a_moved_install_replaces_its_hooks_in_place(install, home):
    old = {"type": "command", "command": "'/old place/reviewtool' hook codex"}
    shared = {"hooks": [old, *THEIRS["hooks"]]}
    hooks = {"Stop": [{"hooks": [old]}, THEIRS], "SessionEnd": [shared]}
    write(home, ".codex/hooks.json", {"hooks": hooks})
    install()
    hooks = read(home, ".codex/hooks.json")["hooks"]
    assert "old place" not in str(hooks)
    assert hooks["Stop"][1:] == [THEIRS] == hooks["SessionEnd"][:1]


@pytest.mark.parametrize(
    "text", ["{broken", "{} // a comment", "[]", '{"hooks": []}', '{"hooks": {"AfterAgent": 1}}']
)
def test_settings_that_cannot_be_parsed_are_refused_and_nothing_is_written(install, home, text):
    write(home, ".gemini/settings.json", text)
    before = files_in(home)
    assert ".gemini/settings.json cannot be read" in install(status=1)
    assert files_in(home) == before
    install("--no-hooks")
    assert not (home / CLAUDE).exists()


def test_linked_settings_stay_linked_and_private(install, home):
    write(home, "dotfiles/gemini.json", {"key": "secret"})
    (home / "dotfiles/gemini.json").chmod(0o600)
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").symlink_to(home / "dotfiles/gemini.json")
    install()
    assert "hooks" in read(home, "dotfiles/gemini.json")
    assert (home / "dotfiles/gemini.json").stat().st_mode & 0o777 == 0o600


def test_each_agents_variable_moves_its_folder(install, home):
    (home / "x").mkdir()
    (home / "g/.gemini").mkdir(parents=True)
    install(CLAUDE_CONFIG_DIR=f"{home}/c", CODEX_HOME=f"{home}/x", GEMINI_CLI_HOME=f"{home}/g")
    written = ("c/skills/reviewtool/SKILL.md", "c/skills/reviewtool/hooks/hooks.json")
    assert all((home / n).exists() for n in (*written, "x/hooks.json", "g/.gemini/settings.json"))
    assert not (home / ".claude").exists()


def test_plans_are_reviewed_only_if_asked_for_and_that_outlasts_an_upgrade(install, home):
    steps = [([], False), (["--plans"], True), ([], True), (["--no-plans"], False)]
    for options, has_plans in steps:
        install(*options)
        assert ("ExitPlanMode" in (home / CLAUDE).read_text()) == has_plans
    assert "hook" in install("--plans", "--no-hooks", status=2)


def test_a_project_gets_no_hooks(install, home, repo):
    install("--project", "-C", repo.root, PATH=str(Path(shutil.which("git")).parent))
    assert not [*repo.root.rglob("hooks.json"), *home.rglob("hooks.json")]


def test_a_hook_is_silent_once_reviewtool_is_uninstalled(install, home):
    install()
    command = read(home, CLAUDE)["hooks"]["Stop"][0]["hooks"][0]["command"]
    gone = command.replace(REVIEWTOOL, f"{home}/gone")
    done = subprocess.run(gone, shell=True, capture_output=True, input=b"")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
