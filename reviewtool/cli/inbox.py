"""The `inbox` command, which starts the server and signs a browser in to the list of reviews."""

import sys
from functools import partial
from typing import Any

import click

from reviewtool.base.errors import BadInput, Confined, ReviewError
from reviewtool.cli.launch.directions import announce, say
from reviewtool.cli.launch.options import ServerOptions, listening_options
from reviewtool.cli.launch.serving import hold_open
from reviewtool.cli.launch.shutdown import until_stopped
from reviewtool.cli.shared import review_options
from reviewtool.server import client
from reviewtool.server.record import Listening


@click.command()
@listening_options
@click.option(
    "--notify",
    metavar="URL",
    help="Store this Apprise URL, send it a test, and exit. - is standard input; none removes it.",
)
@review_options
def inbox(notify: str | None, **given: Any) -> None:
    """Open the list of all your reviews, and pair a browser.

    It prints READY with a link that pairs the first browser to open it within ten minutes. It
    works from any folder, and remembers --phone, --host, --port and --allow-host. To go back to
    this machine alone, give --host 127.0.0.1.

    \b
    Examples:
      reviewtool inbox --phone --background
      reviewtool inbox --notify ntfys://YOUR-TOPIC
    """
    options = ServerOptions.among(given)
    if notify is not None:
        if options.listening != Listening():
            raise BadInput("--notify starts no server. Say how to listen in a command of its own.")
        _set_up_notifications(notify)
        return
    calling = partial(client.call, "inbox", hold=not options.background)
    try:
        with until_stopped(), calling(listening=options.listening._asdict()) as call:
            announce(call.reply, options)
            say(f"To stop: {'reviewtool stop --all' if options.background else 'Ctrl-C'}")
            if not options.background:
                hold_open(call, partial(calling, listening=Listening()._asdict()))
    except Confined as cause:
        raise Confined(f"{cause} Run `reviewtool inbox` in your own terminal.") from None


def _set_up_notifications(url: str) -> None:
    from reviewtool.inbox import service

    if url == "none":
        service.remove_service()
        click.echo("Notifications are off.")
        return
    stored = service.store_service(sys.stdin.readline() if url == "-" else url)
    if failure := service.send(service.TEST):
        raise ReviewError(f"The URL is stored, but its test failed. {failure} Check it.")
    click.echo(f"Notifications go to {stored.name}. A test message was sent.")
