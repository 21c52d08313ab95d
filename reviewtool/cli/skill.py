"""`install-skill`: puts SKILL.md where coding agents look for skills."""

from pathlib import Path

import click

from reviewtool.base.errors import ReviewError
from reviewtool.base.resources import resource
from reviewtool.base.text import printable
from reviewtool.cli.shared import review_options

_READERS = {
    ".claude": "Claude Code, Cursor and opencode",
    ".agents": "Codex and Gemini CLI",
}


@click.command()
@click.option("--project", is_flag=True, help="Install in this repository, not your home folder.")
@review_options
def install_skill(project: bool, start: Path, review_id: str | None) -> None:
    """Teach your coding agent to run reviews.

    Installs SKILL.md for Claude Code, Codex, Gemini CLI, Cursor and opencode. Run it again after
    upgrading reviewtool.

    \b
    Example:
      reviewtool install-skill --project
    """
    from reviewtool.review.lookup import find_root

    base = find_root(start) if project else Path.home()
    files = {name: base / name / "skills" / "reviewtool" / "SKILL.md" for name in _READERS}
    for file in files.values():
        # A cloned repository chooses its links, and must not choose what is overwritten.
        if project and not file.resolve().is_relative_to(base.resolve()):
            raise ReviewError(
                f"A symbolic link leads {file} out of the repository. Remove the link, or "
                "install without --project."
            )
    skill = resource("SKILL.md").read_bytes()
    for name, file in files.items():
        click.echo(printable(f"{_install(file, skill)} {file} ({_READERS[name]})"))


def _install(file: Path, skill: bytes) -> str:
    from reviewtool.store.durable import explained, read_file, replace_file

    before = read_file(file)
    if before == skill:
        return "Up to date:"
    with explained(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, skill)
        file.chmod(0o644)
    return "Installed" if before is None else "Replaced"
