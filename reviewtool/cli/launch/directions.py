"""Prints how to reach the server: the link, a QR code, or an SSH tunnel."""

import getpass
import io
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import click

from reviewtool.base.desktop import is_over_ssh, open_browser
from reviewtool.base.errors import ReviewError
from reviewtool.base.http_client import is_loopback
from reviewtool.base.text import printable
from reviewtool.cli.launch.options import ServerOptions
from reviewtool.hooks.requests import leave_request
from reviewtool.server.client import Json


def say(note: str) -> None:
    """Prints to standard error, since standard output is kept for the lines that programs parse."""
    click.echo(printable(note), err=True)


def announce(reply: Json, options: ServerOptions) -> None:
    """Prints the READY line for the server's `reply`, and opens a browser unless told not to."""
    # Tell the agent's hooks about the review, unless it is the demo (which has `inbox_url`).
    if "data" in reply and "inbox_url" not in reply:
        with suppress(ReviewError):  # the review is open even if the hooks cannot be told
            leave_request(Path(reply["data"]).name, reply["url"])
    store = f"\nSTORE {printable(reply['folder'])}" if "folder" in reply else ""
    click.echo(f"READY {reply['url']}{store}")
    if reply.get("is_confined"):
        if options._replace(no_open=False, background=False) != ServerOptions():
            say("A sandbox can only name what to review, so the other options had no effect.")
        return
    if "browser_url" in reply and not (options.no_open or is_over_ssh()):
        open_browser(reply["browser_url"])
    address = urlsplit(reply["url"])
    if options.phone and reply.get("phone_url"):
        _show_qr_code(reply["phone_url"])
    elif options.phone:
        say(f"A phone reaches {address.hostname} only through a tunnel. Or leave out --host.")
    if "inbox_url" in reply:
        say(f"The inbox, with more samples: {reply['inbox_url']}")
    for each in reply.get("proxied", ()):
        say(f"Through your proxy: {each}")
    if is_over_ssh() and is_loopback(address.hostname or "") and not options.proxies:
        say(_tunnel_directions(address.netloc, address.port))
    for note in reply.get("notes", ()):
        say(note)


def _show_qr_code(url: str) -> None:
    import segno

    drawing = io.StringIO()
    segno.make(url, error="l", micro=False).terminal(drawing, compact=True, border=2)
    for line in drawing.getvalue().splitlines():
        # Force the colours, since a terminal with a light theme would show the code inverted.
        click.echo(click.style(line, fg="bright_white", bg="black"), err=True)


def _tunnel_directions(target: str, port: int | None) -> str:
    machine = socket.gethostname()
    with suppress(KeyError, OSError):
        machine = f"{getpass.getuser()}@{machine}"
    return (
        "You are connected over SSH. To open the link on your own computer, run there:\n"
        f"  ssh -N -L {port}:{target} {machine}\n"
        "For a phone, start with --phone instead."
    )
