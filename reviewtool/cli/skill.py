"""The `install-skill` command, which installs SKILL.md and hooks for the user's coding agents."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.resources import resource
from reviewtool.base.text import printable
from reviewtool.base.user_words import drop_words
from reviewtool.cli.shared import review_options
from reviewtool.hooks import installation
from reviewtool.store.conversations import AGENT_NAMES

_SKILL = Path("skills", "reviewtool")
_PLUGIN = {"name": "reviewtool", "description": "Wakes the conversation that opened a review."}
_KEEPS_WORDS = (
    "The hooks keep what you type to the agent in your data folder, to show it in that "
    "conversation's review. What no review takes expires after six days, and is then deleted "
    "when a hook or the server next runs."
)


class Part(NamedTuple):
    """Files that are installed together, and reported on one line of the output."""

    label: str
    files: dict[Path, bytes | None]  # each file's new content, or None to delete the file
    agent: str = ""  # the agent's name, if these files hold its hooks


@click.command()
@click.option("--project", is_flag=True, help="Install only the skill, in this repository.")
@click.option("--no-hooks", is_flag=True, help="Leave the hooks out.")
@click.option(
    "--plans/--no-plans", default=None, help="Review Claude Code's plans too. It is remembered."
)
@click.option("--remove", is_flag=True, help="Take out the skill and the hooks.")
@review_options
def install_skill(
    project: bool,
    no_hooks: bool,
    plans: bool | None,
    remove: bool,
    start: Path,
    review_id: str | None,
) -> None:
    """Teach your coding agent to run reviews.

    Installs SKILL.md for Claude Code, Codex, Gemini CLI, Cursor and opencode, and hooks that open
    a review from a sandbox and call the agent back. Run it again after upgrading reviewtool.

    \b
    Example:
      reviewtool install-skill --plans
    """
    from reviewtool.review.root import find_root

    if plans is not None and (project or no_hooks or remove):
        raise BadInput("Plans are reviewed by a hook. Leave out --project, --no-hooks, --remove.")
    root = find_root(start) if project else None
    # Work out every file before writing any, so that an error leaves everything unchanged.
    parts = list(_skill_parts(root, remove))
    if not (project or no_hooks):
        parts += _hook_parts(plans, remove)
    changed = [part for part in parts if _apply(part, remove)]
    if remove and not changed:
        click.echo("Nothing was installed.")
    hooked = {part.agent for part in changed if part.agent and not remove}
    if remove and not (project or no_hooks):
        drop_words(everything=True)
    elif not (project or no_hooks):
        click.echo(_KEEPS_WORDS)
    if hooked:
        click.echo("Hooks take effect in new conversations.")
    if "codex" in hooked:
        click.echo("Left to do: in Codex, run /hooks and trust reviewtool's, or it skips them.")


def _skill_parts(root: Path | None, remove: bool) -> Iterator[Part]:
    references = sorted(resource("references").glob("*.md"))
    sources = {"SKILL.md": resource("SKILL.md"), **{f"references/{f.name}": f for f in references}}
    claude = root / ".claude" if root else installation.home_of("claude")
    readers = {
        claude: "Claude Code, Cursor and opencode",
        (root or Path.home()) / ".agents": "Codex and Gemini CLI",
    }
    for folder, label in readers.items():
        files = {
            folder / _SKILL / name: None if remove else source.read_bytes()
            for name, source in sources.items()
        }
        for file in files:
            # A cloned repository could use a symbolic link to make us overwrite a file outside it.
            if root and not file.resolve().is_relative_to(root.resolve()):
                raise ReviewError(
                    f"A symbolic link leads {file} out of the repository. Remove the link, or "
                    "install without --project."
                )
        yield Part(label, files)


def _hook_parts(plans: bool | None, remove: bool) -> Iterator[Part]:
    if plans is None:
        plans = "PermissionRequest" in installation.installed_events("claude")
    for agent, name in AGENT_NAMES.items():
        # Claude Code's hooks live in the skill's folder, so they are always written.
        if agent != "claude" and not installation.is_present(agent):
            continue
        file, before = installation.settings_file(agent), installation.read_settings(agent)
        if remove:
            after = installation.without_hooks(agent, before)
        else:
            after = installation.with_hooks(agent, before, plans=plans)
        if after != before:
            files = {file: _encoded(after) if after else None}
        else:
            files = {file: file.read_bytes() if file.exists() else None}
        if agent == "claude":
            manifest = file.parents[1] / ".claude-plugin" / "plugin.json"
            files[manifest] = None if remove else _encoded(_PLUGIN)
            name += ", with plan review" if plans and not remove else ""
        yield Part(f"hooks for {name}", files, agent)


def _encoded(settings: object) -> bytes:
    text = json.dumps(settings, indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _apply(part: Part, remove: bool) -> bool:
    """Writes or deletes `part.files` and prints the outcome. Returns whether any changed."""
    named = next(iter(part.files))
    was_there = named.exists()
    changed = any([_write(file, content) for file, content in part.files.items()])  # noqa: C419
    if remove:
        outcome = "Removed from" if named.exists() else "Removed"
    elif part.agent:
        outcome = "Wrote"
    else:
        outcome = "Replaced" if was_there else "Installed"
    if changed or not remove:
        click.echo(printable(f"{outcome if changed else 'Up to date:'} {named} ({part.label})"))
    return changed


def _write(file: Path, content: bytes | None) -> bool:
    from reviewtool.store.durable import explained, read_file, replace_file

    real = file.resolve()  # follow a symbolic link, such as one into a dotfiles repository
    if read_file(real) == content:
        return False
    with explained(file):
        # To uninstall, delete the file, but keep a symlink to JSON settings and write {} to it.
        if content is None and not (file.is_symlink() and file.suffix == ".json"):
            file.unlink()
            _remove_empty_folders(file.parent)
        else:
            mode = real.stat().st_mode if real.exists() else 0o644
            real.parent.mkdir(parents=True, exist_ok=True)
            replace_file(real, content or b"{}\n")
            real.chmod(mode)
    return True


def _remove_empty_folders(folder: Path) -> None:
    """Removes `folder` and its parents while they are empty, up to the skill's own folder."""
    with suppress(OSError):
        while folder.match(str(_SKILL)) or folder.parent.match(str(_SKILL)):
            folder.rmdir()
            folder = folder.parent
