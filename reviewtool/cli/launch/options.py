"""The options that say what to review and how to serve it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import click

from reviewtool.base.http_client import Authority
from reviewtool.cli.shared import F
from reviewtool.pages.address import Address, page_address
from reviewtool.server.network.hosts import named_host
from reviewtool.server.network.sockets import require_own
from reviewtool.server.record import LOOPBACK, Listening


class ServerOptions(NamedTuple):
    host: str | None = None
    port: int | None = None
    phone: bool = False
    proxies: tuple[Authority, ...] = ()
    no_open: bool = False
    background: bool = False
    agent: str | None = None
    model: str | None = None
    page: Address | None = None

    @classmethod
    def among(cls, given: dict[str, Any]) -> Self:
        return cls(**{name: given[name] for name in cls._fields if name in given})

    @property
    def listening(self) -> Listening:
        return Listening(self.host, self.port, self.phone, tuple(map(str, self.proxies)))


class CommandWithPaths(click.Command):
    """Passes what follows -- as `paths`. Click alone would take the first path for the revision."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.params["paths"] = tuple(args[end + 1 :])
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PATH...]"]


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _host(ctx: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    host = named_host(given, "--host")
    if host.port is not None:
        raise click.BadParameter(f"give the port apart: --host {host.name} --port {host.port}")
    require_own(host.name)  # fail before writing anything if this is not a local address
    return host.name


def _proxies(
    ctx: click.Context, option: click.Parameter, given: list[str]
) -> tuple[Authority, ...]:
    return tuple(named_host(name, "--allow-host") for name in given)


target_options = _together(
    click.argument("rev", required=False, metavar="[REV | A..B | A...B | FILE]"),
    click.option("--uncommitted", is_flag=True, help="Review what is not committed yet."),
    click.option("--staged", is_flag=True, help="Review what is staged."),
    click.option("--commit", metavar="REV", help="Review one commit."),
    click.option(
        "--pr",
        metavar="[NUMBER|URL]",
        is_flag=False,
        flag_value="",
        help="Review a pull request; this branch's, if none is named. Needs gh.",
    ),
    click.option("--patch", metavar="FILE", help="Review a patch; - is standard input."),
    click.option(
        "--plain",
        metavar="PATH",
        multiple=True,
        help="Review a file or folder whole, with or without git. Repeatable.",
    ),
    click.option("--no-untracked", is_flag=True, help="Leave out files that git does not track."),
    click.option("--fresh", is_flag=True, help="Start a new review. The earlier one is kept."),
)

listening_options = _together(
    click.option(
        "--host", metavar="ADDRESS", callback=_host, help=f"Listen here, not on {LOOPBACK}."
    ),
    click.option(
        "--port",
        metavar="PORT",
        type=click.IntRange(0, 65535),
        help="Listen on this port; 0 picks one. By default the last one used, or 7878.",
    ),
    click.option(
        "--phone", is_flag=True, help="Listen on the tailnet or private network; show a QR code."
    ),
    click.option(
        "--allow-host",
        "proxies",
        metavar="NAME",
        multiple=True,
        callback=_proxies,
        help="Answer to this name too, behind a proxy such as `tailscale serve`. Repeatable.",
    ),
    click.option("--no-open", is_flag=True, help="Do not open a browser."),
    click.option("--background", is_flag=True, help="Return once the server is ready."),
)

page_option = click.option(
    "--page",
    metavar="URL",
    callback=lambda ctx, option, given: None if given is None else page_address(given),
    help="Show this running site beside the diff. It must be on loopback.",
)

server_options = _together(
    listening_options,
    click.option("--agent", metavar="NAME", help="Have this model back end answer requests."),
    click.option("--model", metavar="NAME", help="The model that the back end uses."),
)
