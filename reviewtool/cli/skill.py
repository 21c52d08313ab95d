"""`install-skill`: puts SKILL.md and its references where coding agents look for skills."""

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
    from reviewtool.review.root import find_root

    base = find_root(start) if project else Path.home()
    references = sorted(resource("references").glob("*.md"))
    parts = {"SKILL.md": resource("SKILL.md"), **{f"references/{f.name}": f for f in references}}
    folders = {name: base / name / "skills" / "reviewtool" for name in _READERS}
    for file in (folder / part for folder in folders.values() for part in parts):
        # A cloned repository chooses its links, and must not choose what is overwritten.
        if project and not file.resolve().is_relative_to(base.resolve()):
            raise ReviewError(
                f"A symbolic link leads {file} out of the repository. Remove the link, or "
                "install without --project."
            )
    for name, folder in folders.items():
        was_there = (folder / "SKILL.md").exists()
        written = [_install(folder / part, file.read_bytes()) for part, file in parts.items()]
        outcome = "Up to date:" if not any(written) else "Replaced" if was_there else "Installed"
        click.echo(printable(f"{outcome} {folder / 'SKILL.md'} ({_READERS[name]})"))


def _install(file: Path, content: bytes) -> bool:
    """False if it was up to date."""
    from reviewtool.store.durable import explained, read_file, replace_file

    if read_file(file) == content:
        return False
    with explained(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, content)
        file.chmod(0o644)
    return True
