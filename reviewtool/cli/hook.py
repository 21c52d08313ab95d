"""The `hook` command's help. A real call is handled by `cli.main`, without importing click."""

import click

from reviewtool.hooks.entry import run
from reviewtool.hooks.event import EVENTS


@click.command()
@click.argument("agent", metavar="AGENT", type=click.Choice(list(EVENTS)))
@click.option("--wait", is_flag=True, help="Only wait for the reviewer, to wake Claude Code.")
def hook(agent: str, wait: bool) -> None:
    """Handle an event of a coding agent.

    The hooks that `install-skill` installs call this, with the event on standard input. AGENT is
    claude, codex, gemini or cursor. With no review, and on any error, it exits 0 in silence.

    \b
    Example:
      reviewtool hook claude < event.json
    """
    run([agent, *["--wait"] * wait])
