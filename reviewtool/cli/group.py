"""The top-level click group. It imports only the command that runs, and reports any failure."""

import gc
import os
import sys
from importlib import import_module

import click

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import printable
from reviewtool.cli import command_first
from reviewtool.server.record import RECORD, server_folder

# Each command's name maps to the module in reviewtool.cli that defines it.
REVIEWER_COMMANDS = {
    "serve": "serve",
    "inbox": "inbox",
    "demo": "serve",
    "take": "serve",
    "stop": "serve",
    "list": "review_list",
    "forget": "forget",
    "status": "status",
    "export": "status",
    "install-skill": "skill",
    "hook": "hook",
    "eval": "evaluation",
    "feedback": "feedback",
}
AGENT_COMMANDS = {
    "watch": "queries",
    "show": "queries",
    "diff": "queries",
    "tour": "submissions",
    "quiz": "submissions",
    "blind": "submissions",
    "suggest": "submissions",
    "comment": "submissions",
    "reply": "replies",
    "done": "replies",
    "ready": "replies",
    "applied": "replies",
    "reverted": "replies",
    "withdraw": "replies",
    "grade": "replies",
    "run": "run",
    "schema": "schema",
    "mcp": "mcp",
}
_MODULES = REVIEWER_COMMANDS | AGENT_COMMANDS
_CALL_THE_SERVER = ("serve", "take", "inbox", "demo")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"reviewtool.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if ctx.resilient_parsing else command_first(args))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            ctx.fail(_no_such_command(args[0]))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in (
            ("For the reviewer", REVIEWER_COMMANDS),
            ("For the agent", AGENT_COMMANDS),
        ):
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl([(name, c.get_short_help_str(70)) for name, c in commands if c])


def _no_such_command(name: str) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), _MODULES, 1, cutoff=0.7)
    way_out = (
        f"Did you mean `{nearest[0]}`?"
        if nearest
        else f"To review a branch, commit or range, run `reviewtool serve {name}`."
    )
    return printable(f"There is no command {name!r}. {way_out}")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reviewtool")
@click.pass_context
def reviewtool(ctx: click.Context) -> None:
    """Understand a coding agent's change before you accept it.

    With no command, reviewtool runs `serve`. Every command takes -C DIR and --review ID.

    \b
    Example:
      reviewtool --phone
    """
    if (server_folder() / RECORD).exists() and ctx.invoked_subcommand not in _CALL_THE_SERVER:
        from reviewtool.server.client import revive

        revive()


def main() -> None:
    # Imports create many objects and no garbage, so collecting less often speeds up every command.
    gc.set_threshold(100_000)
    try:
        reviewtool(prog_name="reviewtool")
    except ReviewError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error}. Mend that and try again.", 1)
    except Exception as error:
        if os.environ.get("REVIEWTOOL_DEBUG"):
            raise
        _fail(
            f"Unexpected {type(error).__name__}: {error}. This is a fault in reviewtool: set "
            "REVIEWTOOL_DEBUG=1 to see where, and report it with `reviewtool feedback`.",
            1,
        )
    finally:
        gc.freeze()  # skips the garbage collection at exit, which only costs time


def _fail(message: str, exit_code: int) -> None:
    click.echo(f"reviewtool: {printable(message)}", err=True)
    sys.exit(exit_code)
