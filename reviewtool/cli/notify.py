"""`inbox --notify`, which sets where notifications are sent."""

import sys

import click

from reviewtool.base.errors import ReviewError
from reviewtool.inbox import service


def set_up_notifications(url: str) -> None:
    """Saves the notification URL and sends a test message. The value "none" removes the URL."""
    if url == "none":
        service.remove_service()
        click.echo("Notifications are off.")
        return
    stored = service.store_service(sys.stdin.readline() if url == "-" else url)
    if failure := service.send(service.TEST):
        raise ReviewError(f"The URL is stored, but its test failed. {failure} Check it.")
    click.echo(f"Notifications go to {stored.name}. A test message was sent.")
