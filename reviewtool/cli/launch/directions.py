"""Tells the reviewer how to reach a server."""

import getpass
import io
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from reviewtool.base.http_client import is_loopback
from reviewtool.base.text import printable
from reviewtool.cli.launch.options import ServerOptions
from reviewtool.store.presence import ServerInfo
from reviewtool.web.server.addresses import interfaces, tailnet_addresses
from reviewtool.web.server.hosts import Authority

if TYPE_CHECKING:
    from reviewtool.llm.runner import Runner


def say(note: str) -> None:
    """For people. Standard output has only the lines that programs read."""
    click.echo(printable(note), err=True)


def link(server: ServerInfo, token: str) -> str:
    return f"http://{Authority(server.host, server.port)}/?token={token}"


def over_ssh() -> bool:
    return any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"))


def give_directions(server: ServerInfo, token: str, options: ServerOptions) -> None:
    proxied = [f"https://{name}/?token={token}" for name in server.proxies]
    local = is_loopback(server.host)
    if options.phone and (server.phone or not local):
        _show_qr_code(proxied[0] if local and proxied else link(server, token))
    for each in proxied:
        say(f"Through your proxy: {each}")
    if not is_loopback(server.bound):
        say(exposure(server))
    elif over_ssh() and not proxied:
        say(_tunnel_directions(server))
    elif options.phone and server.phone and not proxied:
        say(f"A phone reaches {server.host} only through a tunnel. Otherwise, leave out --host.")


def exposure(server: ServerInfo) -> str:
    if server.bound in tailnet_addresses(interfaces()):
        return "The link works on any device in your tailnet."
    return (
        "The link is unencrypted: anyone who can watch this network's traffic can read the code "
        "and take the token. Use it only on a network that you trust."
    )


def lacking(server: ServerInfo, options: ServerOptions, runner: "Runner | None") -> Iterator[str]:
    """The options that a running server does not meet."""
    if options.phone and not server.phone and is_loopback(server.host):
        yield "--phone"
    if options.host and options.host != server.bound:
        yield f"--host {options.host}"
    if options.port and options.port != server.port:
        yield f"--port {options.port}"
    yield from (f"--allow-host {p}" for p in options.proxies if str(p) not in server.proxies)
    if (server.agent, server.agent_url) != ((runner.name, runner.url) if runner else (None, None)):
        chosen = {"--agent": options.agent, "--model": options.model}
        yield from (f"{option} {name}" for option, name in chosen.items() if name)


def open_browser(url: str) -> None:
    """In a process of its own, since some browsers block, print, or take over the terminal."""
    desktop = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    if sys.platform == "darwin" or any(os.environ.get(name) for name in desktop):
        with suppress(OSError):
            subprocess.Popen(
                [sys.executable, "-P", "-S", "-m", "webbrowser", "-t", url],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )


def _show_qr_code(url: str) -> None:
    import segno

    drawing = io.StringIO()
    segno.make(url, error="l", micro=False).terminal(drawing, compact=True, border=2)
    for line in drawing.getvalue().splitlines():
        # The blocks are the light squares, so a light terminal would show a negative.
        click.echo(click.style(line, fg="bright_white", bg="black"), err=True)


def _tunnel_directions(server: ServerInfo) -> str:
    machine = socket.gethostname()
    with suppress(KeyError, OSError):
        machine = f"{getpass.getuser()}@{machine}"
    target = Authority(server.host, server.port)
    return (
        "You are connected over SSH. To open the link on your own computer, run there:\n"
        f"  ssh -N -L {server.port}:{target} {machine}\n"
        "For a phone, start with --phone instead."
    )
